import shutil
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.db import OperationalError
from django.db.models import Model

from integrations.database.connections import POSTGRESQL, current_connection, run
from integrations.database.transactions import write

# Bulk work leaves this much space for filing, and for deleting its own rows again. On a small disk it is an eighth,
# but never less than one chunk of that work may take.
RESERVE_BYTES = 128 * 1024 * 1024
LEAST_RESERVE_BYTES = 16 * 1024 * 1024
LARGE_TABLE_ROWS = 1000


def check_disk_space() -> None:
    """Raise if SQLite's disk is nearly full, as it then cannot even delete. We cannot see PostgreSQL's disk."""
    if POSTGRESQL:
        return
    disk = shutil.disk_usage(Path(current_connection().settings_dict["NAME"]).parent)
    [(reusable,)] = run("SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size")
    reserve = min(RESERVE_BYTES, max(LEAST_RESERVE_BYTES, disk.total // 8))
    # The log cannot use the database's free pages.
    if disk.free + min(reusable, reserve // 2) < reserve:
        raise OperationalError("database or disk is full")


def is_out_of_space(error: BaseException) -> bool:
    return getattr(error.__cause__, "sqlstate", None) == "53100" or str(error) == "database or disk is full"


def return_space(models: Iterable[type[Model]]) -> None:
    """Make the space of deleted rows reusable. PostgreSQL needs a vacuum for that, and SQLite needs nothing."""
    if POSTGRESQL and not current_connection().in_atomic_block:
        run(f"VACUUM (SKIP_LOCKED) {', '.join(model._meta.db_table for model in models)}", prepare=False)


def flush_log() -> bool:
    """Empty SQLite's log, whose old pages can hold deleted text. Return False if a reader still needs them."""
    if POSTGRESQL or current_connection().in_atomic_block:
        return True
    # The wait is short, because every writer waits with us.
    run("PRAGMA busy_timeout = 50")
    try:
        return not run("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
    except OperationalError:
        return False
    finally:
        run(f"PRAGMA busy_timeout = {settings.LOCK_TIMEOUT_SECONDS * 1000}")


def gather_statistics() -> None:
    """Tell the query planner about the large tables as they are now. Small ones are left out, since they soon grow."""
    if POSTGRESQL:
        # Autovacuum does the same, but it can lag behind or be turned off.
        changed = run(
            "SELECT relid::regclass::text FROM pg_stat_user_tables WHERE schemaname = current_schema()"
            f" AND n_mod_since_analyze >= {LARGE_TABLE_ROWS} + n_live_tup / 10"
        )
        for (table,) in changed:
            run(f"ANALYZE (SKIP_LOCKED) {table}", prepare=False)
        return
    tables = current_connection().introspection.table_names()
    large = [table for table in tables if run(f"SELECT 1 FROM {table} LIMIT 1 OFFSET {LARGE_TABLE_ROWS}")]
    if not large:
        return
    # A sample of each index takes milliseconds, however large the table is.
    run(f"PRAGMA analysis_limit = {LARGE_TABLE_ROWS}")
    with write():
        # Other connections read the statistics again only after a change to the schema.
        run("DROP TABLE IF EXISTS sqlite_stat1")
        for table in large:
            run(f"ANALYZE {table}")
