"""Jobs' threads share one interpreter. So a long job stands aside while another organization's has only just begun."""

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
            # For no longer than it has worked, so that a stream of small jobs can at most halve its speed.
            patience = min(YOUNG_SECONDS, now - started - YOUNG_SECONDS - 2 * waited)
            with self._changed:
                self._changed.wait_for(lambda: not self._has_young_rival(lease), max(0, patience))
            waited += time.monotonic() - now

        lease.on_report = stand_aside
        with self._changed:
            self._started[lease] = started
            self._tell_the_workers()
        try:
            yield
        finally:
            with self._changed:
                del self._started[lease]
                self._tell_the_workers()
                self._changed.notify_all()

    def _tell_the_workers(self) -> None:
        """Of the latest job of an organization that has no long one running."""
        since = time.monotonic() - YOUNG_SECONDS
        heavy = {each.organization_id for each, at in self._started.items() if at <= since}
        for lease, started in reversed(self._started.items()):
            if lease.organization_id and lease.organization_id not in heavy:
                job_notice.post(lease.organization_id, started + YOUNG_SECONDS)
                return
        job_notice.withdraw()

    def _has_young_rival(self, lease: Lease) -> bool:
        since = time.monotonic() - YOUNG_SECONDS
        return any(at > since and each.organization_id != lease.organization_id for each, at in self._started.items())
