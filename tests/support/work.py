"""Measuring how much work the database does, in units that do not depend on the machine's speed."""

from django.db import connection


def database_work(action):
    """Return the rows that PostgreSQL read while `action` ran, or the hundreds of steps that SQLite took."""
    if connection.vendor == "postgresql":
        before = _rows_read()
        action()
        return _rows_read() - before
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 100)
    try:
        action()
    finally:
        connection.connection.set_progress_handler(None, 0)
    return len(steps)


def _rows_read():
    """The counters are those of the open transaction, which is the test's."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) FROM pg_stat_xact_user_tables")
        return int(cursor.fetchone()[0])
