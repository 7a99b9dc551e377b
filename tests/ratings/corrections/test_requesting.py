import pytest

from ratings.models import Correction
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import ledger_rows, refused, result, succeeded


def test_a_waiting_job_is_found_by_an_id_written_as_a_float(lobby):
    job = succeeded(lobby.ask("rating/adjust", player="new", delta=25), 202)["job"]
    assert lobby.read(f"jobs/{job}.0")["state"] == "queued"


@pytest.mark.parametrize(
    ("route", "body", "status", "error"),
    [
        ("rating/void", {}, 400, "matchId or player or adjustment or flag is required"),
        (
            "rating/void",
            {"matchId": "one", "player": "a"},
            400,
            "matchId or player or adjustment or flag is required, and only one",
        ),
        ("rating/void", {"matchId": "one", "reason": ""}, 400, "reason must have at least 1 character"),
        ("rating/void", {"matchId": "none"}, 404, "This playlist has no match"),
        ("rating/restore", {"player": "nobody"}, 404, "No player"),
        ("rating/amend", {"matchId": "one", **result("x", "y", "z")}, 400, "sides must be two"),
        ("rating/adjust", {"player": "x"}, 400, "delta or rating is required"),
        ("rating/adjust", {"player": "x", "rating": 1e9}, 400, "rating must be at most 100000"),
        ("player/merge", {"from": "a", "into": "a"}, 400, "into must be another key"),
        ("player/merge", {"from": "nobody", "into": "x"}, 404, "No player has the key given as from"),
    ],
)
def test_a_bad_correction_is_refused_and_leaves_nothing(new_lobby, route, body, status, error):
    lobby = new_lobby(model="elo_performance")
    lobby.play("a", "b", matchId="one")
    before = ledger_rows()
    assert refused(lobby.ask(route, **body, nonce="n"), status).startswith(error)
    assert ledger_rows() == before


def test_a_correction_that_fails_in_its_job_takes_no_other_with_it(lobby):
    lobby.play("a", "x", matchId="voided")
    lobby.play("b", "y")
    void = lobby.ask("rating/void", matchId="voided").json()["job"]
    merge = lobby.ask("player/merge", **{"from": "a", "into": "b"}).json()["job"]
    lobby.play("a", "b", matchId="meanwhile")
    run_waiting_jobs()
    assert lobby.read(f"jobs/{void}")["state"] == "done"
    failure = lobby.read(f"jobs/{merge}")
    assert failure["state"] == "failed"
    assert "ranked/meanwhile" in failure["error"]
    assert Correction.objects.count() == 2
    assert lobby.differences() == []
