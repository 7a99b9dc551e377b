"""Each credential has a budget of requests for each clock minute, which all workers of all servers share.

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
class _Reservation:
    lock: threading.Lock = field(default_factory=threading.Lock)
    minute: int = -1
    limit: int = 0
    left: float = 0
    reserved: int = 0
    exhausted: bool = False


_reservations: dict[int, _Reservation] = {}


class CredentialThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        caller = caller_of(request)
        return caller is None or _admit(caller)

    def wait(self) -> float:
        return 60 - int(time.time()) % 60


def _admit(caller: Caller) -> bool:
    reservation = _reservations.setdefault(caller.credential_id, _Reservation())
    limit = caller.rate_limit
    with reservation.lock:
        now = int(time.time())
        minute = now // 60
        if (reservation.minute, reservation.limit) != (minute, limit):
            reservation.minute, reservation.limit = minute, limit
            reservation.left, reservation.reserved, reservation.exhausted = 0, 0, False
        if not reservation.left and not reservation.exhausted:
            wanted = max(1, limit // 100)
            try:
                with database.write():
                    [(reservation.reserved,)] = sql.RESERVE_REQUESTS(caller.credential_id, minute, wanted, now)
            except OperationalError:
                # Reads must go on while the database takes no writes. Each worker then keeps to the limit by itself.
                database.drop_dead_connection()
                reservation.reserved += wanted
            reserved_before = reservation.reserved - wanted
            reservation.left = max(0, min(wanted, limit - reserved_before)) if limit else float("inf")
            reservation.exhausted = not reservation.left
        if not reservation.exhausted:
            reservation.left -= 1
        return not reservation.exhausted
