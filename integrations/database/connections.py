import math
import select
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from django.conf import settings
from django.db import connections

POSTGRESQL = "postgresql" in str(settings.DATABASES["default"]["ENGINE"])

# Stop a query plan that was made for a tiny table from scanning all of it once it has grown.
# The parameter says whether they last only until the end of the transaction.
_PREFER_INDEXES = (
    "SELECT set_config('enable_seqscan', 'off', %(local)s), set_config('enable_memoize', 'off', %(local)s)"
)


class _ThreadState(threading.local):
    connection: Any = None
    cursor: Any = None
    always_prefers_indexes = False
    # How long one query may run, and when the running one must end.
    query_seconds: float | None = None
    query_deadline = math.inf


_this_thread = _ThreadState()


def always_prefer_indexes() -> None:
    """Give this thread's whole session the settings that `run(by_index=True)` would otherwise send each time.

    That makes filing and reading about a sixth faster on PostgreSQL. Call it before the thread's first query.
    """
    _this_thread.always_prefers_indexes = True


def limit_query_time(seconds: float) -> None:
    """Make each of this thread's queries fail after so long. Call it before the thread's first query."""
    _this_thread.query_seconds = seconds
    if not POSTGRESQL:
        current_connection().execute_wrappers.append(_execute_with_a_deadline)


@contextmanager
def no_query_time_limit() -> Iterator[None]:
    """Lift this thread's limit for work that must read a whole ledger. Use it within a transaction."""
    limit = _this_thread.query_seconds
    _this_thread.query_seconds = None
    try:
        if POSTGRESQL:
            run("SET LOCAL statement_timeout = 0", prepare=False)
        yield
    finally:
        _this_thread.query_seconds = limit


def _set_deadline() -> None:
    """Start a query's time limit. SQLite has none of its own, so a progress handler watches this deadline."""
    _this_thread.query_deadline = time.monotonic() + (_this_thread.query_seconds or math.inf)


def _execute_with_a_deadline(execute: Callable[..., Any], *arguments: Any) -> Any:
    _set_deadline()
    return execute(*arguments)


def current_connection() -> Any:
    """Cached for each thread, because `django.db.connection` costs as much as a statement."""
    if _this_thread.connection is None:
        _this_thread.connection = connections["default"]
    return _this_thread.connection


def configure(connection: Any, **signal: Any) -> None:
    if connection.vendor == "sqlite":
        if _this_thread.query_seconds:
            connection.connection.set_progress_handler(
                lambda: time.monotonic() > _this_thread.query_deadline, 1_000_000
            )
    else:
        connection.connection.execute(
            # Override any defaults of the server, the database or the role.
            "SET default_transaction_isolation = 'read committed'; SET default_transaction_deferrable = off;"
            "SET extra_float_digits = 3; SET DateStyle = ISO; SET standard_conforming_strings = on;"
            f"SET statement_timeout = '{_this_thread.query_seconds or 0}s'; SET transform_null_equals = off;"
            "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'transaction_timeout';"
            # A response promises that the match is durable, and every value but 'off' ensures that.
            "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';"
            f"SET lock_timeout = '{settings.LOCK_TIMEOUT_SECONDS}s';"
            # A frozen server must not hold an owner's lock for ever.
            "SET idle_in_transaction_session_timeout = '30s';"
            # Only hand-written statements are prepared, and planning one costs more than running it.
            "SET plan_cache_mode = force_generic_plan; SET jit = off;"
        )
        if _this_thread.always_prefers_indexes:
            connection.connection.execute(_PREFER_INDEXES, {"local": False})


def drop_dead_connection(**signal: Any) -> None:
    """Close this thread's connection if it has died, so that the next query opens a new one.

    This takes no round trip: an idle connection has something to read only if PostgreSQL has hung up.
    """
    connection = current_connection()
    if connection.errors_occurred and not connection.in_atomic_block:
        connection.close_if_unusable_or_obsolete()
    if POSTGRESQL and connection.connection and not connection.in_atomic_block:
        poller = select.poll()
        if not connection.connection.closed:
            poller.register(connection.connection.fileno(), select.POLLIN)
        if connection.connection.closed or poller.poll(0):
            connection.close()


def run(
    sql: str, params: Sequence[Any] = (), *, many: bool = False, prepare: bool = True, by_index: bool = False
) -> list[Any]:
    """Run SQL on the driver's cursor, bypassing Django's wrapper, and return its rows.

    On SQLite, `many` runs it for each item of `params`. On PostgreSQL, `prepare` keeps its query plan and fetches in
    binary, and `by_index` discourages sequential scans.
    """
    connection = current_connection()
    if connection.connection is None:
        connection.ensure_connection()
    with connection.wrap_database_errors:
        cursor = _this_thread.cursor
        if cursor is None or cursor.connection is not connection.connection:
            cursor = _this_thread.cursor = _raw_cursor(connection.connection)
        if not POSTGRESQL:
            _set_deadline()
            rows: list[Any] = (cursor.executemany if many else cursor.execute)(sql, params).fetchall()
            return rows
        if by_index and not _this_thread.always_prefers_indexes:
            with connection.connection.pipeline():
                connection.connection.execute(_PREFER_INDEXES, {"local": True}, prepare=True)
                cursor.execute(sql, params or None, prepare=True, binary=True)
        else:
            cursor.execute(sql, params or None, prepare=prepare, binary=prepare)
        return cursor.fetchall() if cursor.rownumber is not None else []


@contextmanager
def copying(sql: str) -> Iterator[psycopg.Copy]:
    """Start a PostgreSQL COPY on the driver's cursor, bypassing Django's wrapper."""
    connection = current_connection()
    connection.ensure_connection()
    with connection.wrap_database_errors, connection.connection.cursor() as cursor, cursor.copy(sql) as copy:
        yield copy


def _raw_cursor(raw: Any) -> Any:
    if POSTGRESQL:
        return psycopg.RawCursor(raw)
    raw.create_function("clock_microseconds", 0, lambda: time.time_ns() // 1000)
    return sqlite3.Cursor(raw)
