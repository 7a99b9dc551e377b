"""Transactions, locks and hand-written SQL: all that differs between SQLite and PostgreSQL."""

import fcntl
import re
import select
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from enum import IntEnum
from typing import Any

import msgspec
import psycopg
from django.conf import settings
from django.db import OperationalError, connections, transaction
from django.db.models import CharField, Model

POSTGRESQL = "postgresql" in str(settings.DATABASES["default"]["ENGINE"])

# How many rows one transaction of background work may write. On SQLite it holds up every other writer.
CHUNK_ROWS = 20_000 if POSTGRESQL else 5_000

_encode = msgspec.json.Encoder().encode
_sqlite_writers = threading.Lock()
_threads = threading.local()


class _LockSpace(IntEnum):
    GATE = 1
    JOB_QUEUE = 2
    MIGRATION = 3


def _connection() -> Any:
    """This thread's Django connection. Going through `django.db.connection` costs as much as a statement."""
    try:
        return _threads.connection
    except AttributeError:
        _threads.connection = connections["default"]
        return _threads.connection


def configure(connection: Any, **signal: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.executescript(
            # secure_delete, so that an erased name does not linger in a free page.
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            "PRAGMA journal_size_limit = 67108864; PRAGMA wal_autocheckpoint = 4000; PRAGMA cache_size = -8000;"
        )
    else:
        connection.connection.execute(
            f"SET lock_timeout = '{settings.LOCK_TIMEOUT_SECONDS}s';"
            # A frozen server must not hold a gate for ever.
            "SET idle_in_transaction_session_timeout = '30s';"
            # Our queries are keyed look-ups. A plan prepared while a table was tiny would keep scanning it
            # whole as it grew.
            "SET plan_cache_mode = force_generic_plan; SET jit = off; SET enable_memoize = off;"
            "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;"
        )


def drop_dead_connection(**signal: Any) -> None:
    """An idle connection has nothing to read unless PostgreSQL hung up. Asking costs no round trip."""
    connection = _connection()
    if connection.errors_occurred and not connection.in_atomic_block:
        connection.close_if_unusable_or_obsolete()
    if POSTGRESQL and connection.connection and not connection.in_atomic_block:
        socket = select.poll()
        if not connection.connection.closed:
            socket.register(connection.connection.fileno(), select.POLLIN)
        if connection.connection.closed or socket.poll(0):
            connection.close()


@contextmanager
def write() -> Iterator[None]:
    """A transaction that will write. Its waits for locks are bounded."""
    connection = _connection()
    if POSTGRESQL or connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    deadline = time.monotonic() + settings.LOCK_TIMEOUT_SECONDS
    if not _sqlite_writers.acquire(timeout=settings.LOCK_TIMEOUT_SECONDS):
        raise OperationalError("database is locked")
    with ExitStack() as stack:
        stack.callback(_sqlite_writers.release)
        # SQLite's own waiting backs off to 100 ms between tries, which starves one process behind a busy one.
        _run("PRAGMA busy_timeout = 1")
        try:
            while not connection.in_atomic_block:
                try:
                    stack.enter_context(transaction.atomic())
                except OperationalError as error:
                    if "locked" not in str(error) or time.monotonic() > deadline:
                        raise
        finally:
            _run(f"PRAGMA busy_timeout = {settings.LOCK_TIMEOUT_SECONDS * 1000}")
        yield


@contextmanager
def snapshot() -> Iterator[None]:
    """A transaction that sees one state of the database throughout, and holds up no writer."""
    connection = _connection()
    if connection.in_atomic_block:
        yield
        return
    with ExitStack() as stack:
        if POSTGRESQL:
            stack.enter_context(transaction.atomic())
            _run(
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
    """Call between chunks of background work."""
    if not POSTGRESQL and not _connection().in_atomic_block:
        time.sleep(0.01)


def take_gate(owner_id: int, *, exclusive: bool) -> None:
    """Filings share their owner's gate. Whatever must fall between two filings takes it exclusively.

    An advisory lock queues fairly, where FOR SHARE on a row would starve the exclusive taker.
    """
    function = "pg_advisory_xact_lock" if exclusive else "pg_advisory_xact_lock_shared"
    _lock(f"SELECT {function}({_LockSpace.GATE}, $1::int)", owner_id)


def lock_players(player_ids: Iterable[int]) -> None:
    """In sorted order, so that overlapping matches cannot deadlock."""
    _lock(
        "SELECT count(pg_advisory_xact_lock(id::bigint)) FROM json_array_elements_text($1::json) AS id",
        as_json(sorted(player_ids)),
    )


def lock_job_queue() -> None:
    _lock(f"SELECT pg_advisory_xact_lock({_LockSpace.JOB_QUEUE}, 0)")


def _lock(sql: str, *params: object) -> None:
    if not _connection().in_atomic_block:
        raise RuntimeError("A lock lasts until its transaction ends, so it needs one.")
    # On SQLite the transaction already holds the only write lock there is.
    if POSTGRESQL:
        _run(sql, params)


@contextmanager
def migration_lock() -> Iterator[None]:
    """Servers that start together take turns, however long a migration runs."""
    if POSTGRESQL:
        while not _run(f"SELECT pg_try_advisory_lock({_LockSpace.MIGRATION}, 0)")[0][0]:
            time.sleep(0.2)
        try:
            yield
        finally:
            _run(f"SELECT pg_advisory_unlock({_LockSpace.MIGRATION}, 0)")
    else:
        with (settings.DATA_DIR / "migration.lock").open("w") as lock_file:
            fcntl.flock(lock_file, fcntl.LOCK_EX)
            yield


class IdentifierField(CharField):
    """Compared byte by byte, as SQLite does anyway. A language's rules make each step through an index slower."""

    def db_parameters(self, connection: Any) -> Any:
        return {**super().db_parameters(connection), "collation": "C" if connection.vendor == "postgresql" else None}


def as_json(values: object) -> str:
    return _encode(values).decode()


# Our spelling, then PostgreSQL's, then SQLite's.
_DIALECT = [
    (
        r"LOOK UP (\w+) (\w+) BY (.+)",
        r"CROSS JOIN LATERAL (SELECT * FROM \1 \2 WHERE \3 LIMIT 1) \2",
        r"CROSS JOIN \1 \2 ON \3",
    ),
    (
        r"LOOK FOR (\w+) (\w+) BY (.+)",
        r"LEFT JOIN LATERAL (SELECT * FROM \1 \2 WHERE \3 LIMIT 1) \2 ON true",
        r"LEFT JOIN \1 \2 ON \3",
    ),
    (r"items\((\$\d+)\)", r"json_array_elements_text(\1::json)", r"json_each(\1)"),
    (r"pairs\((\$\d+)\)", r"json_each_text(\1::json)", r"json_each(\1)"),
    (r"clock\(\)", "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint", "clock()"),
    (r"greatest\(", "greatest(", "max("),
    (r"\$", "$", "?"),
]


class Statement:
    """SQL for both databases, prepared once per connection. Parameters are `$1`, `$2` and so on.

    So that one statement serves any number of values, they travel `as_json`: a list to the table `items($n)`, and
    an object to the table `pairs($n)`. Those have the columns `value` and, for pairs, `key`.

    `LOOK UP table alias BY condition`, on a line of its own, is a join that probes an index once for each row.
    `LOOK FOR` is the same as an outer join. Left to choose, PostgreSQL scans all of an owner's rows instead
    whenever its statistics lag. `clock()` is the database's running time in microseconds.
    """

    def __init__(self, sql: str) -> None:
        for ours, postgresql, sqlite in _DIALECT:
            sql = re.sub(ours, postgresql if POSTGRESQL else sqlite, sql)
        self.sql = sql

    def __call__(self, *params: object) -> list[Any]:
        return _run(self.sql, params)


_CLOCK = Statement("SELECT clock()")


def clock() -> int:
    """Microseconds since 1970 by the one clock that all servers share."""
    return int(_CLOCK()[0][0])


class RowWriter:
    """Writes any number of rows in one statement. Each is a Struct whose fields are the table's columns."""

    def __init__(self, model: type[Model], row_type: type[msgspec.Struct], *, on_conflict: str = "") -> None:
        table = model._meta.db_table
        columns = ", ".join(f'"{name}"' for name in row_type.__struct_fields__)
        if POSTGRESQL:
            source = f"SELECT {columns} FROM json_populate_recordset(NULL::{table}, $1::json)"
        else:
            source = f"VALUES ({', '.join('?' * len(row_type.__struct_fields__))})"
        self.sql = f"INSERT INTO {table} ({columns}) {source} {on_conflict}"

    def __call__(self, rows: Sequence[msgspec.Struct]) -> None:
        if not rows:
            return
        if POSTGRESQL:
            _run(self.sql, [as_json(rows)])
        else:
            _run(self.sql, list(map(msgspec.structs.astuple, rows)), many=True)


def load_rows(table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Insert values that are already as the database takes them, as fast as it can."""
    names = ", ".join(f'"{name}"' for name in columns)
    with _connection().cursor() as cursor:
        if POSTGRESQL:
            with _connection().wrap_database_errors, cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(columns))})", rows)


def delete_chunk(model: type[Model], condition: str, *params: object) -> bool:
    """Delete some of the rows that meet an SQL condition, and say whether there were any."""
    table = model._meta.db_table
    if POSTGRESQL:
        # Each chunk steps over the dead index entries of those before it, so fewer and larger is cheaper.
        chosen = f"ctid = ANY(ARRAY(SELECT ctid FROM {table} WHERE {condition} LIMIT {5 * CHUNK_ROWS}))"
    else:
        chosen = f"rowid IN (SELECT rowid FROM {table} WHERE {condition} LIMIT {CHUNK_ROWS})"
    with write():
        _run(Statement(f"DELETE FROM {table} WHERE {chosen}").sql, params)
        deleted = bool(_threads.cursor.rowcount)
    let_others_write()
    return deleted


def refresh_statistics(column: str, models: Iterable[type[Model]]) -> None:
    """Tell PostgreSQL's planner of a value that it would otherwise take to match no rows."""
    if POSTGRESQL:
        tables = ", ".join(f"{model._meta.db_table} ({column})" for model in models)
        _run(f"ANALYZE (SKIP_LOCKED) {tables}", prepare=False)


def flush_deleted_text() -> None:
    """SQLite's log keeps old copies of pages. A reader can prevent this; the log is overwritten in time."""
    if not POSTGRESQL and not _connection().in_atomic_block:
        _run("PRAGMA busy_timeout = 200")
        with suppress(OperationalError):
            _run("PRAGMA wal_checkpoint(TRUNCATE)")
        _run(f"PRAGMA busy_timeout = {settings.LOCK_TIMEOUT_SECONDS * 1000}")


def _run(sql: str, params: Sequence[Any] = (), *, many: bool = False, prepare: bool = True) -> list[Any]:
    connection = _connection()
    if connection.connection is None:
        connection.ensure_connection()
    with connection.wrap_database_errors:
        cursor = getattr(_threads, "cursor", None)
        if cursor is None or cursor.connection is not connection.connection:
            cursor = _threads.cursor = _raw_cursor(connection.connection)
        if POSTGRESQL:
            cursor.execute(sql, params or None, prepare=prepare, binary=prepare)
            return cursor.fetchall() if cursor.rownumber is not None else []
        rows: list[Any] = (cursor.executemany if many else cursor.execute)(sql, params).fetchall()
        return rows


def _raw_cursor(raw: Any) -> Any:
    if POSTGRESQL:
        return psycopg.RawCursor(raw)
    raw.create_function("clock", 0, lambda: time.time_ns() // 1000)
    return sqlite3.Cursor(raw)
