import pytest

from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import succeeded


def test_a_retried_adjustment_applies_once(lobby):
    first, again = (succeeded(lobby.ask("rating/adjust", player="new", delta=25, nonce="n"), 202) for _ in range(2))
    assert again == {**first, "duplicate": True}
    run_waiting_jobs()
    assert lobby.rating("new") == 1525


def test_a_seed_needs_no_match(lobby):
    lobby.correct("rating/adjust", player="new", delta=25)
    assert lobby.ratings("new")["new"].items() >= {"rating": 1525, "deviation": 350, "games": 0}.items()


def test_an_adjustment_keeps_elos_floor(new_lobby):
    lobby = new_lobby(model="elo_performance")
    lobby.correct("rating/adjust", player="a", delta=-5000)
    assert (lobby.rating("a"), lobby.history("a")[0]["delta"]) == (100, -900)


@pytest.fixture
def withdrawn(lobby):
    lobby.play("a", "b")
    jobs = [lobby.correct("rating/adjust", player=key, delta=25) for key in ("ghost", "a")]
    lobby.play("b", "a")
    for job in jobs:
        lobby.correct("rating/void", adjustment=job)
    return jobs


def board(lobby):
    return [(row["player"], pytest.approx(row["rating"], abs=0.01)) for row in lobby.board()]


def test_a_voided_adjustment_is_as_if_it_had_never_been_made(lobby, withdrawn, new_lobby):
    clean = new_lobby()
    clean.play("a", "b")
    clean.play("b", "a")
    assert [(row["player"], row["rating"]) for row in lobby.board()] == board(clean)
    assert lobby.differences() == []


def test_a_voided_adjustment_can_be_restored(lobby, withdrawn):
    lobby.correct("rating/restore", adjustment=withdrawn[0])
    assert lobby.rating("ghost") == 1525


def test_an_export_keeps_an_adjustment_voided(lobby, withdrawn, new_lobby):
    elsewhere = new_lobby()
    elsewhere.import_file(lobby.command("export_matches"))
    assert elsewhere.board() == lobby.board()


def test_voiding_a_players_matches_leaves_their_adjustments(lobby):
    lobby.correct("rating/adjust", player="a", rating=1200)
    lobby.play("a", "b")
    lobby.correct("rating/void", player="a")
    assert lobby.rating("a") == 1200
