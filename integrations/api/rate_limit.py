"""A credential and its organization each have a budget of requests for each clock minute, which all workers share.

Each worker reserves a hundredth of a budget at a time, so the limit is never exceeded, and is undershot by at most one
percent a worker. A reservation also records the credential's last contact, or adds up the organization's requests.
"""

import threading
import time
from contextlib import suppress
from typing import Any

from django.db import IntegrityError, OperationalError
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from integrations import database
from integrations.api import sql
from integrations.api.authentication import Caller, caller_of
from integrations.refusal import Refusal
from integrations.times import DAY_SECONDS, SECOND


class _Budget:
    """One worker's part of a budget."""

    def __init__(self, pk: int) -> None:
        self.pk = pk
        self._lock = threading.Lock()
        self._minute = -1
        self._limit = 0
        self._reserved = 0
        self._left = 0.0
        self._is_exhausted = False

    def reserve(self, now: int, wanted: int) -> int:
        """Reserve some requests in the database, and return how many all workers have reserved in this minute."""
        raise NotImplementedError

    def admit(self, limit: int) -> bool:
        with self._lock:
            now = int(time.time())
            if (self._minute, self._limit) != (now // 60, limit):
                self._minute = now // 60
                self._limit = limit
                self._left = 0
                self._reserved = 0
                self._is_exhausted = False
            self.count()
            if not self._left and not self._is_exhausted:
                self._refill(now, limit)
            if not self._is_exhausted:
                self._left -= 1
            return not self._is_exhausted

    def count(self) -> None:
        pass

    def _refill(self, now: int, limit: int) -> None:
        wanted = max(1, limit // 100)
        try:
            with database.write():
                self._reserved = self.reserve(now, wanted)
        except OperationalError:
            # Reads must go on while the database takes no writes. Each worker then keeps to the limit by itself.
            database.drop_dead_connection()
            self._reserved += wanted
        reserved_before = self._reserved - wanted
        self._left = max(0, min(wanted, limit - reserved_before)) if limit else float("inf")
        self._is_exhausted = not self._left


class _CredentialBudget(_Budget):
    def reserve(self, now: int, wanted: int) -> int:
        return int(sql.RESERVE_REQUESTS(self.pk, now // 60, wanted, now * SECOND)[0][0])


class _OrganizationBudget(_Budget):
    unrecorded = 0

    def count(self) -> None:
        self.unrecorded += 1

    def reserve(self, now: int, wanted: int) -> int:
        [(reserved,)] = sql.RESERVE_FOR_ORGANIZATION(self.pk, now // 60, wanted, now // DAY_SECONDS, self.unrecorded)
        self.unrecorded = 0
        return int(reserved)


_budgets: dict[tuple[type[_Budget], int], _Budget] = {}


def _budget(kind: type[_Budget], pk: int) -> _Budget:
    return _budgets.get((kind, pk)) or _budgets.setdefault((kind, pk), kind(pk))


def count_request(caller: Caller) -> None:
    """Take one request from both of the caller's budgets, or raise a 429."""
    if not _budget(_CredentialBudget, caller.credential_id).admit(caller.rate_limit):
        raise _over_the_limit(f"This credential is limited to {caller.rate_limit} requests a minute.")
    if not _budget(_OrganizationBudget, caller.organization_id).admit(caller.organization_limit):
        raise _over_the_limit(f"The host limits this organization to {caller.organization_limit} requests a minute.")


def record_usage() -> None:
    """Write the requests that this worker has counted since its last reservations. Call it when the worker stops."""
    with suppress(OperationalError):
        for budget in list(_budgets.values()):
            if isinstance(budget, _OrganizationBudget) and budget.unrecorded:
                # The organization may have been deleted since.
                with suppress(IntegrityError), database.write():
                    budget.reserve(int(time.time()), wanted=0)


def _over_the_limit(message: str) -> Refusal:
    return Refusal(429, "rate_limited", message, retry_after=60 - int(time.time()) % 60)


class CredentialThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if caller := caller_of(request):
            count_request(caller)
        return True
