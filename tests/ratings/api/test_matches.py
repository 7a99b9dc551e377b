import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.lobby import result


def ids(lobby, **query):
    return [each["matchId"] for each in lobby.read("rating/matches", **query)["matches"]]


@pytest.fixture
def played(lobby):
    lobby.play("a", "b", matchId="1")
    lobby.play("c", "d", matchId="2")
    lobby.correct("rating/adjust", player="a", delta=1)
    lobby.close_season()
    lobby.play(["c", {"player": "a", "participation": 0.1}], "b", matchId="3")
    return lobby


def test_matches_come_newest_first_each_as_it_is_explained_alone(played):
    played.correct("rating/amend", matchId="2", **result("d", "e"))
    expected = [played.read("rating/match", matchId=each)["match"] for each in "321"]
    assert played.read("rating/matches")["matches"] == expected


def test_a_players_matches_are_all_that_list_them(played):
    assert (ids(played, player="a"), ids(played, player="stranger")) == (["3", "1"], [])


def test_a_voided_match_is_left_out(played):
    played.correct("rating/void", matchId="3")
    assert (ids(played), ids(played, player="a")) == (["2", "1"], ["1"])


def test_a_players_matches_follow_a_merge(played):
    played.correct("player/merge", **{"from": "d", "into": "a"})
    assert ids(played, player="d") == ids(played, player="a") == ["3", "2", "1"]


@pytest.mark.parametrize("whose", [{}, {"player": "a"}])
def test_the_cursor_walks_through_matches_of_one_instant(lobby, whose):
    lobby.import_file([result("a", "b", matchId=str(n), playedAt=0) for n in range(5)])
    pages = [lobby.read("rating/matches", limit=2, **whose)]
    while pages[-1]["next"]:
        pages.append(lobby.read("rating/matches", limit=2, cursor=pages[-1]["next"], **whose))
    assert [[each["matchId"] for each in page["matches"]] for page in pages] == [["4", "3"], ["2", "1"], ["0"]]


def test_a_longer_list_takes_no_more_queries(played):
    def queries(limit):
        with CaptureQueriesContext(connection) as captured:
            played.read("rating/matches", limit=limit)
        return len(captured)

    assert queries(1) == queries(3)
