"""Jobs are rows in one table, so there is no broker to run and a job commits with whatever asked for it."""

import secrets
from collections.abc import Container, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from django.db.models import Count, F, Min, QuerySet
from django.utils import timezone

from integrations import database
from ratings.jobs.leases import BACK_IN_QUEUE, LEASE_MICROSECONDS, Lease, is_awaiting_retry, is_running
from ratings.models import Job

MAX_JOBS_PER_REBUILD = 10_000
# Hand-written SQL, because a worker runs it many times a second.
latest_job = database.Statement("SELECT max(id) FROM ratings_job")


class Lane(IntEnum):
    """Groups of jobs, the most urgent first. An organization runs one job in each, and so cannot fill a lane."""

    # These all write derived rows, so they must run in order anyway.
    CORRECTIONS = 1
    PREVIEWS = 2
    ANALYSIS = 3
    UPKEEP = 4


def lane_of(kind: str) -> Lane:
    return _LANES.get(kind, Lane.CORRECTIONS)


_LANES: dict[str, Lane] = {
    Job.Kind.PREVIEW: Lane.PREVIEWS,
    Job.Kind.EVALUATE: Lane.ANALYSIS,
    Job.Kind.TUNE: Lane.ANALYSIS,
    Job.Kind.CALIBRATE: Lane.ANALYSIS,
    Job.Kind.REVIEW: Lane.ANALYSIS,
    Job.Kind.COMPARE: Lane.ANALYSIS,
    Job.Kind.PRUNE: Lane.UPKEEP,
    Job.Kind.FLUSH: Lane.UPKEEP,
}


class _Group(NamedTuple):
    organization: int | None
    owner: int | None
    kind: str
    oldest: int
    running: int
    delayed: int


def enqueue(kind: Job.Kind, *, owner_id: int | None, **arguments: Any) -> Job:
    with database.write():
        return Job.objects.create(kind=kind, owner_id=owner_id, arguments=arguments)


def enqueue_once(key: str, kind: Job.Kind, *, owner_id: int | None, **arguments: Any) -> Job | None:
    """Queue a job, or return None if any server has already scheduled the run that `key` names."""
    if Job.objects.filter(key=key).exists():
        return None
    with database.write():
        defaults = {"kind": kind, "owner_id": owner_id, "arguments": arguments}
        job, created = Job.objects.get_or_create(key=key, defaults=defaults)
    return job if created else None


def claim(
    among: QuerySet[Job] | None = None, *, lanes: Container[Lane] = tuple(Lane), served: Sequence[int | None] = ()
) -> Lease | None:
    """Take a job that is waiting, or whose worker has died. A rebuild takes all of its owner's that are waiting.

    `served` lists the organizations whose jobs were taken, the latest last. The one that has waited longest goes first.
    """
    if not _next_job(among, lanes, served):
        return None
    unfinished = Job.objects.filter(finished_at=None).order_by("id")
    with database.write():
        database.lock_job_queue()
        now = database.clock()
        # Waits for a stalled worker that is publishing. Any other finds its lease gone, and never publishes.
        unfinished.filter(~is_running(now), state=Job.State.RUNNING).update(**BACK_IN_QUEUE)
        chosen = _next_job(among, lanes, served)
        if chosen is None:
            return None
        taken = [chosen.oldest]
        if chosen.kind == Job.Kind.REBUILD:
            together = unfinished.filter(owner=chosen.owner, kind=chosen.kind)
            # A season's final results must not show a correction that was asked for after them.
            finalizing = unfinished.filter(owner=chosen.owner, kind=Job.Kind.FINALIZE, id__gt=chosen.oldest).first()
            if finalizing:
                together = together.filter(id__lt=finalizing.pk)
            taken = list(together.values_list("id", flat=True)[:MAX_JOBS_PER_REBUILD])
        token = secrets.token_hex(16)
        rows = unfinished.filter(id__in=taken)
        rows.update(
            state=Job.State.RUNNING,
            lease=token,
            leased_until=now + LEASE_MICROSECONDS,
            attempts=F("attempts") + 1,
            progress=0,
        )
        jobs = list(rows)
        return Lease(jobs, token, chosen.organization) if jobs else None


def _next_job(among: QuerySet[Job] | None, lanes: Container[Lane], served: Sequence[int | None]) -> _Group | None:
    groups = _unfinished_groups(Job.objects.all())
    candidates = groups if among is None or not groups else _unfinished_groups(among)
    busy = {(group.organization, lane_of(group.kind)) for group in groups if group.running}
    # An owner's corrections keep their order, so one that is waiting for a retry holds up the next.
    delayed = {(group.owner, _ordering_key(group.kind)) for group in groups if group.delayed}
    free = [
        group
        for group in candidates
        if lane_of(group.kind) in lanes
        and (group.organization, lane_of(group.kind)) not in busy
        and (group.owner, _ordering_key(group.kind)) not in delayed
    ]
    order = {organization: index for index, organization in enumerate(served)}
    return min(
        free, key=lambda group: (lane_of(group.kind), order.get(group.organization, -1), group.oldest), default=None
    )


def _unfinished_groups(jobs: QuerySet[Job]) -> list[_Group]:
    now = database.clock()
    counted = jobs.filter(finished_at=None).order_by().values_list("owner__organization", "owner", "kind")
    rows = counted.annotate(
        Min("id"), running=Count("id", filter=is_running(now)), delayed=Count("id", filter=is_awaiting_retry(now))
    )
    return [_Group(*row) for row in rows]


def _ordering_key(kind: str) -> str:
    return Job.Kind.REBUILD if lane_of(kind) == Lane.CORRECTIONS else kind


def cancel(job: Job) -> bool:
    """Cancel a job, or return False if it has finished. Jobs that share its lease start again without it."""
    with database.write():
        database.lock_job_queue()
        current = Job.objects.select_for_update().get(pk=job.pk)
        if current.finished_at:
            return False
        if current.lease:
            Job.objects.filter(finished_at=None, lease=current.lease).update(**BACK_IN_QUEUE)
        Job.objects.filter(pk=job.pk).update(
            state=Job.State.FAILED, error="It was interrupted, and changed nothing.", finished_at=timezone.now()
        )
        return True
