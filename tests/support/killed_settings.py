"""Settings for a real process that is killed as soon as the function named by KILL_AFTER has returned."""

import os
import signal
from pkgutil import resolve_name

from django.db.backends.signals import connection_created

from config.settings import *  # noqa: F403


def _arm(**_):
    connection_created.disconnect(_arm)
    holder, _, name = os.environ["KILL_AFTER"].rpartition(".")
    original = getattr(resolve_name(holder), name)

    def fatal(*arguments, **named):
        setattr(resolve_name(holder), name, original)
        original(*arguments, **named)
        os.kill(os.getpid(), signal.Signals[os.environ.get("KILL_WITH", "SIGKILL")])

    setattr(resolve_name(holder), name, fatal)
    # So that the next process need not wait for the lease to lapse.
    for module in ("ratings.jobs.queue", "ratings.jobs.leases"):
        resolve_name(module).LEASE_MICROSECONDS = 1


# A process that was started in the background inherits an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
connection_created.connect(_arm)
