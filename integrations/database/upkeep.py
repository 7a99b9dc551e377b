"""Tending the database's files and statistics."""

from collections.abc import Iterable
from contextlib import suppress

from django.conf import settings
from django.db import OperationalError
from django.db.models import Model

from integrations.database.connections import POSTGRESQL, current_connection, run


def refresh_statistics(column: str, models: Iterable[type[Model]]) -> None:
    """Tell PostgreSQL's planner of a value that it would otherwise take to match no rows."""
    if POSTGRESQL:
        tables = ", ".join(f"{model._meta.db_table} ({column})" for model in models)
        run(f"ANALYZE (SKIP_LOCKED) {tables}", prepare=False)


def flush_deleted_text() -> None:
    """SQLite's log keeps old copies of pages. A reader can prevent this; the log is overwritten in time."""
    if not POSTGRESQL and not current_connection().in_atomic_block:
        run("PRAGMA busy_timeout = 200")
        with suppress(OperationalError):
            run("PRAGMA wal_checkpoint(TRUNCATE)")
        run(f"PRAGMA busy_timeout = {settings.LOCK_TIMEOUT_SECONDS * 1000}")
