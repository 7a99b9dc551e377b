import pytest

from tests.support.lobby import MODELS

START = {"rating": 1500, "deviation": 350, "volatility": 0.06, "games": 0, "last_played": 0}


@pytest.fixture(params=MODELS)
def chain(request, new_twins):
    """Three matches that lead from a to d, and a twin that never had the first."""
    lobby, never = new_twins(model=request.param)
    lobby.play("a", "b", matchId="first")
    for each in (lobby, never):
        each.play("b", "c")
        each.play("c", "d")
    return lobby, never


@pytest.fixture
def cheat_voided(lobby):
    lobby.play("cheat", "b", matchId="one")
    lobby.play("c", ["d", {"player": "cheat", "participation": 0}])
    lobby.play("b", "c")
    lobby.correct("rating/void", player="cheat")


def test_voiding_the_first_of_a_chain_reaches_the_last(chain):
    lobby, never = chain
    original = lobby.board()
    lobby.correct("rating/void", matchId="first")
    assert lobby.board() == never.board() != original


def test_restoring_undoes_a_void(chain):
    lobby, _ = chain
    original = lobby.board()
    lobby.correct("rating/void", matchId="first")
    lobby.correct("rating/restore", matchId="first")
    assert lobby.board() == original


def test_a_player_whose_every_match_is_voided_is_answered_the_start(lobby, cheat_voided):
    assert lobby.ratings("cheat d stranger") == {"cheat": START, "d": START}


def test_a_player_whose_every_match_is_voided_leaves_the_board(lobby, cheat_voided):
    assert [row["player"] for row in lobby.board()] == ["b", "c"]


def test_a_resend_of_a_voided_match_rates_nobody(lobby, cheat_voided):
    resend = lobby.play("cheat", "b", matchId="one")
    assert (resend["duplicate"], resend["ratings"]["cheat"], resend["changes"]) == (True, START, {})


def test_restoring_a_player_brings_each_match_back_once(lobby, cheat_voided):
    lobby.play("cheat", "b", matchId="one")
    lobby.correct("rating/restore", player="cheat")
    assert lobby.ratings("cheat")["cheat"]["games"] == 1


def test_restoring_a_victim_does_not_give_the_cheat_their_win_back(lobby):
    lobby.play("cheat", "victim")
    lobby.play("victim", "c")
    for player in ("cheat", "victim"):
        lobby.correct("rating/void", player=player)
    lobby.correct("rating/restore", player="victim")
    assert {row["player"]: row["games"] for row in lobby.board()} == {"victim": 1, "c": 1}


def test_restoring_a_player_leaves_a_match_that_was_voided_for_itself(lobby):
    lobby.play("a", "b", matchId="one")
    lobby.correct("rating/void", matchId="one")
    lobby.correct("rating/restore", player="a")
    assert lobby.board() == []
