"""Running jobs: for ever under `serve`, or one in particular for a command."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import InterfaceError, OperationalError, connection

from integrations import database
from integrations.refusal import UserError
from ratings.forecasts.evaluating import run_evaluation
from ratings.forecasts.refitting import run_refit
from ratings.jobs.leases import Lease, LeaseLost, StartOver
from ratings.jobs.queue import claim
from ratings.ledger.replay import Progress
from ratings.models import Job
from ratings.rebuild.deleting import run_deletion
from ratings.rebuild.previewing import run_preview
from ratings.rebuild.rebuilding import rebuild, replay_after_upgrade
from ratings.rebuild.sweeping import sweep
from ratings.worker.pruning import prune
from ratings.worker.schedule import schedule_due_jobs

log = logging.getLogger("ladderkeep.jobs")

POLL_SECONDS = 0.25
SCHEDULE_SECONDS = 15
# More than one, so that a long job of one tenant's does not hold up everybody else's.
LANES = 3

HANDLERS: dict[str, Callable[[Lease], None]] = {
    Job.Kind.REBUILD: rebuild,
    Job.Kind.SWEEP: sweep,
    Job.Kind.PREVIEW: run_preview,
    Job.Kind.EVALUATE: run_evaluation,
    Job.Kind.CALIBRATE: run_refit,
    Job.Kind.PRUNE: prune,
    Job.Kind.DELETE: run_deletion,
    Job.Kind.UPGRADE: replay_after_upgrade,
}


def run(lease: Lease) -> None:
    kind = lease.jobs[0].kind
    fields = {"fields": {"kind": kind, "jobs": [job.pk for job in lease.jobs]}}
    with lease.kept_alive(), suppress(LeaseLost):
        try:
            # A rebuild has to clear up after its earlier attempts before it can be given up.
            if kind != Job.Kind.REBUILD:
                lease.check_attempts()
            HANDLERS[kind](lease)
            # A rebuild has finished its jobs itself, as it published, and so this finds the lease gone.
            lease.finish()
        except LeaseLost:
            raise
        except StartOver:
            lease.release(counts_as_attempt=False)
        except (OperationalError, InterfaceError):
            log.warning("A job met a busy or absent database, and will run again", extra=fields)
            database.drop_dead_connection()
            lease.release(counts_as_attempt=True)
        except Exception as error:
            lease.fail(error)


def run_waiting_jobs() -> None:
    while lease := claim():
        run(lease)


def run_to_completion(job: Job, progress: Progress) -> Job:
    """Run a job here, unless a server's worker gets to it first. Raises its failure as a `UserError`."""
    while job.finished_at is None:
        if lease := claim(Job.objects.filter(pk=job.pk)):
            lease.on_report = progress
            run(lease)
        else:
            progress(job.progress)
            time.sleep(POLL_SECONDS)
        job.refresh_from_db()
    if lease := claim(Job.objects.filter(owner=job.owner_id, kind=Job.Kind.SWEEP)):
        run(lease)
    if job.state == Job.State.FAILED:
        raise UserError(job.error)
    return job


def work_until(stopping: threading.Event) -> None:
    """A job in progress at the stop is simply dropped: none is ever half applied, and its lease will lapse."""
    for _ in range(LANES):
        threading.Thread(target=_repeat, args=[run_waiting_jobs, POLL_SECONDS * LANES, stopping], daemon=True).start()
        time.sleep(POLL_SECONDS)
    _repeat(schedule_due_jobs, SCHEDULE_SECONDS, stopping)


def _repeat(action: Callable[[], None], seconds: float, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            database.drop_dead_connection()
            action()
        except (OperationalError, InterfaceError):
            log.warning("The database is busy or away")
            connection.close()
        except Exception:
            log.exception("The job worker met an error, and carries on")
            connection.close()
        stopping.wait(seconds)
