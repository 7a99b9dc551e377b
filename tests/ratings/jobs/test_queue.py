from ratings.jobs import leases
from ratings.jobs.queue import claim
from ratings.models import Job
from ratings.worker.running import run_waiting_jobs


def adjust(*lobbies):
    for lobby in lobbies:
        lobby.ask("rating/adjust", player="a", delta=1)


def test_one_rebuild_takes_all_that_waits_for_its_owner(lobby, new_lobby):
    adjust(lobby, lobby, new_lobby())
    assert len(claim().jobs) == 2


def test_only_one_rebuild_runs_for_an_owner(lobby, new_lobby):
    other = new_lobby()
    adjust(lobby, other)
    claim()
    adjust(lobby)
    assert [job.owner_id for job in claim().jobs] == [other.owner.pk]
    assert claim() is None


def test_a_job_that_keeps_killing_its_worker_is_given_up(lobby):
    job = lobby.ask("rating/adjust", player="a", delta=1).json()["job"]
    Job.objects.update(attempts=leases.MAX_ATTEMPTS)
    run_waiting_jobs()
    assert "given up" in lobby.read(f"jobs/{job}")["error"]
