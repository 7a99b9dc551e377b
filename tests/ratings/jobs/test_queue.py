from integrations import database
from integrations.times import SECOND
from ratings.jobs import leases
from ratings.jobs.queue import claim, enqueue
from ratings.models import Job
from tests.support.factories import AppFactory
from tests.support.jobs import lapse_leases, run_waiting_jobs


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


def test_one_organization_cannot_fill_a_lane(lobby, new_lobby):
    other = new_lobby()
    for owner in (lobby.owner, AppFactory(organization=lobby.owner.organization), other.owner):
        enqueue(Job.Kind.EVALUATE, owner_id=owner.pk)
    assert [lease.jobs[0].owner_id for lease in iter(claim, None)] == [lobby.owner.pk, other.owner.pk]


def test_a_correction_goes_ahead_of_older_analysis(lobby, new_lobby):
    enqueue(Job.Kind.EVALUATE, owner_id=new_lobby().owner.pk)
    adjust(lobby)
    assert claim().jobs[0].kind == Job.Kind.REBUILD


def test_the_organization_that_has_just_had_a_turn_goes_last(lobby, new_lobby):
    other = new_lobby()
    adjust(lobby, other)
    assert claim(served=[lobby.owner.organization_id]).jobs[0].owner_id == other.owner.pk


def test_each_failure_doubles_the_rest(lobby, monkeypatch):
    now = database.clock()
    monkeypatch.setattr(database, "clock", lambda: now)
    adjust(lobby)
    rests = []
    for _ in range(4):
        claim().release(after_a_failure=True)
        rests.append((Job.objects.get().leased_until - now) / SECOND)
        lapse_leases()
    assert rests == [1, 2, 4, 8]


def test_a_lease_from_before_the_clock_was_set_back_has_lapsed(lobby, monkeypatch):
    adjust(lobby)
    claim()
    an_hour_ago = database.clock() - 3600 * SECOND
    monkeypatch.setattr(database, "clock", lambda: an_hour_ago)
    assert claim().jobs[0].attempts == 2
