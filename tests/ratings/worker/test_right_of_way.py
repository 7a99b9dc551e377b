import threading
import time

import pytest

from integrations import job_notice
from ratings.jobs.leases import Lease
from ratings.worker.right_of_way import RightOfWay


@pytest.mark.parametrize(("newcomers_organization", "waits"), [(1, False), (2, True)])
def test_a_long_job_waits_for_a_new_one_of_another_organization(monkeypatch, newcomers_organization, waits):
    now, blocked = time.monotonic(), []
    monkeypatch.setattr(time, "monotonic", lambda: now)
    monkeypatch.setattr(threading.Condition, "wait_for", lambda _, free, seconds: blocked.append(not free()))
    road, long_job = RightOfWay(), Lease([], "", organization_id=1)
    with road.running(long_job):
        now += 60
        with road.running(Lease([], "", newcomers_organization)):
            long_job.report(0.5)
        long_job.report(0.6)
    assert blocked == [waits, False]


def test_the_workers_hear_of_a_small_job_while_it_runs():
    with RightOfWay().running(Lease([], "", organization_id=2)):
        assert [job_notice.is_for_another_than(tenant) for tenant in (1, 2)] == [True, False]
    assert not job_notice.is_for_another_than(1)
