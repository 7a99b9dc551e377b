"""A throwaway PostgreSQL cluster on loopback, for tests, benchmarks and the fault run."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg

# PostgreSQL refuses to run as root.
UNPRIVILEGED_USER = "nobody"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def find_binaries() -> Path | None:
    """Return the folder of the server's programs, which Debian keeps off the PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = installed[-1] if installed else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


class Cluster:
    def __init__(self, binaries: Path, folder: Path, settings: dict[str, str]) -> None:
        self.port = free_port()
        self._binaries = binaries
        self._folder = folder
        self._password = uuid.uuid4().hex
        (folder / "password").write_text(self._password)
        if os.geteuid() == 0:
            shutil.chown(folder, UNPRIVILEGED_USER)
            shutil.chown(folder / "password", UNPRIVILEGED_USER)
        self._run(
            "initdb", "-U", "ladderkeep", "-A", "md5", "--pwfile=password", "-E", "UTF8", "--locale=C.UTF-8", "-N"
        )
        settings = {"port": str(self.port), "listen_addresses": "127.0.0.1", "unix_socket_directories": "", **settings}
        with (folder / "data" / "postgresql.conf").open("a") as conf:
            conf.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def url(self, database: str = "postgres") -> str:
        return f"postgres://ladderkeep:{self._password}@127.0.0.1:{self.port}/{database}"

    def start(self) -> None:
        self._run("pg_ctl", "start", "--wait", "--timeout=120", "--log=log")

    def stop(self, mode: str = "immediate") -> None:
        """Stop the server. The immediate mode is like a crash: the next start recovers from the log."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def log(self) -> str:
        return (self._folder / "log").read_text()

    def _run(self, program: str, *arguments: str) -> None:
        account: dict[str, Any] = {"user": UNPRIVILEGED_USER, "extra_groups": []} if os.geteuid() == 0 else {}
        command = [str(self._binaries / program), "-D", "data", *arguments]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, **account)
        if done.returncode:
            raise RuntimeError(f"{program} failed: {done.stderr or done.stdout}")


@contextmanager
def cluster(**settings: str) -> Iterator[Cluster]:
    binaries = find_binaries()
    if binaries is None:
        raise SystemExit("PostgreSQL's server programs are not installed. On Debian: apt-get install postgresql")
    with tempfile.TemporaryDirectory(prefix="ladderkeep-postgres-") as folder:
        running = Cluster(binaries, Path(folder), settings)
        running.start()
        try:
            yield running
        finally:
            running.stop()


def new_database(server_url: str, folder: Path | None = None, template: str = "template1") -> str:
    """Create a database as a copy of `template`, with its tables in `folder` if given, and return its URL."""
    name = f"ladderkeep_{uuid.uuid4().hex[:12]}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        if folder:
            if os.geteuid() == 0:
                shutil.chown(folder, UNPRIVILEGED_USER)
            connection.execute(f"CREATE TABLESPACE {name} LOCATION '{folder}'")
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}" + (f" TABLESPACE {name}" if folder else ""))
    return f"{server_url.rpartition('/')[0]}/{name}"
