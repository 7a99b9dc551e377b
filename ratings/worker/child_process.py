"""Run one long job in a new process. Django is not set up when this module is imported."""

import multiprocessing
import os
import signal
import threading
from contextlib import suppress
from ctypes import c_double

import django

from integrations.garbage import collect_garbage_less_often

# On a busy core this leaves a job about a quarter of the time. With much less, it would hold its locks for too long.
NICENESS = 5


def main(lease_token: str, progress: c_double) -> None:
    os.nice(NICENESS)
    # Ctrl-C reaches every process of the server, and should end this one without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    collect_garbage_less_often()
    django.setup()
    from ratings.jobs.leases import Lease, LeaseLost
    from ratings.worker.running import run_handler

    def share_progress(fraction: float) -> None:
        progress.value = max(progress.value, fraction)

    with suppress(LeaseLost):
        lease = Lease.with_token(lease_token)
        lease.on_report = share_progress
        run_handler(lease)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
