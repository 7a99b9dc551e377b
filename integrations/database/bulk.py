from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import msgspec
from django.db.models import AutoField, Model, QuerySet
from django.db.models.expressions import RawSQL

from integrations.database.connections import POSTGRESQL, copying, current_connection, run
from integrations.database.statements import as_json
from integrations.database.transactions import let_others_write, write

# One transaction of a job writes at most this many rows. On SQLite it blocks every other writer, and takes several
# times as long when a low-priority process runs it on a busy machine.
CHUNK_ROWS = 20_000 if POSTGRESQL else 2_000


# On PostgreSQL, COPY is much cheaper than JSON for each row, but takes one more round trip.
COPY_FROM_ROWS = 200
# Each statement releases Python's interpreter lock and must wait to get it back, so SQLite gets many rows in one.
ROWS_PER_STATEMENT = 50

T = TypeVar("T")


def in_batches(values: Iterable[T], size: int = 2000) -> Iterator[list[T]]:
    """The default size is small enough for one IN clause."""
    stream = iter(values)
    while batch := list(islice(stream, size)):
        yield batch


def ids_of(rows: QuerySet[Any], field: str = "pk") -> Sequence[int]:
    """Read a column of ids in one pass, at eight bytes each."""
    return array("q", rows.values_list(field, flat=True).iterator(20_000))


class RowWriter:
    """Write any number of rows in one statement. Each is a Struct whose fields are the table's columns."""

    def __init__(self, model: type[Model], row_type: type[msgspec.Struct], *, on_conflict: str = "") -> None:
        table = model._meta.db_table
        columns = ", ".join(f'"{name}"' for name in row_type.__struct_fields__)
        if POSTGRESQL:
            source = f"SELECT {columns} FROM json_populate_recordset(NULL::{table}, $1::json)"
        else:
            one_row = f"({', '.join('?' * len(row_type.__struct_fields__))})"
            source = f"VALUES {one_row}"
            many_rows = ", ".join([one_row] * ROWS_PER_STATEMENT)
            self._many_rows_sql = f"INSERT INTO {table} ({columns}) VALUES {many_rows} {on_conflict}"
        self.sql = f"INSERT INTO {table} ({columns}) {source} {on_conflict}"
        self._copy = None if on_conflict else f"COPY {table} ({columns}) FROM STDIN (FORMAT BINARY)"
        self._fields: list[Any] = [model._meta.get_field(name) for name in row_type.__struct_fields__]

    def __call__(self, rows: Sequence[msgspec.Struct]) -> None:
        if not rows:
            return
        if not POSTGRESQL:
            values = map(msgspec.structs.astuple, rows)
            for _ in range(len(rows) // ROWS_PER_STATEMENT):
                run(self._many_rows_sql, list(chain.from_iterable(islice(values, ROWS_PER_STATEMENT))))
            run(self.sql, list(values), many=True)
        elif self._copy is None or len(rows) < COPY_FROM_ROWS:
            run(self.sql, [as_json(rows)])
        else:
            connection = current_connection()
            with copying(self._copy) as copy:
                copy.set_types([field.db_type(connection).partition("(")[0] for field in self._fields])
                for row in map(msgspec.structs.astuple, rows):
                    copy.write_row(row)


class JointWriter:
    """Write rows to each of several tables. On PostgreSQL, a few rows take only one round trip."""

    def __init__(self, *writers: RowWriter) -> None:
        self._writers = writers
        *others, last = (writer.sql.replace("$1", f"${number}") for number, writer in enumerate(writers, 1))
        self._sql = f"WITH {', '.join(f'part{number} AS ({sql})' for number, sql in enumerate(others))} {last}"

    def __call__(self, *rows: Sequence[msgspec.Struct]) -> None:
        if POSTGRESQL and max(map(len, rows)) < COPY_FROM_ROWS:
            run(self._sql, list(map(as_json, rows)))
        else:
            for writer, table_rows in zip(self._writers, rows, strict=True):
                writer(table_rows)


def load_rows(table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Insert rows as fast as the database can. The values must already be in the form that it stores."""
    names = ", ".join(f'"{name}"' for name in columns)
    if POSTGRESQL:
        with copying(f"COPY {table} ({names}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        return
    with current_connection().cursor() as cursor:
        # The rows go in batches, because Django keeps a copy of everything that it is given.
        for batch in in_batches(rows):
            cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(columns))})", batch)


def delete_in_chunks(rows: QuerySet[Any]) -> None:
    """Delete rows without cascading, each chunk in a transaction of its own."""
    if isinstance(rows.model._meta.pk, AutoField):
        _delete_by_id(rows)
    else:
        _delete_by_address(rows)


def _delete_by_id(rows: QuerySet[Any]) -> None:
    """Search for the rows once, before any lock is taken, since no index may lead to them."""
    if POSTGRESQL:
        condition = "id = ANY(ARRAY(SELECT json_array_elements_text(%s::json)::bigint))"
    else:
        condition = "id IN (SELECT value FROM json_each(%s))"
    for ids in in_batches(ids_of(rows.order_by()), CHUNK_ROWS):
        _delete_chunk(rows.model, condition, [as_json(ids)])


def _delete_by_address(rows: QuerySet[Any]) -> None:
    """Delete from a table that has no id. Each chunk is searched for afresh, by the start of the table's key."""
    # On PostgreSQL each chunk steps over the dead index entries of those before it, so fewer and larger is cheaper.
    size = 5 * CHUNK_ROWS if POSTGRESQL else CHUNK_ROWS
    address = "ctid" if POSTGRESQL else "rowid"
    addresses = rows.order_by().values_list(RawSQL(f"{rows.model._meta.db_table}.{address}", []))
    chosen, params = addresses[:size].query.sql_with_params()
    condition = f"ctid = ANY(ARRAY({chosen}))" if POSTGRESQL else f"rowid IN ({chosen})"
    while _delete_chunk(rows.model, condition, params) == size:
        pass


def _delete_chunk(model: type[Model], condition: str, params: Sequence[Any]) -> int:
    with write(), current_connection().cursor() as cursor:
        cursor.execute(f"DELETE FROM {model._meta.db_table} WHERE {condition}", params)
        deleted: int = cursor.rowcount
    if deleted > CHUNK_ROWS // 10:
        let_others_write()
    return deleted
