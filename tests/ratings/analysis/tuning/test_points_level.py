"""Tuning holds the average player's rank points still. The matches are simulated."""

from statistics import fmean

import pytest

from ratings.models import Rating
from tests.support.admin import apply, playlist_url, previewed
from tests.support.histories import simulated
from tests.support.marks import only_once
from tests.support.pages import form_values, home, inputs_of, text_of

PLAYERS = 40


def ladder(new_lobby, players=PLAYERS, **settings):
    """Too short a history for a fit, in which everybody has just played."""
    lobby = new_lobby(**{"preset": "duel", "placementGames": 1, "seasonLength": "manual"} | settings)
    for first in range(0, players, 2):
        lobby.play(f"p{first}", f"p{first + 1}")
    return lobby


def level(lobby):
    rows = Rating.objects.as_of(lobby.playlist().generation)
    return fmean(row.rating - row.deviation for row in rows) + lobby.playlist().rules.points_offset


def test_the_points_head_for_the_level_and_every_page_and_export_agrees(new_lobby, staff_of):
    lobby = ladder(new_lobby)
    before, board = level(lobby), lobby.board()
    assert f"heading for {before:.0f}, and not for 1300" in lobby.command("tune")
    assert (round(level(lobby)), lobby.board(), lobby.playlist().rules.kept_settings) == (1300, board, ())
    [event] = [event["data"] for event in lobby.read("events")["events"] if event["type"] == "rules.tuned"]
    assert [change["setting"] for change in event["changes"]] == ["pointsOffset"]

    calculation = {"ours": "1390", "theirs": "1390", "result": "win"}
    page = text_of(staff_of(lobby).get(f"{home(lobby)}how/", calculation))
    assert (event["reason"] in page, "1390 → 1410 +20" in page) == (True, True)

    # The points are far behind their targets now, so a win pays the most, and a loss costs the least.
    scores = {row["player"]: row["score"] for row in board}
    after = lobby.play("p0", "p1")["standings"]
    assert [after[key]["score"] - scores[key] for key in ("p0", "p1")] == [40, -5]
    copy = new_lobby()
    copy.import_file(lobby.command("export_matches"))
    assert (copy.board(), lobby.differences()) == (lobby.board(), [])

    lobby.command("tune")
    assert lobby.playlist().rule_set.version == 2


@only_once
@pytest.mark.parametrize("settings", [{"pointsLevel": 0}, {"pointsOffset": 0}, {"rankPoints": False}, {"players": 28}])
def test_it_is_left_alone(new_lobby, settings):
    lobby = ladder(new_lobby, **settings)
    lobby.command("tune")
    assert lobby.playlist().rules.points_offset == 0


@only_once
def test_players_who_have_left_do_not_count(new_lobby):
    lobby = new_lobby(preset="duel", placementGames=1, seasonLength="manual")
    lobby.import_file(simulated(100, spread=1, players=PLAYERS))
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
