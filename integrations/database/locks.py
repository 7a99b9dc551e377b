"""Who waits for whom."""

import fcntl
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum

from django.conf import settings

from integrations.database.connections import POSTGRESQL, current_connection, run, wait_for_lock
from integrations.database.statements import as_json
from integrations.database.transactions import write


class _LockSpace(IntEnum):
    OWNER = 1
    JOB_QUEUE = 2
    MIGRATION = 3


@contextmanager
def owner_transaction(owner_id: int, *, exclusive: bool) -> Iterator[None]:
    """A `write` under an owner's lock. Filings share it, and whatever must fall between two filings takes it alone.

    An advisory lock queues fairly, where FOR SHARE on a row would starve the exclusive taker.
    """
    function = "pg_advisory_xact_lock" if exclusive else "pg_advisory_xact_lock_shared"
    with write():
        if POSTGRESQL:
            wait_for_lock(f"SELECT {function}({_LockSpace.OWNER}, {owner_id:d})")
        yield


def lock_players(player_ids: Iterable[int]) -> None:
    """In sorted order, so that overlapping matches cannot deadlock."""
    _lock(
        "SELECT count(pg_advisory_xact_lock(id::bigint)) FROM json_array_elements_text($1::json) AS id",
        as_json(sorted(player_ids)),
    )


def lock_job_queue() -> None:
    _lock(f"SELECT pg_advisory_xact_lock({_LockSpace.JOB_QUEUE}, 0)")


def _lock(sql: str, *params: object) -> None:
    if not current_connection().in_atomic_block:
        raise RuntimeError("A lock lasts until its transaction ends, so it needs one.")
    # On SQLite the transaction already holds the only write lock there is.
    if POSTGRESQL:
        run(sql, params)


@contextmanager
def migration_lock() -> Iterator[None]:
    """Servers that start together take turns, however long a migration runs."""
    if POSTGRESQL:
        while not run(f"SELECT pg_try_advisory_lock({_LockSpace.MIGRATION}, 0)")[0][0]:
            time.sleep(0.2)
        try:
            yield
        finally:
            run(f"SELECT pg_advisory_unlock({_LockSpace.MIGRATION}, 0)")
    else:
        with (settings.DATA_DIR / "migration.lock").open("w") as lock_file:
            fcntl.flock(lock_file, fcntl.LOCK_EX)
            yield
