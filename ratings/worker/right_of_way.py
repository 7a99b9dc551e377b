"""Jobs' threads share one interpreter. So an organization with a long job running stands aside for a small one.

A job counts as small for its first second, unless its organization also has an older one running.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from integrations import job_notice
from ratings.jobs.leases import Lease

YOUNG_SECONDS = 1


class RightOfWay:
    def __init__(self) -> None:
        self._started: dict[Lease, float] = {}
        self._changed = threading.Condition()

    @contextmanager
    def running(self, lease: Lease) -> Iterator[None]:
        started, waited = time.monotonic(), 0.0

        def stand_aside(progress: float) -> None:
            nonlocal waited
            now = time.monotonic()
            # For little longer than it has worked, so that a stream of small jobs can at most halve its speed.
            patience = min(YOUNG_SECONDS, YOUNG_SECONDS + now - started - 2 * waited)
            with self._changed:
                self._changed.wait_for(lambda: lease in (small := self._small()) or not small, max(0, patience))
            waited += time.monotonic() - now

        lease.on_report = stand_aside
        with self._changed:
            self._started[lease] = started
            self._announce()
        try:
            yield
        finally:
            with self._changed:
                del self._started[lease]
                self._announce()

    def _small(self) -> list[Lease]:
        since = time.monotonic() - YOUNG_SECONDS
        heavy = {each.organization_id for each, at in self._started.items() if at <= since}
        return [each for each in self._started if each.organization_id and each.organization_id not in heavy]

    def _announce(self) -> None:
        self._changed.notify_all()
        if small := self._small():
            job_notice.post(small[-1].organization_id or 0, self._started[small[-1]] + YOUNG_SECONDS)
        else:
            job_notice.withdraw()
