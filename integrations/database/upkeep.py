"""Tending the database's files."""

from contextlib import suppress

from django.conf import settings
from django.db import OperationalError

from integrations.database.connections import POSTGRESQL, current_connection, run


def flush_deleted_text() -> None:
    """SQLite's log keeps old copies of pages. A reader can prevent this; the log is overwritten in time."""
    if not POSTGRESQL and not current_connection().in_atomic_block:
        run("PRAGMA busy_timeout = 200")
        with suppress(OperationalError):
            run("PRAGMA wal_checkpoint(TRUNCATE)")
        run(f"PRAGMA busy_timeout = {settings.LOCK_TIMEOUT_SECONDS * 1000}")
