"""Threads of one's own are not enough, since a worker's threads all share one interpreter, and so one core.

So a sender who has lately had much more of the worker's time than another starts nothing while that other is being
served. Waiting costs the one nothing and being served costs the other, so the two even out and neither starves.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar

from integrations import database, right_of_way
from integrations.right_of_way import NO_ORGANIZATION, Asker

HALF_LIFE_SECONDS = 2
LONGEST_WAIT_SECONDS = 1
POLL_SECONDS = 0.01
MAX_PAUSES = 50
# Less than this of recent work is as good as none.
NEGLIGIBLE_SECONDS = 0.02
SLOW_SECONDS = 0.05
# So much recent work keeps a worker busy.
CROWD_SECONDS = 1
OVERDUE_SECONDS = 0.02
# A quick request gives up the interpreter at each statement, and waits this long for each slow one to hand it back.
# The short interval costs throughput, so it holds only while there are slow requests.
SWITCH_SECONDS, SHORT_SWITCH_SECONDS = 0.005, 0.001

T = TypeVar("T")


class Account(NamedTuple):
    """For each door apart, so that a crowd at a tenant's pages is not charged to its lobbies."""

    door: str
    sender: Hashable


class FairShare:
    def __init__(self) -> None:
        self._running: dict[Account, int] = {}
        self._spent: dict[Account, float] = {}
        self._slow: set[Account] = set()
        self._aged_at = time.monotonic()

    async def give_way(self, account: Account) -> None:
        patience = time.monotonic() + LONGEST_WAIT_SECONDS
        while self._must_give_way(account) and time.monotonic() < patience:
            await asyncio.sleep(POLL_SECONDS)

    async def serve(self, account: Account, work: asyncio.Future[T]) -> T:
        self._running[account] = self._running.get(account, 0) + 1
        started = time.monotonic()
        try:
            if self._is_beside_a_crowd(account):
                await self._ask_for_way(account, work)
            return await work
        finally:
            self._running[account] -= 1
            if not self._running[account]:
                del self._running[account]
            self._charge(account, time.monotonic() - started)

    def made_to_pause(self, account: Account, work: Callable[[], T], *, unless: Callable[[], bool]) -> Callable[[], T]:
        """A slow sender's request also stands aside once it has begun, between its reads."""
        if account not in self._slow:
            return work
        lighter, pauses = self._lighter_than(account), iter(range(MAX_PAUSES))

        def pause() -> None:
            while right_of_way.lightest_asking(other_than=account.sender) < lighter:
                if unless() or next(pauses, None) is None:
                    return
                time.sleep(POLL_SECONDS)

        return database.between_reads(pause)(work)

    def _lighter_than(self, account: Account) -> float:
        return self._spent.get(account, 0) / 2 - NEGLIGIBLE_SECONDS

    def _is_beside_a_crowd(self, account: Account) -> bool:
        return max(self._spent.values(), default=0) > CROWD_SECONDS + 4 * self._spent.get(account, 0)

    async def _ask_for_way(self, account: Account, work: asyncio.Future[T]) -> None:
        """Of the other processes too, for as long as it is overdue."""
        organization_id = account.sender if isinstance(account.sender, int) else NO_ORGANIZATION
        spent, started = self._spent.get(account, 0), time.monotonic()
        while not (await asyncio.wait([work], timeout=OVERDUE_SECONDS))[0]:
            now = time.monotonic()
            right_of_way.ask(
                Asker.REQUEST, organization_id, spent=spent + now - started, until=now + 3 * OVERDUE_SECONDS
            )
            if now - started > LONGEST_WAIT_SECONDS:
                return

    def _must_give_way(self, account: Account) -> bool:
        # What has begun is hard to hold back, so among others, slow requests go one at a time.
        if account in self._slow and account in self._running and len(self._spent) > 1:
            return True
        lighter = self._lighter_than(account)
        if lighter > 0 and right_of_way.lightest_asking(other_than=account.sender) < lighter:
            return True
        return any(self._spent.get(other, 0) < lighter for other in self._running)

    def _charge(self, account: Account, seconds: float) -> None:
        age = time.monotonic() - self._aged_at
        if age > HALF_LIFE_SECONDS / 4:
            left = 0.5 ** (age / HALF_LIFE_SECONDS)
            self._spent = {each: spent * left for each, spent in self._spent.items() if spent > NEGLIGIBLE_SECONDS}
            self._slow &= self._spent.keys()
            self._aged_at += age
            sys.setswitchinterval(SHORT_SWITCH_SECONDS if self._slow else SWITCH_SECONDS)
        self._spent[account] = self._spent.get(account, 0) + seconds
        if seconds > SLOW_SECONDS:
            self._slow.add(account)
        else:
            self._slow.discard(account)
