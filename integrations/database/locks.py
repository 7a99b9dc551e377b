import fcntl
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import IO

from django.conf import settings
from django.db import OperationalError

from integrations.database.checks import POOLER_ERROR
from integrations.database.connections import POSTGRESQL, current_connection, run
from integrations.database.statements import as_json
from integrations.database.transactions import write
from integrations.refusal import UserError

log = logging.getLogger("ladderkeep.upgrade")

MIGRATION_WAIT_SECONDS = 600
LOG_EVERY_SECONDS = 10


class _LockSpace(IntEnum):
    OWNER = 1
    JOB_QUEUE = 2
    MIGRATION = 3


@contextmanager
def owner_transaction(owner_id: int, *, exclusive: bool) -> Iterator[None]:
    """Open a `write` under an owner's lock. Filings share it, and work that must run between filings is exclusive.

    An advisory lock queues fairly, where FOR SHARE on a row would starve the exclusive taker.
    """
    function = "pg_advisory_xact_lock" if exclusive else "pg_advisory_xact_lock_shared"
    with write():
        if POSTGRESQL:
            [(backend_pid, _)] = run(f"SELECT pg_backend_pid(), {function}({_LockSpace.OWNER}, $1::int)", [owner_id])
            # Every result is written under this lock, so none can be written without our session's settings.
            if backend_pid != current_connection().backend_pid:
                raise OperationalError(POOLER_ERROR)
        yield


def lock_players(player_ids: Iterable[int]) -> None:
    """Lock the players in sorted order, so that overlapping matches cannot deadlock."""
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
    """Let only one server or command at a time check and migrate the database."""
    if POSTGRESQL:
        _wait_for_migration(_try_advisory_lock)
        try:
            yield
        finally:
            run(f"SELECT pg_advisory_unlock({_LockSpace.MIGRATION}, 0)")
    else:
        with (settings.DATA_DIR / "migration.lock").open("w") as lock_file:
            _wait_for_migration(lambda: _try_file_lock(lock_file))
            yield


def _wait_for_migration(try_lock: Callable[[], str | None]) -> None:
    """Wait for the lock. `try_lock` either takes it and returns None, or returns who holds it."""
    started = time.monotonic()
    # Two starts at the same moment need no line in the log.
    next_line = started + 1
    while holder := try_lock():
        if time.monotonic() > started + MIGRATION_WAIT_SECONDS:
            raise UserError(
                f"Gave up after {MIGRATION_WAIT_SECONDS} s, because {holder} still holds the migration lock. "
                "Let its upgrade finish or, if none is running, end that process."
            )
        if time.monotonic() > next_line:
            log.warning(f"Waiting for {holder}, which holds the migration lock")
            next_line += LOG_EVERY_SECONDS
        time.sleep(0.2)


def _try_advisory_lock() -> str | None:
    if run(f"SELECT pg_try_advisory_lock({_LockSpace.MIGRATION}, 0)")[0][0]:
        return None
    holders = run(
        "SELECT pid FROM pg_locks JOIN pg_database ON pg_database.oid = database AND datname = current_database()"
        f" WHERE locktype = 'advisory' AND classid = {_LockSpace.MIGRATION} AND objsubid = 2"
    )
    return f"PostgreSQL's process {holders[0][0]}" if holders else "another server or command"


def _try_file_lock(lock_file: IO[str]) -> str | None:
    try:
        fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return "another Ladderkeep server or command"
    return None
