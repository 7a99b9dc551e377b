"""An organization with a long job running stands aside for another's small job or request.

A job counts as small for its first second, unless its organization also has an older one running.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from integrations import right_of_way
from integrations.right_of_way import Asker
from ratings.jobs.leases import Lease

YOUNG_SECONDS = 1
POLL_SECONDS = 0.01
# A stream of small things leaves a long job a quarter of its time. With half, three of them would fill a core.
WAIT_TO_WORK = 3
# What a small job counts as having had, beside a server's callers.
SMALL_JOB_SECONDS = 0.1


class RunningJobs:
    def __init__(self) -> None:
        self._started: dict[Lease, float] = {}
        self._lock = threading.Lock()

    @contextmanager
    def running(self, lease: Lease) -> Iterator[None]:
        started, waited = time.monotonic(), 0.0

        def stand_aside(progress: float) -> None:
            nonlocal waited
            now = time.monotonic()
            earned = WAIT_TO_WORK * (now - started - waited)
            patience = now + min(YOUNG_SECONDS, YOUNG_SECONDS + earned - waited)
            while self._must_give_way(lease) and time.monotonic() < patience:
                time.sleep(POLL_SECONDS)
            waited += time.monotonic() - now

        lease.on_report = stand_aside
        with self._lock:
            self._started[lease] = started
            self._announce()
        try:
            yield
        finally:
            with self._lock:
                del self._started[lease]
                self._announce()

    def _must_give_way(self, lease: Lease) -> bool:
        if right_of_way.lightest_asking(other_than=lease.organization_id) == math.inf:
            return False
        with self._lock:
            return lease not in self._small()

    def _small(self) -> list[Lease]:
        since = time.monotonic() - YOUNG_SECONDS
        heavy = {each.organization_id for each, at in self._started.items() if at <= since}
        return [each for each in self._started if each.organization_id and each.organization_id not in heavy]

    def _announce(self) -> None:
        if small := self._small():
            until = self._started[small[-1]] + YOUNG_SECONDS
            right_of_way.ask(Asker.JOB, small[-1].organization_id or 0, spent=SMALL_JOB_SECONDS, until=until)
        else:
            right_of_way.withdraw(Asker.JOB)
