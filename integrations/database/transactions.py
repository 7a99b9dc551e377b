import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from django.db import OperationalError, transaction

from integrations.database.connections import POSTGRESQL, current_connection, run

_sqlite_writers = threading.Lock()


def lock_deadline() -> float:
    return time.monotonic() + settings.LOCK_TIMEOUT_SECONDS


@contextmanager
def holding(lock: threading.Lock, deadline: float) -> Iterator[None]:
    if not lock.acquire(timeout=max(0, deadline - time.monotonic())):
        raise OperationalError("database is locked")
    try:
        yield
    finally:
        lock.release()


@contextmanager
def write(deadline: float | None = None) -> Iterator[None]:
    """Open a transaction that will write. Its waits for locks are limited, on SQLite by `deadline` if given."""
    connection = current_connection()
    if POSTGRESQL or connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    deadline = deadline or lock_deadline()
    with holding(_sqlite_writers, deadline), ExitStack() as stack:
        # SQLite's own waiting backs off to 100 ms between tries, which starves one process behind a busy one.
        run("PRAGMA busy_timeout = 1")
        try:
            while not connection.in_atomic_block:
                try:
                    stack.enter_context(transaction.atomic())
                except OperationalError as error:
                    if "locked" not in str(error) or time.monotonic() > deadline:
                        raise
        finally:
            run(f"PRAGMA busy_timeout = {settings.LOCK_TIMEOUT_SECONDS * 1000}")
        yield


@contextmanager
def snapshot() -> Iterator[None]:
    """Open a transaction that sees one state of the database throughout, and blocks no writer."""
    connection = current_connection()
    if connection.in_atomic_block:
        yield
        return
    with ExitStack() as stack:
        if POSTGRESQL:
            stack.enter_context(transaction.atomic())
            run(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY;"
                "SET LOCAL idle_in_transaction_session_timeout = 0",
                prepare=False,
            )
        else:
            connection.ensure_connection()
            connection.transaction_mode = "DEFERRED"
            try:
                stack.enter_context(transaction.atomic())
            finally:
                connection.transaction_mode = "IMMEDIATE"
        yield


def let_others_write() -> None:
    """Pause between two chunks of a job, so that other writers can take SQLite's write lock."""
    if not POSTGRESQL and not current_connection().in_atomic_block:
        time.sleep(0.01)
