"""Handling real processes below the level of an HTTP client."""

import signal
import socket
from contextlib import suppress
from pathlib import Path

from benchmarks.harness.instance import API, Instance


def begin_post(server, token, length, start=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    head = f"POST {API}rating/submit HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
    connection.sendall(f"{head}Content-Length: {length}\r\n\r\n".encode() + start)
    return connection


def run_and_signal(instance, name, after, *arguments):
    """Run a command that gets a signal once the function `after` has returned."""
    settings = {"DJANGO_SETTINGS_MODULE": "tests.support.killed_settings", "KILL_AFTER": after, "KILL_WITH": name}
    return Instance(instance.folder, instance.database_url, **settings).run(*arguments, check=False)


def run_and_kill(instance, after, *arguments):
    done = run_and_signal(instance, "SIGKILL", after, *arguments)
    assert done.returncode == -signal.SIGKILL, done.stderr


def has_ended(pid):
    with suppress(OSError):
        return "State:\tZ" in Path(f"/proc/{pid}/status").read_text()
    return True
