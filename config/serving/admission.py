"""Share a worker's threads between tenants, so that one tenant's traffic cannot take them all.

Each kind of request has a pool of threads. In a pool, each sender has a queue and may use only some of the threads at
once. A sender is an IP address at first, and an organization or a signed-in user once a response has shown which.
Anonymous senders also have a rate limit.
"""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from ipaddress import ip_network
from typing import Any, TypeVar

from django.conf import settings

from config.serving.middleware import is_api_or_monitoring
from integrations import database
from integrations.addresses import address_in
from integrations.refusal import Refusal, unavailable
from integrations.tenancy import TENANT

MAX_TENANT_HINTS = 20_000
_LADDER = re.compile(r"/(ladders|record)/[\w-]{1,22}/")
_SESSION = re.compile(rf"\b{settings.SESSION_COOKIE_NAME}=(\w+)")

T = TypeVar("T")


class ClientDisconnected(Exception):
    """The client left while its request was in the queue, so the request was not run."""


@dataclass
class _Queue:
    slots: asyncio.Semaphore
    length: int = 0


class Pool:
    """A fixed number of threads for one kind of request, with a queue for each sender."""

    def __init__(
        self, name: str, *, threads: int, threads_per_sender: int, max_queue_length: int, prefer_indexes: bool = False
    ) -> None:
        def prepare_thread() -> None:
            database.limit_query_time(settings.QUERY_TIMEOUT_SECONDS)
            if prefer_indexes:
                database.always_prefer_indexes()

        self._executor = ThreadPoolExecutor(threads, name, initializer=prepare_thread)
        self._threads_per_sender = threads_per_sender
        self._max_queue_length = max_queue_length
        self._queues: dict[Hashable, _Queue] = {}

    def check_queue(self, sender: Hashable) -> None:
        if sender in self._queues and self._queues[sender].length >= self._max_queue_length:
            raise unavailable("Too many requests like this one are waiting. Try again shortly.")

    async def run(
        self, request: "QueuedRequest", work: Callable[[], T], disconnect: Callable[[], Awaitable[None]] | None = None
    ) -> T:
        """Wait in the sender's queue, and then run `work` on a thread, unless `disconnect` has completed by then."""
        sender = request.sender
        if sender not in self._queues:
            self._queues[sender] = _Queue(asyncio.Semaphore(self._threads_per_sender))
        queue = self._queues[sender]
        disconnected = asyncio.ensure_future(disconnect()) if disconnect and queue.slots.locked() else None
        queue.length += 1
        try:
            async with queue.slots:
                if disconnected and disconnected.done():
                    raise ClientDisconnected
                # While the request waited, an earlier response may have identified its tenant.
                if request.sender == sender:
                    return await asyncio.get_running_loop().run_in_executor(self._executor, work)
        finally:
            if disconnected:
                disconnected.cancel()
            queue.length -= 1
            if not queue.length:
                del self._queues[sender]
        # The request moves from its address's queue to its tenant's.
        return await self.run(request, work, disconnect)


@dataclass
class QueuedRequest:
    pool: Pool
    address: Hashable
    # The part of the request that can identify its tenant: a token, a session or a ladder's path.
    tenant_hint: str
    tenants_by_hint: Mapping[str, Hashable]
    is_anonymous: bool

    @property
    def sender(self) -> Hashable:
        return self.tenants_by_hint.get(self.tenant_hint) or self.address


class Admission:
    def __init__(self) -> None:
        threads = settings.WORKER_THREADS
        self.api = Pool(
            "api", threads=threads + 1, threads_per_sender=threads, max_queue_length=1024, prefer_indexes=True
        )
        self.admin = Pool("admin", threads=3, threads_per_sender=2, max_queue_length=64)
        self.pages = Pool("pages", threads=3, threads_per_sender=2, max_queue_length=128)
        # Checking a password takes a core for a good part of a second.
        self.sign_in = Pool("sign-in", threads=1, threads_per_sender=1, max_queue_length=64)
        self.refusals = Pool("refusals", threads=1, threads_per_sender=1, max_queue_length=0)
        self._tenants_by_hint: dict[str, Hashable] = {}
        self._minute = 0
        self._anonymous_requests: Counter[Hashable] = Counter()

    def classify(self, environ: dict[str, Any]) -> QueuedRequest:
        path = environ["PATH_INFO"]
        address = _network(environ)
        tenants = self._tenants_by_hint
        if is_api_or_monitoring(path):
            token = "token " + environ.get("HTTP_AUTHORIZATION", "") + environ.get("HTTP_X_TMC_INTEGRATION", "")
            return QueuedRequest(self.api, address, token, tenants, is_anonymous=False)
        if path.startswith(settings.STATIC_URL):
            return QueuedRequest(self.pages, ("static", address), "", tenants, is_anonymous=False)
        if path == "/admin/login/" and environ["REQUEST_METHOD"] == "POST":
            return QueuedRequest(self.sign_in, address, "", tenants, is_anonymous=True)
        cookie = _SESSION.search(environ.get("HTTP_COOKIE", ""))
        session = f"session {cookie[1]}" if cookie else ""
        is_anonymous = session not in tenants
        if path.startswith("/admin/"):
            return QueuedRequest(self.admin, address, session, tenants, is_anonymous)
        ladder = _LADDER.match(path)
        return QueuedRequest(self.pages, address, ladder[0] if ladder else "", tenants, is_anonymous)

    def admit(self, request: QueuedRequest) -> None:
        """Raise a 429 if an anonymous client is over its rate limit, or a 503 if the sender's queue is full."""
        if request.is_anonymous and settings.ANONYMOUS_RATE_LIMIT:
            minute, second = divmod(int(time.time()), 60)
            if minute != self._minute:
                self._minute = minute
                self._anonymous_requests = Counter()
            # Each tenant has its own count, because the visitors of many tenants can share a proxy's address.
            key = (request.address, request.pool, request.sender)
            self._anonymous_requests[key] += 1
            if self._anonymous_requests[key] > settings.ANONYMOUS_RATE_LIMIT:
                message = "Too many requests have come from your address. Try again in a minute."
                raise Refusal(429, "rate_limited", message, retry_after=60 - second)
        request.pool.check_queue(request.sender)

    def remember_tenant(self, request: QueuedRequest, environ: dict[str, Any]) -> None:
        """Record the tenant that Django found, so that later requests with the same hint join its queue."""
        if not request.tenant_hint:
            return
        if TENANT not in environ:
            # A revoked token or an ended session leaves its tenant's queue. A ladder's missing page proves nothing.
            if request.pool is not self.pages:
                self._tenants_by_hint.pop(request.tenant_hint, None)
            return
        if len(self._tenants_by_hint) >= MAX_TENANT_HINTS:
            oldest = next(iter(self._tenants_by_hint))
            del self._tenants_by_hint[oldest]
        self._tenants_by_hint[request.tenant_hint] = environ[TENANT]


def _network(environ: dict[str, Any]) -> str:
    """The client's address. For IPv6, the /64 network, because one client controls all of it."""
    address = address_in(environ) or ""
    return str(ip_network((address, 64), strict=False)) if ":" in address else address
