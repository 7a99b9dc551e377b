"""Refuses, at start-up, a connection pooler that Ladderkeep cannot work through.

Each connection carries settings, prepared statements and sometimes a lock, so it needs a server session of its own.
These checks use connections of their own and change nothing, so they leave nothing behind in the pool.
"""

from contextlib import ExitStack

import psycopg

from integrations.database.connections import POSTGRESQL, SHARED_SESSIONS, current_connection
from integrations.database.postgresql.base import backend_pid_of
from integrations.refusal import UserError


def check_pooler(connections_needed: int = 2) -> None:
    if not POSTGRESQL:
        return
    with ExitStack() as opened, current_connection().wrap_database_errors:
        first, first_pid = _open(opened)
        # A pooler makes up the process id that it gives at the handshake.
        if first.info.backend_pid == first_pid:
            return
        if backend_pid_of(first) != first_pid:
            raise UserError(SHARED_SESSIONS)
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
                raise UserError(SHARED_SESSIONS)
            pids.add(pid)


def _open(opened: ExitStack) -> tuple[psycopg.Connection, int]:
    backend = current_connection()
    connection, pid = backend.open_session(backend.get_connection_params())
    opened.callback(connection.close)
    return connection, pid
