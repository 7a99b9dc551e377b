"""A budget per credential and clock minute, shared by all workers of all servers.

Each worker leases a hundredth of the budget at a time, so the limit is never exceeded, and is undershot by
at most one percent a worker. The lease also records the credential's last contact.
"""

import threading
import time
from dataclasses import dataclass, field
from typing import Any

from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from integrations import database
from integrations.api.authentication import Caller, caller_of

# Only a later minute starts afresh: a server whose clock lags must not reset what the others have spent.
_LEASE = database.Statement("""
    INSERT INTO integrations_usage AS usage (credential_id, minute, leased, seen_at) VALUES ($1, $2, $3, $4)
    ON CONFLICT (credential_id) DO UPDATE SET
        leased = excluded.leased + CASE WHEN usage.minute IN (excluded.minute, excluded.minute + 1)
                                        THEN usage.leased ELSE 0 END,
        minute = CASE WHEN usage.minute = excluded.minute + 1 THEN usage.minute ELSE excluded.minute END,
        seen_at = excluded.seen_at
    RETURNING leased
""")


@dataclass
class _Share:
    lock: threading.Lock = field(default_factory=threading.Lock)
    minute: int = -1
    limit: int = 0
    left: float = 0
    exhausted: bool = False


_shares: dict[int, _Share] = {}


class CredentialThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        caller = caller_of(request)
        return caller is None or _admit(caller)

    def wait(self) -> float:
        return 60 - int(time.time()) % 60


def _admit(caller: Caller) -> bool:
    share = _shares.get(caller.credential_id) or _shares.setdefault(caller.credential_id, _Share())
    limit = caller.rate_limit
    with share.lock:
        now = int(time.time())
        if (share.minute, share.limit) != (now // 60, limit):
            share.minute, share.limit, share.left, share.exhausted = now // 60, limit, 0, False
        if not share.left and not share.exhausted:
            wanted = max(1, limit // 100)
            with database.write():
                [(leased,)] = _LEASE(caller.credential_id, share.minute, wanted, now)
            share.left = max(0, min(wanted, limit - (leased - wanted))) if limit else float("inf")
            share.exhausted = not share.left
        if not share.exhausted:
            share.left -= 1
        return not share.exhausted
