"""Where a submit's answer says that its players stand."""

import pytest

from tests.support.lobby import match, succeeded

DIVISIONS = [{"name": "Low", "from": 700}, {"name": "High", "from": 1000}]


@pytest.fixture
def lobby(new_lobby):
    return new_lobby(divisions=DIVISIONS, placementGames=2)


def test_standings_agree_with_the_board(lobby):
    lobby.play("a", "c")
    standings = lobby.play("a", "b")["standings"]
    for row in lobby.board(players="a,b"):
        assert standings.pop(row["player"]).items() >= {k: row[k] for k in ("score", "division", "provisional")}.items()
    assert standings == {}


def test_a_promotion_shows_as_two_divisions(lobby):
    standings = lobby.play("a", "b")["standings"]
    assert [(each["divisionBefore"], each["division"]) for each in standings.values()] == [
        ("Low", "High"),
        ("Low", "Low"),
    ]


def test_a_retry_gets_the_same_standings(lobby):
    sent = match("a", "b")
    first, second = (succeeded(lobby.post("rating/submit", sent)) for _ in range(2))
    assert second == first | {"duplicate": True}


def test_a_player_who_was_not_rated_has_none(lobby):
    assert lobby.play("a", ["b", {"player": "c", "participation": 0}])["standings"].keys() == {"a", "b"}


def test_a_late_result_that_waits_promotes_nobody_yet(lobby):
    played_at = lobby.play("a", "b")["ratings"]["a"]["last_played"] - 60
    standing = lobby.play("b", "a", playedAt=played_at)["standings"]["a"]
    assert standing["division"] == standing["divisionBefore"] == "High"


def test_a_match_that_is_sent_again_after_later_ones_has_its_own_standings(lobby):
    lobby.define(placementGames=2, divisions=[{"name": "Low", "from": 0}, {"name": "High", "from": 1050}])
    first = lobby.play("a", "b", matchId="first")
    for _ in range(3):
        lobby.play("b", "a")
    again = lobby.play("a", "b", matchId="first")
    assert (again["standings"], again["changes"]) == (first["standings"], first["changes"])
    assert again["ratings"]["a"]["games"] == 4
