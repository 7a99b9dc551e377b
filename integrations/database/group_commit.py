"""Let filings that wait for SQLite's write lock share one transaction, which makes filing about a third faster.

One thread, the leader, runs every write that is waiting. If any of them fails, the transaction is rolled back and
each thread runs its own write alone. So no caller gets another's error, or a result that was never committed.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from integrations.database.connections import POSTGRESQL, current_connection
from integrations.database.locks import owner_transaction
from integrations.database.transactions import holding, lock_deadline, write

T = TypeVar("T")

# The action of each waiting write, by its future. A future gets its result only after the commit.
_pending_writes: dict[Future[Any], Callable[[], Any]] = {}
_leader_lock = threading.Lock()


def commit_in_a_group(owner_id: int, action: Callable[[], T]) -> T:
    """Run `action` as if in a shared `owner_transaction`. It may run on another thread, or again after a rollback."""
    if POSTGRESQL or current_connection().in_atomic_block:
        with owner_transaction(owner_id, exclusive=False):
            return action()
    future = Future[T]()
    deadline = lock_deadline()
    _pending_writes[future] = action
    try:
        with holding(_leader_lock, deadline):
            if future in _pending_writes:
                _commit_pending_writes(deadline)
    finally:
        _pending_writes.pop(future, None)
    if future.done():
        return future.result()
    with write(deadline):
        return action()


def _commit_pending_writes(deadline: float) -> None:
    group = {}
    try:
        with write(deadline):
            group = _pending_writes.copy()
            for future in group:
                _pending_writes.pop(future, None)
            results = {future: action() for future, action in group.items()}
    except Exception:
        # With no other write in the group, the error is this thread's own.
        if len(group) <= 1:
            raise
    else:
        for future, result in results.items():
            future.set_result(result)
