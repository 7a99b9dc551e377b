"""Threads of one's own are not enough, since a worker's threads all share one interpreter, and so one core.

So a sender who has lately had much more of the worker's time than another starts nothing while that other is being
served. Waiting costs the one nothing and being served costs the other, so the two even out and neither starves.
"""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager

from integrations import job_notice

HALF_LIFE_SECONDS = 2
LONGEST_WAIT_SECONDS = 0.5
POLL_SECONDS = 0.005
# What a small job counts as having had, since it runs in another process.
SMALL_JOB_SECONDS = 0.25
# Less than this of recent work is as good as none.
NEGLIGIBLE_SECONDS = 0.02


class FairShare:
    def __init__(self) -> None:
        self._running: Counter[Hashable] = Counter()
        self._spent: dict[Hashable, float] = {}
        self._aged_at = time.monotonic()

    @asynccontextmanager
    async def turn(self, sender: Hashable) -> AsyncIterator[None]:
        patience = time.monotonic() + LONGEST_WAIT_SECONDS
        while self._must_give_way(sender) and time.monotonic() < patience:
            await asyncio.sleep(POLL_SECONDS)
        self._running[sender] += 1
        started = time.monotonic()
        try:
            yield
        finally:
            self._running[sender] -= 1
            if not self._running[sender]:
                del self._running[sender]
            self._charge(sender, started)

    def _must_give_way(self, sender: Hashable) -> bool:
        lighter = self._spent.get(sender, 0) / 2 - NEGLIGIBLE_SECONDS
        if lighter > SMALL_JOB_SECONDS and job_notice.is_for_another_than(sender):
            return True
        return any(self._spent.get(other, 0) < lighter for other in self._running)

    def _charge(self, sender: Hashable, started: float) -> None:
        now = time.monotonic()
        if now - self._aged_at > HALF_LIFE_SECONDS / 4:
            left = 0.5 ** ((now - self._aged_at) / HALF_LIFE_SECONDS)
            self._spent = {each: spent * left for each, spent in self._spent.items() if spent > NEGLIGIBLE_SECONDS}
            self._aged_at = now
        self._spent[sender] = self._spent.get(sender, 0) + now - started
