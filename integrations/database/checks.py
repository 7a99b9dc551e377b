"""Refuse, at start-up, a database or a connection pooler that Ladderkeep cannot work with."""

import sqlite3
from collections.abc import Callable
from contextlib import ExitStack

import psycopg
from django.db import NotSupportedError

from integrations.database.connections import POSTGRESQL, current_connection, run
from integrations.database.postgresql.base import backend_pid_of
from integrations.refusal import UserError

POOLER_ERROR = (
    "DATABASE_URL leads to a connection pooler in transaction mode, which loses the session that Ladderkeep needs, "
    "so use the database's direct address or a pooler in session mode."
)
# The first version that has RETURNING.
MIN_SQLITE = (3, 35)


def check_server(*, will_migrate: Callable[[], bool]) -> None:
    """Raise a `UserError` if the database would let the server start and then fail."""
    if not POSTGRESQL:
        if sqlite3.sqlite_version_info < MIN_SQLITE:
            raise UserError(f"Ladderkeep needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}.")
        return
    try:
        [(encoding, user, schema, may_create)] = run(
            "SELECT current_setting('server_encoding'), current_user::text, coalesce(current_schema(), 'public')::text,"
            " has_schema_privilege(current_schema(), 'CREATE')"
        )
    except NotSupportedError as error:
        raise UserError(str(error)) from error
    if encoding != "UTF8":
        raise UserError(f"Ladderkeep needs a database with ENCODING 'UTF8', and this one has {encoding}.")
    if not may_create and will_migrate():
        raise UserError(
            f'The database user cannot create tables, so run: GRANT USAGE, CREATE ON SCHEMA "{schema}" TO "{user}";'
        )


def check_pooler(connections_needed: int = 2) -> None:
    """Check that each connection gets a server session of its own, for its settings, statements and locks."""
    if not POSTGRESQL:
        return
    with ExitStack() as opened, current_connection().wrap_database_errors:
        first, first_pid = _open(opened)
        # A pooler makes up the process id that it gives at the handshake.
        if first.info.backend_pid == first_pid:
            return
        if backend_pid_of(first) != first_pid:
            raise UserError(POOLER_ERROR)
        pids = {first_pid}
        while len(pids) < connections_needed:
            try:
                _, pid = _open(opened)
            except psycopg.OperationalError:
                raise UserError(
                    f"DATABASE_URL leads to a connection pooler that gave only {len(pids)} of the {connections_needed} "
                    "connections that are needed, so raise its pool size or use the database's direct address."
                ) from None
            if pid in pids or backend_pid_of(first) != first_pid:
                raise UserError(POOLER_ERROR)
            pids.add(pid)


def _open(opened: ExitStack) -> tuple[psycopg.Connection, int]:
    backend = current_connection()
    connection, pid = backend.open_session(backend.get_connection_params())
    opened.callback(connection.close)
    return connection, pid
