"""Writing and deleting many rows at a time."""

from collections.abc import Iterable, Sequence

import msgspec
from django.db.models import Model

from integrations.database.connections import POSTGRESQL, _threads, current_connection, run
from integrations.database.statements import Statement, as_json
from integrations.database.transactions import let_others_write, write

# How many rows one transaction of background work may write. On SQLite it holds up every other writer.
CHUNK_ROWS = 20_000 if POSTGRESQL else 5_000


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
            run(self.sql, [as_json(rows)])
        else:
            run(self.sql, list(map(msgspec.structs.astuple, rows)), many=True)


def load_rows(table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Insert values that are already as the database takes them, as fast as it can."""
    names = ", ".join(f'"{name}"' for name in columns)
    with current_connection().cursor() as cursor:
        if POSTGRESQL:
            with current_connection().wrap_database_errors, cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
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
        run(Statement(f"DELETE FROM {table} WHERE {chosen}").sql, params)
        deleted = bool(_threads.cursor.rowcount)
    let_others_write()
    return deleted
