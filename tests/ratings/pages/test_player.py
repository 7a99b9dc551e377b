import re

import pytest

from tests.support.lobby import result
from tests.support.pages import named, player_page, text_of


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
    assert older[0]["change"].at == page.context["log"][-1]["change"].at - 3600 * 10**6
