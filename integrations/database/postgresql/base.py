"""Django's PostgreSQL backend, with a limit on how long a new connection waits at a connection pooler."""

import os
import socket
import threading
from typing import Any

import psycopg
from django.conf import settings
from django.db.backends.postgresql import base

NO_FREE_CONNECTION = "No connection became free. If DATABASE_URL leads to a pooler, its pool is too small."


class DatabaseWrapper(base.DatabaseWrapper):
    # The server process that holds the connection's session settings.
    backend_pid: int | None = None

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection, self.backend_pid = self.open_session(conn_params)
        return connection

    def open_session(self, conn_params: dict[str, Any]) -> tuple[psycopg.Connection, int]:
        """Connect, and return the server process too. A full pooler accepts a client and holds back its first query."""
        connection = super().get_new_connection(conn_params)
        connection.autocommit = True
        with socket.socket(fileno=os.dup(connection.fileno())) as same_socket:
            # Only this ends the wait, because no time limit of the server's has begun.
            timer = threading.Timer(settings.LOCK_TIMEOUT_SECONDS, same_socket.shutdown, [socket.SHUT_RDWR])
            timer.start()
            try:
                return connection, backend_pid_of(connection)
            except psycopg.OperationalError as error:
                connection.close()
                if timer.finished.wait(0.1):
                    raise psycopg.OperationalError(NO_FREE_CONNECTION) from error
                raise
            finally:
                timer.cancel()


def backend_pid_of(connection: psycopg.Connection) -> int:
    [(pid,)] = connection.execute("SELECT pg_backend_pid()", prepare=False)
    return int(pid)
