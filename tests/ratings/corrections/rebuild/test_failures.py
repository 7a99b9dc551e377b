"""When a rebuild goes wrong part way."""

from contextlib import suppress
from itertools import count

import pytest
from django.db import OperationalError, connection, transaction

from playlists.models import Generation
from ratings.jobs.queue import claim
from ratings.models import Entry
from ratings.worker.running import run
from tests.support.jobs import Crash, lapse_leases, raising, run_waiting_jobs
from tests.support.lobby import result
from tests.support.storage import unseen_rows


@pytest.fixture
def crashed(lobby, midway):
    """The ratings from before, and the adjustment's job, whose worker died."""
    old = lobby.play("a", "b")["ratings"]
    job = lobby.ask("rating/adjust", player="a", delta=100).json()["job"]
    midway(raising(Crash()))
    with pytest.raises(Crash):
        run_waiting_jobs()
    return old, job


def test_a_crash_leaves_the_old_state(lobby, crashed):
    old, _ = crashed
    assert lobby.ratings("a b") == old
    assert lobby.differences() == []


def test_a_crashed_job_is_left_alone_while_its_lease_lasts(crashed):
    assert claim() is None


def test_a_crashed_job_is_applied_once_when_its_lease_lapses(lobby, crashed):
    old, job = crashed
    lapse_leases()
    run_waiting_jobs()
    assert lobby.read(f"jobs/{job}")["state"] == "done"
    assert lobby.rating("a") == old["a"]["rating"] + 100
    assert (Entry.objects.count(), Generation.objects.count()) == (2, 1)


def test_a_worker_that_lost_its_lease_publishes_nothing(lobby, midway):
    lobby.ask("rating/adjust", player="a", delta=100)

    def another_worker_takes_over():
        lapse_leases()
        run_waiting_jobs()

    midway(another_worker_takes_over)
    run(claim())
    assert (lobby.rating("a"), Generation.objects.count()) == (1600, 1)
    assert lobby.differences() == []


def test_a_database_error_means_another_try_after_a_rest(lobby, midway):
    midway(raising(OperationalError("database is locked")))
    lobby.ask("rating/adjust", player="a", delta=1)
    run_waiting_jobs()
    assert (lobby.read("jobs/latest")["state"], claim()) == ("queued", None)
    lapse_leases()
    run_waiting_jobs()
    assert (lobby.read("jobs/latest")["state"], lobby.rating("a")) == ("done", 1501)


def test_a_full_disk_fails_the_job_at_once_and_frees_what_it_took(lobby, midway):
    lobby.play("a", "b", matchId="one")
    before = lobby.board()
    midway(raising(OperationalError("database or disk is full")))
    job = lobby.ask("rating/amend", matchId="one", **result("b", "a")).json()["job"]
    run_waiting_jobs()
    assert "disk is nearly full" in lobby.read(f"jobs/{job}")["error"]
    assert (lobby.board(), unseen_rows()) == (before, {})


def test_a_bug_fails_the_job_and_leaves_nothing_of_it(lobby, midway):
    lobby.correct("rating/adjust", player="a", delta=1)
    midway(raising(ZeroDivisionError()))
    job = lobby.ask("rating/adjust", player="a", delta=10).json()["job"]
    run_waiting_jobs()
    assert lobby.read(f"jobs/{job}")["state"] == "failed"
    lobby.command("recompute")
    assert lobby.rating("a") == 1501


@pytest.mark.slow
def test_a_crash_in_any_transaction_leaves_the_old_state_or_the_new(new_lobby, monkeypatch):
    lobby = new_lobby(seasonReset="squish", regularGames=1)
    lobby.import_file([result("a", "b", "c", matchId="one", playedAt=10), {"kind": "close", "at": 20}])
    lobby.play("old", "b", matchId="two")
    lobby.play("c", "a", matchId="three")

    def state():
        return lobby.board(), lobby.board(season=1), [lobby.history(key) for key in "abcd"]

    old = state()
    lobby.ask("rating/amend", matchId="one", **result("d", "b", "a"))
    lobby.ask("rating/amend", matchId="three", playedAt=15, **result("c", "a"))
    lobby.play("b", "a", playedAt=5)
    lobby.ask("player/merge", **{"from": "old", "into": "d"})

    interrupted, recovered = [], []
    for fatal in count(1):
        with transaction.atomic():
            crashed = run_jobs_until_commit(fatal, monkeypatch)
            interrupted.append(state())
            assert lobby.differences() == []
            lapse_leases()
            run_waiting_jobs()
            recovered.append(state())
            assert (lobby.differences(), unseen_rows()) == ([], {})
            transaction.set_rollback(True)
        if not crashed:
            break
    new, before_publishing = recovered[-1], interrupted.count(old)
    assert 10 < before_publishing < fatal - 5
    assert interrupted == [old] * before_publishing + [new] * (fatal - before_publishing)
    assert recovered == [new] * fatal


def run_jobs_until_commit(fatal, monkeypatch):
    """Crash in place of the nth commit, and say whether there were that many."""
    leave, depth, commits = transaction.Atomic.__exit__, len(connection.atomic_blocks), count(1)

    def exit_or_crash(block, *error):
        if len(connection.atomic_blocks) == depth + 1 and error[0] is None and next(commits) == fatal:
            leave(block, Crash, Crash(), None)
            raise Crash
        return leave(block, *error)

    with monkeypatch.context() as patch, suppress(Crash):
        patch.setattr(transaction.Atomic, "__exit__", exit_or_crash)
        run_waiting_jobs()
        return False
    return True


def test_a_playlist_whose_replay_fails_takes_no_other_playlists_job_with_it(lobby):
    lobby.define(id="damaged")
    jobs = []
    for playlist in ("damaged", "ranked"):
        lobby.play("a", "b", playlist=playlist, matchId="one")
        lobby.play("a", "b", playlist=playlist, matchId="two")
        jobs.append(lobby.ask("rating/void", playlist=playlist, matchId="one").json()["job"])
    Entry.objects.filter(playlist__slug="damaged", match_id="two").update(body="nonsense")
    run_waiting_jobs()
    assert [lobby.read(f"jobs/{job}")["state"] for job in jobs] == ["failed", "done"]
