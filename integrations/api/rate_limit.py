"""A budget per credential and clock minute, shared by all workers of all servers.

Each worker reserves a hundredth of the budget at a time, so the limit is never exceeded, and is undershot by
at most one percent a worker. The reservation also records the credential's last contact.
"""

import threading
import time
from dataclasses import dataclass, field
from typing import Any

from django.db import OperationalError
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from integrations import database
from integrations.api import sql
from integrations.api.authentication import Caller, caller_of


@dataclass
class _Share:
    lock: threading.Lock = field(default_factory=threading.Lock)
    minute: int = -1
    limit: int = 0
    left: float = 0
    reserved: int = 0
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
            share.reserved = 0
        if not share.left and not share.exhausted:
            wanted = max(1, limit // 100)
            try:
                with database.write():
                    [(share.reserved,)] = sql.RESERVE_REQUESTS(caller.credential_id, share.minute, wanted, now)
            except OperationalError:
                # Reads must go on while the database takes no writes. Each worker then keeps to the limit by itself.
                database.drop_dead_connection()
                share.reserved += wanted
            share.left = max(0, min(wanted, limit - (share.reserved - wanted))) if limit else float("inf")
            share.exhausted = not share.left
        if not share.exhausted:
            share.left -= 1
        return not share.exhausted
