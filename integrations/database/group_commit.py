"""On SQLite, short writes that would only wait for each other share one transaction, and so one flush to the disk.

Whichever thread's turn it is runs the actions of all who wait. Should anything fail, nothing is kept, and each runs its
own alone: so nobody gets another's error, or an answer that rests on what was rolled back.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from integrations.database.connections import POSTGRESQL, current_connection
from integrations.database.locks import owner_transaction
from integrations.database.transactions import holding, lock_deadline, write

T = TypeVar("T")


@dataclass(eq=False)
class _Errand(Generic[T]):
    action: Callable[[], T]
    # Its answer, once that has committed.
    committed: list[T] = field(default_factory=list)


_waiting: dict[_Errand[Any], None] = {}
_turn = threading.Lock()


def commit_in_a_group(owner_id: int, action: Callable[[], T]) -> T:
    """Run `action` as if in a shared `owner_transaction`. It may run on another thread, or twice with one rollback."""
    if POSTGRESQL or current_connection().in_atomic_block:
        with owner_transaction(owner_id, exclusive=False):
            return action()
    errand, deadline = _Errand(action), lock_deadline()
    _waiting[errand] = None
    try:
        with holding(_turn, deadline):
            if errand in _waiting:
                _commit_all_waiting(deadline)
    finally:
        _waiting.pop(errand, None)
    if errand.committed:
        return errand.committed[0]
    with write(deadline):
        return action()


def _commit_all_waiting(deadline: float) -> None:
    group = []
    try:
        with write(deadline):
            group = list(_waiting)
            for errand in group:
                _waiting.pop(errand, None)
            answers = [errand.action() for errand in group]
    except Exception:
        if len(group) <= 1:
            raise
    else:
        for errand, answer in zip(group, answers, strict=True):
            errand.committed.append(answer)
