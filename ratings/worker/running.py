import logging
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import InterfaceError, OperationalError

from integrations import database
from integrations.refusal import UserError
from ratings.analysis.fair_play.reviewing import run_review
from ratings.analysis.forecasts.refitting import run_refit
from ratings.analysis.tuning.jobs import run_evaluation, run_tuning
from ratings.corrections.finalizing import compare_finals, finalize
from ratings.corrections.rebuild.rebuilding import rebuild, replay_after_upgrade
from ratings.corrections.rebuild.sweeping import sweep_after_publishing
from ratings.corrections.requesting import run_preview
from ratings.jobs.leases import Lease, LeaseLost, StartOver, TakesTooLong, TryLater
from ratings.jobs.queue import claim
from ratings.ledger.replay import Progress
from ratings.lifecycle.deleting import run_deletion
from ratings.lifecycle.erasing import flush_deleted_text
from ratings.lifecycle.pruning import prune
from ratings.lifecycle.redating import redate
from ratings.models import ArchivedRating, Change, Entry, Job, Rating

log = logging.getLogger("ladderkeep.jobs")

POLL_SECONDS = 0.25

OUT_OF_SPACE = "The database's disk is nearly full, so this job stopped and changed nothing. Make room, and ask again."
DERIVED = (Change, Rating, ArchivedRating, Entry)


HANDLERS: dict[str, Callable[[Lease], None]] = {
    Job.Kind.REBUILD: rebuild,
    Job.Kind.FINALIZE: finalize,
    Job.Kind.SWEEP: sweep_after_publishing,
    Job.Kind.PREVIEW: run_preview,
    Job.Kind.EVALUATE: run_evaluation,
    Job.Kind.TUNE: run_tuning,
    Job.Kind.CALIBRATE: run_refit,
    Job.Kind.REVIEW: run_review,
    Job.Kind.COMPARE: compare_finals,
    Job.Kind.PRUNE: prune,
    Job.Kind.FLUSH: flush_deleted_text,
    Job.Kind.REDATE: redate,
    Job.Kind.DELETE: run_deletion,
    Job.Kind.UPGRADE: replay_after_upgrade,
}


def run(lease: Lease) -> None:
    with lease.kept_alive(), suppress(LeaseLost):
        run_handler(lease)


def run_handler(lease: Lease) -> None:
    kind = lease.jobs[0].kind
    fields = {"fields": {"kind": kind, "jobs": [job.pk for job in lease.jobs]}}
    try:
        # A rebuild has to clear up after its earlier attempts before it can be given up.
        if kind != Job.Kind.REBUILD:
            lease.check_attempts()
        HANDLERS[kind](lease)
        # A rebuild has finished its jobs itself, as it published, and so this finds the lease gone.
        lease.finish()
    except (LeaseLost, TakesTooLong):
        raise
    except StartOver:
        lease.release(after_a_failure=False)
    except TryLater:
        lease.release(after_a_failure=True)
    except (OperationalError, InterfaceError) as error:
        database.drop_dead_connection()
        if database.is_out_of_space(error):
            log.error("A job ran out of disk space", extra=fields)
            lease.fail(UserError(OUT_OF_SPACE))
            database.return_space(DERIVED)
        else:
            log.warning("A job met a busy or unreachable database, and will run again", extra=fields)
            lease.release(after_a_failure=True)
    except Exception as error:
        lease.fail(error)


def run_to_completion(job: Job, progress: Progress) -> Job:
    """Run a job here, unless a server's worker gets to it first. Raise a `UserError` if it fails."""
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
