from ratings.worker.running import run_waiting_jobs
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
