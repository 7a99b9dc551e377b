import time

import pytest

from integrations import right_of_way
from integrations.right_of_way import Asker
from ratings.jobs.leases import Lease
from ratings.worker.standing_aside import SMALL_JOB_SECONDS, RunningJobs


class Clock:
    now = 0.0

    def sleep(self, seconds):
        self.now += seconds

    def waits_for(self, lease):
        before = self.now
        lease.report(0.5)
        return self.now - before


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(time, "monotonic", lambda: clock.now)
    monkeypatch.setattr(time, "sleep", clock.sleep)
    for asker in Asker:
        right_of_way.withdraw(asker)
    return clock


@pytest.fixture
def long_job(clock):
    jobs, lease = RunningJobs(), Lease([], "", organization_id=1)
    with jobs.running(lease):
        clock.sleep(60)
        yield jobs, lease


@pytest.mark.parametrize(("newcomers_organization", "waits"), [(1, False), (2, True)])
def test_a_long_job_waits_for_a_new_one_of_another_organization(clock, long_job, newcomers_organization, waits):
    jobs, lease = long_job
    with jobs.running(Lease([], "", newcomers_organization)):
        assert bool(clock.waits_for(lease)) == waits
    assert not clock.waits_for(lease)


def test_a_stream_of_requests_leaves_a_long_job_a_quarter_of_its_time(clock, long_job):
    right_of_way.ask(Asker.REQUEST, 2, spent=0, until=1000)
    assert 180 <= sum(clock.waits_for(long_job[1]) for _ in range(400)) <= 182


def test_the_workers_hear_of_a_small_job_while_it_runs(clock):
    with RunningJobs().running(Lease([], "", organization_id=2)):
        assert [right_of_way.lightest_asking(tenant) for tenant in (1, 2)] == [SMALL_JOB_SECONDS, float("inf")]
    assert right_of_way.lightest_asking(1) == float("inf")
