"""Sharing a worker's threads, so that nobody's crowd keeps anybody else waiting.

Each sort of request has a door with threads of its own. At a door every sender has a queue, and may have only some of
the threads at once. A sender is a tenant or a signed-in user once an answer has shown which, and until then an address.
"""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass
from ipaddress import ip_network
from typing import Any, TypeVar

from django.conf import settings

from config.serving.fair_share import Account, FairShare
from config.serving.middleware import is_for_machines
from config.serving.threads import Threads
from integrations import database
from integrations.addresses import address_in
from integrations.refusal import Refusal, unavailable
from integrations.tenancy import TENANT

SENDERS_REMEMBERED = 20_000
_LADDER = re.compile(r"/(ladders|record)/[\w-]{1,22}/")
_SESSION = re.compile(rf"\b{settings.SESSION_COOKIE_NAME}=(\w+)")

T = TypeVar("T")


class HungUp(Exception):
    """The caller left while its request was waiting, so the work is not done."""


@dataclass
class _Queue:
    account: Account
    turns: asyncio.Semaphore
    length: int = 0


class Door:
    def __init__(
        self,
        name: str,
        share: FairShare,
        *,
        threads: int,
        each: int,
        longest_queue: int,
        prepare: Callable[[], None] | None = None,
    ) -> None:
        def prepare_thread() -> None:
            database.limit_query_time(settings.QUERY_TIMEOUT_SECONDS)
            if prepare:
                prepare()

        self._threads = Threads(name, threads, prepare_thread)
        self._name = name
        self._share = share
        self._each = each
        self._longest_queue = longest_queue
        self._queues: dict[Hashable, _Queue] = {}

    def check_queue(self, sender: Hashable) -> None:
        if sender in self._queues and self._queues[sender].length >= self._longest_queue:
            raise unavailable("Too many requests like this one are waiting. Try again shortly.")

    async def run(
        self, visit: "Visit", work: Callable[[], T], hanging_up: Callable[[], Awaitable[None]] | None = None
    ) -> T:
        sender = visit.sender
        if sender not in self._queues:
            self._queues[sender] = _Queue(Account(self._name, sender), asyncio.Semaphore(self._each))
        queue = self._queues[sender]
        gone = asyncio.ensure_future(hanging_up()) if hanging_up and queue.turns.locked() else None
        queue.length += 1
        try:
            async with queue.turns:
                if gone and gone.done():
                    raise HungUp
                if visit.sender == sender:
                    return await self._serve(queue, work)
        finally:
            if gone:
                gone.cancel()
            queue.length -= 1
            if not queue.length:
                del self._queues[sender]
        # An answer ahead of it has shown whose it is, and others at its address should not wait for it.
        return await self.run(visit, work, hanging_up)

    async def _serve(self, queue: _Queue, work: Callable[[], T]) -> T:
        # One request at a time is no crowd, however long others have made the last ones take.
        if queue.length > 1:
            await self._share.give_way(queue.account)
            work = self._share.made_to_pause(queue.account, work, unless=self._threads.are_wanted)
        return await self._share.serve(queue.account, self._threads.run(work))


@dataclass
class Visit:
    door: Door
    address: Hashable
    # What the request carries that can identify its tenant: a token, a session or a ladder's address.
    clue: str
    tenants: Mapping[str, Hashable]
    is_anonymous: bool

    @property
    def sender(self) -> Hashable:
        return self.tenants.get(self.clue) or self.address


class Admission:
    def __init__(self) -> None:
        threads, share = settings.WORKER_THREADS, FairShare()
        self.api = Door(
            "api",
            share,
            threads=threads + 1,
            each=threads,
            longest_queue=1024,
            prepare=database.dedicate_thread_to_hot_statements,
        )
        self.admin = Door("admin", share, threads=3, each=2, longest_queue=64)
        self.pages = Door("pages", share, threads=3, each=2, longest_queue=128)
        # Checking a password takes a core for a good part of a second.
        self.sign_in = Door("sign-in", share, threads=1, each=1, longest_queue=64)
        self.refusals = Door("refusals", share, threads=1, each=1, longest_queue=0)
        self._tenants: dict[str, Hashable] = {}
        self._minute = 0
        self._anonymous_requests: Counter[Hashable] = Counter()

    def classify(self, environ: dict[str, Any]) -> Visit:
        path = environ["PATH_INFO"]
        if is_for_machines(path):
            token = "token " + environ.get("HTTP_AUTHORIZATION", "") + environ.get("HTTP_X_TMC_INTEGRATION", "")
            return self._visit(self.api, token, environ, is_anonymous=False)
        if path.startswith(settings.STATIC_URL):
            return Visit(self.pages, ("static", _network(environ)), "", {}, is_anonymous=False)
        found = _SESSION.search(environ.get("HTTP_COOKIE", ""))
        session = f"session {found[1]}" if found else ""
        is_anonymous = session not in self._tenants
        if path == "/admin/login/" and environ["REQUEST_METHOD"] == "POST":
            return self._visit(self.sign_in, "", environ, is_anonymous=True)
        if path.startswith("/admin/"):
            return self._visit(self.admin, session, environ, is_anonymous=is_anonymous)
        ladder = _LADDER.match(path)
        return self._visit(self.pages, ladder[0] if ladder else "", environ, is_anonymous=is_anonymous)

    def admit(self, visit: Visit, environ: dict[str, Any]) -> None:
        if visit.is_anonymous and settings.ANONYMOUS_RATE_LIMIT:
            minute, second = divmod(int(time.time()), 60)
            if minute != self._minute:
                self._minute, self._anonymous_requests = minute, Counter()
            # For each tenant apart, since the visitors of many can share a proxy's address.
            counted = (_network(environ), visit.door, visit.sender)
            self._anonymous_requests[counted] += 1
            if self._anonymous_requests[counted] > settings.ANONYMOUS_RATE_LIMIT:
                message = "Too many requests have come from your address. Try again in a minute."
                raise Refusal(429, "rate_limited", message, retry_after=60 - second)
        visit.door.check_queue(visit.sender)

    def learn(self, visit: Visit, environ: dict[str, Any]) -> None:
        if not visit.clue:
            return
        if TENANT not in environ:
            # A revoked token or an ended session no longer gets its tenant's turns.
            if visit.door is not self.pages:
                self._tenants.pop(visit.clue, None)
            return
        if len(self._tenants) >= SENDERS_REMEMBERED:
            del self._tenants[next(iter(self._tenants))]
        self._tenants[visit.clue] = environ[TENANT]

    def _visit(self, door: Door, clue: str, environ: dict[str, Any], *, is_anonymous: bool) -> Visit:
        return Visit(door, _network(environ), clue, self._tenants, is_anonymous)


def _network(environ: dict[str, Any]) -> str:
    """Whoever has one IPv6 address has all of its /64."""
    address = address_in(environ) or ""
    return str(ip_network((address, 64), strict=False)) if ":" in address else address
