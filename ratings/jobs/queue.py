"""Jobs are rows in one table, so there is no broker to run and a job commits with whatever asked for it."""

import secrets
from typing import Any

from django.db.models import F, QuerySet

from integrations import database
from ratings.jobs.leases import LEASE_MICROSECONDS, Lease
from ratings.models import Job

# These all write an owner's derived rows, and so take turns.
_WRITERS = {Job.Kind.REBUILD, Job.Kind.SWEEP, Job.Kind.UPGRADE, Job.Kind.DELETE}
MAX_JOBS_A_REBUILD = 10_000


def enqueue(kind: Job.Kind, *, owner_id: int | None, **arguments: Any) -> Job:
    with database.write():
        return Job.objects.create(kind=kind, owner_id=owner_id, arguments=arguments)


def enqueue_once(key: str, kind: Job.Kind, *, owner_id: int | None, **arguments: Any) -> Job | None:
    """None if this server or another has already scheduled the run that `key` names."""
    if Job.objects.filter(key=key).exists():
        return None
    with database.write():
        defaults = {"kind": kind, "owner_id": owner_id, "arguments": arguments}
        job, created = Job.objects.get_or_create(key=key, defaults=defaults)
    return job if created else None


def claim(among: QuerySet[Job] | None = None) -> Lease | None:
    """Take the oldest job that is waiting, or whose worker has died.

    An owner has one job of a sort running at a time, and a rebuild takes all its corrections that are waiting.
    """
    unfinished = Job.objects.filter(finished_at=None).order_by("id")
    wanted = unfinished if among is None else unfinished & among
    if not wanted.filter(leased_until__lt=database.clock()).exists():
        return None
    with database.write():
        database.lock_job_queue()
        # The row locks wait for a rebuild that is publishing, which may yet finish its jobs.
        jobs = list(unfinished.select_for_update().only("owner", "kind", "leased_until"))
        now = database.clock()
        busy = {_turn(job) for job in jobs if job.leased_until >= now}
        wanted_ids = set(wanted.values_list("id", flat=True))
        free = [job for job in jobs if _turn(job) not in busy]
        first = next((job for job in free if job.pk in wanted_ids), None)
        if first is None:
            return None
        if first.kind == Job.Kind.REBUILD:
            taken = [job.pk for job in free if (job.owner_id, job.kind) == (first.owner_id, first.kind)]
        else:
            taken = [first.pk]
        token = secrets.token_hex(16)
        rows = unfinished.filter(id__in=taken[:MAX_JOBS_A_REBUILD])
        rows.update(
            state=Job.State.RUNNING,
            lease=token,
            leased_until=now + LEASE_MICROSECONDS,
            attempts=F("attempts") + 1,
            progress=0,
        )
        return Lease(list(rows), token)


def _turn(job: Job) -> tuple[int | None, str]:
    return job.owner_id, Job.Kind.REBUILD if job.kind in _WRITERS else job.kind
