import re

import pytest

from tests.support.lobby import result
from tests.support.marks import only_once
from tests.support.pages import home, named, player_page, text_of

pytestmark = only_once


@pytest.fixture
def floored_page(at_the_floor, client):
    return client.get(player_page(at_the_floor, "bo"))


def with_a_career(lobby, matches):
    lobby.import_file([result(*("ab" if n % 7 > 2 else "ba"), playedAt=n * 3600) for n in range(matches)])
    return lobby


def test_a_player_of_another_playlist_has_no_page_here(lobby, client):
    lobby.define(id="private")
    lobby.play(named("Elsewhere"), "b", playlist="private")
    assert client.get(player_page(lobby, "elsewhere")).status_code == 404


def test_a_merged_players_page_moves(lobby, client):
    lobby.play("old", "b")
    lobby.correct("player/merge", **{"from": "old", "into": "new"})
    assert client.get(player_page(lobby, "old")).url == player_page(lobby, "new")


def test_the_log_explains_each_change(floored_page):
    assert re.search("The rating floor stopped the fall.* 0 100 .*Reset for season 2.* −868 100", text_of(floored_page))


def test_the_best_ever_outlasts_a_reset(floored_page):
    assert "best ever 1000" in text_of(floored_page)


def test_the_chart_marks_a_new_season(floored_page):
    assert [mark.label for mark in floored_page.context["chart"]["marks"]] == ["S2"]


def test_a_long_career_is_charted_from_few_points_that_keep_its_extremes(new_lobby, client):
    lobby = with_a_career(new_lobby(model="elo_performance"), 3000)
    page = client.get(player_page(lobby, "a"))
    chart = page.context["chart"]
    assert len(chart["line"].split()) < 400
    assert f"{chart['peak']['x']},{chart['peak']['y']}" in chart["line"].split()
    assert chart["peak"]["rating"] == page.context["place"].row.best


def test_the_older_part_of_the_log_follows_without_a_gap(new_lobby, client):
    lobby = with_a_career(new_lobby(model="elo_performance"), 200)
    page = client.get(player_page(lobby, "a"))
    older = client.get(player_page(lobby, "a"), {"before": page.context["older"]}).context["log"]
    assert older[0]["lines"][0].at == page.context["log"][-1]["lines"][-1].at - 3600 * 10**6


def test_a_seeded_career_is_charted_from_its_seed(lobby, client):
    lobby.correct("rating/adjust", player="a", rating=1100)
    lobby.play("a", "b")
    page = client.get(player_page(lobby, "a"))
    assert page.context["chart"]["peak"]["rating"] == lobby.rating("a") < 1500


def test_the_log_marks_each_season(lobby, client):
    for sides in ("ab", "cd", "ba"):
        lobby.play(*sides)
        lobby.close_season()
    marks = re.findall(r"Season (\d) · (ended|under way)", text_of(client.get(player_page(lobby, "a"))))
    assert marks == [("3", "ended"), ("1", "ended")]


def test_the_seasons_record_stands_beside_the_careers(lobby, client):
    lobby.play("a", "b")
    lobby.close_season()
    lobby.play("b", "a")
    assert re.search("0–1–0 this season ?1–1–0 in their career", text_of(client.get(player_page(lobby, "a"))))


def test_second_of_eight_is_a_place_and_no_loss(lobby, client):
    lobby.play(*"abcdefgh")
    page = client.get(player_page(lobby, "b"))
    assert "2nd of 8" in text_of(page)
    assert "outcome L" not in page.text + client.get(home(lobby)).text


def test_rivals_and_partners_come_most_met_first_without_the_hidden(lobby, client):
    for sides in (("Ann Bo", "Cy Shy"), ("Di Shy", "Ann Bo"), ("Ann", "Di")):
        lobby.play(*(named(*side.split()) for side in sides))
    lobby.owner.players.filter(key="shy").update(hidden=True)
    text = text_of(client.get(player_page(lobby, "ann")))
    assert "against Di 1–1–0Cy 1–0–0 Partners Won–lost–drawn together Bo 1–1–0" in text


def test_past_seasons_have_the_ranks_of_their_boards(new_lobby, client):
    lobby = new_lobby(placementGames=2)
    for matches in (["ab"], ["cb", "ca", "ab"], ["ac", "ac", "ac"]):
        for sides in matches:
            lobby.play(*sides)
        lobby.close_season()
    shown = [(each.number, each.rank) for each in client.get(player_page(lobby, "a")).context["past_seasons"]]
    assert shown == [(season, lobby.board(season=season, players="a")[0]["rank"]) for season in (3, 2, 1)]
    assert [rank for _, rank in shown] == [1, 2, None]


def test_other_ladders_are_those_that_the_reader_may_see(lobby, client, staff):
    for slug in ("ranked", "open", "private"):
        lobby.define(id=slug)
        lobby.play("a", "b", playlist=slug)
    lobby.owner.playlists.filter(slug="open").update(published=True)
    seen = [
        {each.slug for each, _ in browser.get(player_page(lobby, "a")).context["other_ladders"]}
        for browser in (client, staff)
    ]
    assert seen == [{"open"}, {"open", "private"}]


def test_an_inactive_player_is_told_why_they_have_no_rank(lobby, client):
    lobby.import_file([result("a", "b", playedAt=0), result("c", "d", playedAt=10**8)])
    assert re.search("Inactive.*no match since 1 Jan 1970", text_of(client.get(player_page(lobby, "a"))))
