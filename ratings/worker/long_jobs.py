"""Move a long job to a process of its own, which the kernel runs at a lower priority.

A job's length is not known in advance, so every job starts on a thread of the job worker. One that turns out to be long
starts again in a child process, under the same lease. Long jobs do not share a process, because one would then wait for
another to release Python's interpreter lock while it held SQLite's write lock.
"""

import logging
import multiprocessing
import time
from contextlib import suppress

from django.db import connection

from ratings.jobs.leases import Lease, LeaseLost, TakesTooLong
from ratings.worker import child_process
from ratings.worker.running import run_handler

log = logging.getLogger("ladderkeep.jobs")

# Processor time, so that a busy machine does not make a small job look long.
SHORT_JOB_SECONDS = 0.5


def run_here_or_in_child(lease: Lease) -> None:
    """Run a job to its end. This process renews the lease throughout, so a low priority cannot make it expire."""
    started = time.thread_time()

    def stop_if_long(progress: float) -> None:
        # Starting again takes about a second, so a job that is past its middle may take somewhat longer.
        allowed = SHORT_JOB_SECONDS if progress < 0.5 else 3 * SHORT_JOB_SECONDS
        if time.thread_time() - started > allowed:
            raise TakesTooLong

    lease.on_report = stop_if_long
    with lease.kept_alive(), suppress(LeaseLost):
        try:
            run_handler(lease)
            return
        except TakesTooLong:
            # The child's connection takes the place of this one in `most_database_connections`.
            connection.close()
        _run_in_child(lease)


def _run_in_child(lease: Lease) -> None:
    context = multiprocessing.get_context("spawn")
    progress = context.RawValue("d", lease.progress)
    child = context.Process(target=child_process.main, args=[lease.token, progress], daemon=True)
    child.start()
    while child.is_alive():
        child.join(0.2)
        lease.progress = progress.value
    if child.exitcode:
        log.warning("A long job's process ended early, so the job will run again")
        lease.release(after_a_failure=True)
