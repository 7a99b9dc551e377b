"""Let filings that wait at the same time share one transaction, and one set of statements.

One thread, the leader, runs every write that is waiting in its queue. If any of them fails, the transaction is rolled
back and each thread runs its own write alone. So no caller gets another's error, or a result that was never committed.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from django.db import OperationalError

from integrations.database.connections import POSTGRESQL, current_connection
from integrations.database.locks import owner_transaction
from integrations.database.transactions import holding, lock_deadline, write

ItemT = TypeVar("ItemT")
T = TypeVar("T")


class _Write(NamedTuple):
    kind: Hashable
    item: Any
    store: Callable[[list[Any]], Sequence[Any]]


class _Queue:
    def __init__(self) -> None:
        self.leader_lock = threading.Lock()
        # A future gets its result only after the commit.
        self.waiting: dict[Future[Any], _Write] = {}


# SQLite has one write lock, and so one queue. On PostgreSQL each kind has its own, so that it waits for no other.
_queues = WeakValueDictionary[Hashable, _Queue]()
_queues_lock = threading.Lock()


def commit_in_a_group(owner_id: int, kind: Hashable, item: ItemT, store: Callable[[list[ItemT]], Sequence[T]]) -> T:
    """Return `store([item])[0]`, as if it had run in a shared `owner_transaction`.

    One call of `store` may get several items of the same kind, which must all be of one owner. It may run on another
    thread, or again after a rollback.
    """
    if current_connection().in_atomic_block:
        with owner_transaction(owner_id, exclusive=False):
            return store([item])[0]
    deadline = lock_deadline()

    def transaction() -> AbstractContextManager[None]:
        return owner_transaction(owner_id, exclusive=False) if POSTGRESQL else write(deadline)

    with _queues_lock:
        queue = _queues.setdefault(kind if POSTGRESQL else None, _Queue())
    future = Future[T]()
    queue.waiting[future] = _Write(kind, item, store)
    try:
        with holding(queue.leader_lock, deadline):
            if future in queue.waiting:
                _lead(queue, transaction())
    finally:
        queue.waiting.pop(future, None)
    if future.done():
        return future.result()
    if time.monotonic() > deadline:
        raise OperationalError("database is locked")
    with transaction():
        return store([item])[0]


def _lead(queue: _Queue, transaction: AbstractContextManager[None]) -> None:
    group: dict[Future[Any], _Write] = {}
    results: dict[Future[Any], Any] = {}
    try:
        with transaction:
            group = queue.waiting.copy()
            by_kind = defaultdict(list)
            for future, waiting in group.items():
                queue.waiting.pop(future, None)
                by_kind[waiting.kind].append(future)
            for futures in by_kind.values():
                stored = group[futures[0]].store([group[future].item for future in futures])
                results.update(zip(futures, stored, strict=True))
    except Exception:
        # With no other write in the group, the error is this thread's own.
        if len(group) <= 1:
            raise
    else:
        for future, result in results.items():
            future.set_result(result)
