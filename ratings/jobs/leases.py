"""A lease is a worker's hold on its jobs. It expires if the worker dies, and a job checks it before it writes."""

import logging
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from integrations import database
from integrations.refusal import UserError
from integrations.times import SECOND
from ratings.models import Job

log = logging.getLogger("ladderkeep.jobs")

LEASE_MICROSECONDS = 10 * SECOND
HEARTBEAT_SECONDS = 1
MAX_ATTEMPTS = 25
MAX_RETRY_SECONDS = 300
BACK_IN_QUEUE = {"state": Job.State.QUEUED, "lease": "", "leased_until": 0}


def is_running(now: int) -> Q:
    """Match jobs with a live lease. One that ends too far ahead dates from before the clock was set back."""
    return Q(state=Job.State.RUNNING, leased_until__range=(now, now + 2 * LEASE_MICROSECONDS))


def is_awaiting_retry(now: int) -> Q:
    return Q(state=Job.State.QUEUED, leased_until__range=(now, now + MAX_RETRY_SECONDS * SECOND))


class LeaseLost(Exception):
    """Another worker has taken over, so this one must write nothing more."""


class StartOver(Exception):
    """The jobs that are left go back to the queue."""


class TakesTooLong(StartOver):
    """The job has turned out to be long, so it starts again in a process of its own."""


class TryLater(Exception):
    """The job goes back to the queue, and waits before its next try."""


class Lease:
    def __init__(self, jobs: list[Job], token: str, organization_id: int | None = None) -> None:
        self.jobs = jobs
        self.organization_id = organization_id
        self.results: dict[int, Any] = {}
        self.on_report: Callable[[float], None] | None = None
        self.token = token
        self.progress = 0.0

    @classmethod
    def with_token(cls, token: str) -> "Lease":
        """Return the lease that another process has claimed, or raise `LeaseLost` if it has ended."""
        jobs = list(Job.objects.filter(finished_at=None, lease=token).order_by("id"))
        if not jobs:
            raise LeaseLost
        return cls(jobs, token)

    @property
    def owner_id(self) -> int:
        """Return the owner of jobs that have one. Jobs that share a lease also share their owner."""
        assert self.jobs[0].owner_id
        return self.jobs[0].owner_id

    def report(self, fraction: float) -> None:
        self.progress = max(self.progress, fraction)
        if self.on_report:
            self.on_report(self.progress)

    def check(self) -> None:
        """Raise `LeaseLost` unless the jobs are still ours.

        Call this in a transaction. A claim locks all of the jobs, so locking one row keeps them ours until it ends.
        """
        if not self.held().select_for_update().values_list("id").first():
            raise LeaseLost

    def check_attempts(self) -> None:
        if min(job.attempts for job in self.jobs) > MAX_ATTEMPTS:
            raise UserError(f"The job was cut off {MAX_ATTEMPTS} times, and has been given up.")

    def finish(self) -> None:
        with database.write():
            self.check()
            for job_id, result in self.results.items():
                self.held().filter(pk=job_id).update(result=msgspec.to_builtins(result))
            self.held().update(state=Job.State.DONE, progress=1, finished_at=timezone.now())

    def fail(self, error: Exception, *, only: Collection[int] | None = None) -> None:
        if isinstance(error, UserError):
            message = error.message
        else:
            log.error("A job failed", exc_info=error, extra={"fields": {"jobs": [job.pk for job in self.jobs]}})
            message = "An internal error stopped this job, and nothing was changed. The server's log has the details."
        with database.write():
            self.check()
            jobs = self.held() if only is None else self.held().filter(pk__in=only)
            jobs.update(state=Job.State.FAILED, error=message, finished_at=timezone.now())

    def release(self, *, after_a_failure: bool) -> None:
        """Put the jobs back in the queue. Each failure doubles the delay before the next try."""
        with database.write():
            self.check()
            if after_a_failure:
                delay = min(2 ** (min(job.attempts for job in self.jobs) - 1), MAX_RETRY_SECONDS)
                self.held().update(state=Job.State.QUEUED, lease="", leased_until=database.clock() + delay * SECOND)
            else:
                self.held().update(**BACK_IN_QUEUE, attempts=F("attempts") - 1)

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        """Renew the lease from a thread with its own connection, because the job may be in a read-only snapshot."""
        stopping = threading.Event()

        def beat() -> None:
            while not stopping.wait(HEARTBEAT_SECONDS):
                try:
                    with suppress(LeaseLost), database.write():
                        self.check()
                        self.held().update(leased_until=database.clock() + LEASE_MICROSECONDS, progress=self.progress)
                except DatabaseError:
                    connection.close()
            connection.close()

        heartbeat = threading.Thread(target=beat, daemon=True)
        heartbeat.start()
        try:
            yield
        finally:
            stopping.set()
            heartbeat.join()

    def held(self) -> QuerySet[Job]:
        return Job.objects.filter(finished_at=None, lease=self.token)
