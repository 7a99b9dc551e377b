"""Decide whether a playlist's dates in the future mean that the clock was wrong then, or that it is wrong now.

The two look alike, and re-dating a real history would ruin it. So the clock that has run for longer is believed: the
present one must outlast all the time that the server spent on the later dates.
"""

import logging
import time
from datetime import UTC, datetime
from itertools import pairwise

from axes.models import AccessAttempt

from integrations import database
from integrations.times import SECOND, from_datetime, to_datetime
from ratings.jobs.queue import enqueue
from ratings.lifecycle.redating import TOLERANCE, playlists_ahead_of
from ratings.models import Entry, Job
from ratings.worker.schedule import PRUNE_EVERY

log = logging.getLogger("ladderkeep.jobs")

# A clock that shows an earlier time has been reset, because Ladderkeep did not exist then.
EARLIEST_BELIEVABLE = from_datetime(datetime(2026, 7, 1, tzinfo=UTC))
MIN_WAIT_SECONDS = 10
TIMES_READ = 20_000


class ClockWatch:
    def __init__(self) -> None:
        self._noticed: float | None = None

    def look(self) -> None:
        now = database.clock()
        ahead = dict(playlists_ahead_of(now).values_list("id", "owner"))
        jobs = Job.objects.filter(created_at__gt=to_datetime(now + TOLERANCE))
        if now < EARLIEST_BELIEVABLE or not (ahead or jobs.exists()):
            self._noticed = None
            return
        if self._noticed is None:
            self._noticed = time.monotonic()
            log.warning("Some records are dated in the future, so the clock is wrong or has been")

        # A running server makes a job every few minutes, so these are a record of its uptime.
        times = list(map(from_datetime, jobs.order_by("-id").values_list("created_at", flat=True)[:TIMES_READ]))
        for playlist_id in ahead:
            entries = Entry.objects.filter(playlist=playlist_id, at__gt=now + TOLERANCE).order_by("-at")
            times += entries.values_list("at", flat=True)[:TIMES_READ]
        time_spent_ahead = sum(min(later - earlier, PRUNE_EVERY) for earlier, later in pairwise(sorted(times))) / SECOND
        if time.monotonic() - self._noticed < max(MIN_WAIT_SECONDS, time_spent_ahead):
            return
        with database.write():
            waiting = Job.objects.filter(kind=Job.Kind.REDATE, finished_at=None).values_list("owner", flat=True)
            for owner_id in set(ahead.values()) - set(waiting):
                enqueue(Job.Kind.REDATE, owner_id=owner_id)
            present = to_datetime(now)
            jobs.filter(finished_at__gt=present).update(finished_at=present)
            jobs.update(created_at=present, key=None)
            AccessAttempt.objects.filter(attempt_time__gt=present).update(attempt_time=present)
