from collections.abc import Iterable, Mapping
from typing import Any

from django.db import connection
from django.db.models import AutoField

from integrations.database.connections import POSTGRESQL

_SEQUENCE = "pg_get_serial_sequence(%s, 'id')"


def last_ids(tables: Iterable[Any]) -> dict[str, int]:
    """The highest id that each table has ever given out, even to a row that has since been deleted."""
    names = [model._meta.db_table for model in tables if isinstance(model._meta.pk, AutoField)]
    return {name: _last_id(name) for name in names}


def _last_id(table: str) -> int:
    sql = (
        f"SELECT pg_sequence_last_value({_SEQUENCE})"
        if POSTGRESQL
        else "SELECT seq FROM sqlite_sequence WHERE name = %s"
    )
    with connection.cursor() as cursor:
        cursor.execute(sql, [table])
        (last,) = cursor.fetchone() or (None,)
    return int(last or 0)


def skip_ids(used: Mapping[str, int]) -> None:
    """Make sure that each table's next id is higher than this one. Call it in a write transaction."""
    with connection.cursor() as cursor:
        for table, last in used.items():
            if last <= _last_id(table):
                continue
            if POSTGRESQL:
                # The lock keeps inserts out, or one could take a higher id just before the counter is set back.
                cursor.execute(f"LOCK TABLE {connection.ops.quote_name(table)} IN SHARE MODE")
                cursor.execute(f"SELECT setval({_SEQUENCE}, %s)", [table, max(last, _last_id(table))])
            else:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
