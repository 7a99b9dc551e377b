"""Tuning holds experienced players' rank points still. The matches are simulated."""

from statistics import fmean

import pytest
from pytest import approx

from ratings.models import Rating
from tests.support.admin import apply, playlist_url, previewed
from tests.support.marks import only_once
from tests.support.pages import form_values, home, inputs_of, text_of


def ladder(new_lobby, players=40, games=30, **settings):
    """Too short a history for a fit, in which everybody has just played. Their targets are near 1400."""
    lobby = new_lobby(**{"preset": "duel", "seasonLength": "manual"} | settings)
    seeds = [
        {"player": f"p{number}", "rating": 1500, "deviation": 100, "games": games - 1} for number in range(players)
    ]
    lobby.correct("rating/seed", players=seeds)
    for first in range(0, players, 2):
        lobby.play(f"p{first}", f"p{first + 1}")
    return lobby


def level(lobby):
    rows = Rating.objects.as_of(lobby.playlist().generation)
    return fmean(row.rating - row.deviation for row in rows) + lobby.playlist().rules.points_offset


def test_the_points_head_for_the_level_and_every_page_and_export_agrees(new_lobby, staff_of):
    lobby = ladder(new_lobby)
    before, board = level(lobby), lobby.board()
    assert f"heading for {before:.0f}, and not for 1250" in lobby.command("tune")
    assert (level(lobby), lobby.board(), lobby.playlist().rules.kept_settings) == (approx(before - 50), board, ())
    [event] = [event["data"] for event in lobby.read("events")["events"] if event["type"] == "rules.tuned"]
    assert [change["setting"] for change in event["changes"]] == ["pointsOffset"]

    calculation = {"ours": "1390", "theirs": "1390", "result": "win"}
    page = text_of(staff_of(lobby).get(f"{home(lobby)}how/", calculation))
    assert (event["reason"] in page, "1390 → 1410 +20" in page) == (True, True)
    assert "the rating less its uncertainty, with an offset of −50 for everybody." in page

    # An even match would pay 20, and each point above the target takes a tenth of a point from that.
    [row] = [row for row in board if row["player"] == "p0"]
    above = row["score"] - (row["rating"] - row["deviation"] - 50)
    assert lobby.play("p0", "p2")["standings"]["p0"]["score"] == row["score"] + round(20 - above / 10)
    copy = new_lobby()
    copy.import_file(lobby.command("export_matches"))
    # Players who are level can be listed in any order.
    assert (sorted(map(str, copy.board())), lobby.differences()) == (sorted(map(str, lobby.board())), [])

    for _ in range(4):
        lobby.command("tune")
    assert level(lobby) == approx(1250, abs=15)


@only_once
@pytest.mark.parametrize(
    "settings",
    [
        {"pointsLevel": 0},
        {"pointsLevel": 1400},
        {"pointsOffset": 0},
        {"rankPoints": False},
        {"players": 28},
        {"games": 29},
    ],
    ids=str,
)
def test_it_is_left_alone(new_lobby, settings):
    lobby = ladder(new_lobby, **settings)
    lobby.command("tune")
    assert lobby.playlist().rules.points_offset == 0


@only_once
def test_players_who_have_left_do_not_count(new_lobby, travel):
    lobby = ladder(new_lobby)
    travel(2040, 1, 1)
    lobby.command("tune")
    assert lobby.playlist().rules.points_offset == 0


@only_once
def test_divisions_that_an_owner_draws_keep_todays_level(new_lobby, staff_of):
    lobby = ladder(new_lobby)
    staff, url = staff_of(lobby), playlist_url(lobby, "draw-lines")
    shown = inputs_of(staff.post(url, {"shares": "Gold: 50%", "rest": "Wood"}))
    staff.post(url, {name: shown[name] for name in ("thresholds", "_seen")})
    lobby.command("tune")
    rules = lobby.playlist().rules
    assert (rules.points_level, rules.points_offset) == (round(level(lobby)), 0)


@only_once
def test_a_rerating_that_keeps_the_shares_keeps_the_level_that_they_were_drawn_at(new_lobby, staff_of):
    lobby = ladder(new_lobby, rankPoints=False)
    staff, url = staff_of(lobby), playlist_url(lobby, "rerate")
    changes = {"rankPoints": "on", "keeps_shares": "on", "reason": "Points."}
    apply(staff, previewed(staff, staff.post(url, form_values(staff.get(url)) | changes)))
    lobby.command("tune")
    rules = lobby.playlist().rules
    assert (rules.points_level, rules.points_offset) == (round(level(lobby)), 0)
