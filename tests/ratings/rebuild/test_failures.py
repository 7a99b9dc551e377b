"""When a rebuild goes wrong part way."""

import pytest
from django.db import OperationalError

from playlists.models import Generation
from ratings.jobs.queue import claim
from ratings.models import Entry
from ratings.worker.running import run, run_waiting_jobs
from tests.support.jobs import Crash, lapse_leases, raising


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


def test_a_database_error_means_another_try(lobby, midway):
    midway(raising(OperationalError("database is locked")))
    lobby.correct("rating/adjust", player="a", delta=1)
    lobby.command("recompute")
    assert lobby.rating("a") == 1501


def test_a_bug_fails_the_job_and_leaves_nothing_of_it(lobby, midway):
    lobby.correct("rating/adjust", player="a", delta=1)
    midway(raising(ZeroDivisionError()))
    job = lobby.ask("rating/adjust", player="a", delta=10).json()["job"]
    run_waiting_jobs()
    assert lobby.read(f"jobs/{job}")["state"] == "failed"
    lobby.command("recompute")
    assert lobby.rating("a") == 1501
