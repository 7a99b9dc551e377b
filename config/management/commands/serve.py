import os
import resource
import socket
import tempfile
import threading
import time
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import InterfaceError, OperationalError, connection

from config.operations.first_run import welcome
from config.serving.server import (
    CONNECTIONS_PER_WORKER,
    job_worker,
    log,
    most_database_connections,
    secrets_held,
    serve_http,
)
from integrations import database
from integrations.commands import InstalledCommand
from integrations.database import disk_alarm
from integrations.player_keys import check_secret

SHARED_MEMORY = "/dev/shm"
DATABASE_WAIT_SECONDS = 30


class Command(InstalledCommand):
    help = "Bring the database up to date, then run the web server and the job worker."
    may_install = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="port to listen on (default: %(default)s)")
        parser.add_argument("--workers", type=int, default=2, help="server processes (default: %(default)s)")

    def prepare(self, options: dict[str, Any]) -> None:
        """Prepare the database, waiting for it if necessary. After a reboot it often starts later than we do."""
        deadline = time.monotonic() + DATABASE_WAIT_SECONDS
        while True:
            try:
                database.check_pooler(most_database_connections(options["workers"]))
                return super().prepare(options)
            except (OperationalError, InterfaceError) as error:
                if time.monotonic() > deadline:
                    raise
                log.warning("Waiting for the database", extra={"fields": {"cause": str(error).partition("\n")[0]}})
                connection.close()
                time.sleep(2)

    def run(self, *, host: str, port: int, workers: int, **options: Any) -> None:
        check_secret()
        disk_alarm.arm()
        address = _free_address(host, port)
        shown_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        if ":" in shown_host:
            shown_host = f"[{shown_host}]"
        own_url = f"http://{shown_host}:{port}"
        url = settings.PUBLIC_URL or own_url
        # Without HTTPS, a password that is typed on another computer crosses the network as it is.
        admin_url = f"{url if url.startswith('https:') else own_url}/admin/"
        greeting = welcome(url, admin_url) or f"Ladderkeep is at {url}/, and its admin at {admin_url}"
        threading.Thread(target=self._greet_when_listening, args=[greeting, address, port]).start()
        connection.close()

        allowed_hosts = os.environ.get("LADDERKEEP_ALLOWED_HOSTS", "")
        os.environ["LADDERKEEP_ALLOWED_HOSTS"] = f"{allowed_hosts},{shown_host}"
        _allow_open_files(4 * CONNECTIONS_PER_WORKER)
        # The workers map these files, and on a full disk that would kill them.
        in_memory = SHARED_MEMORY if os.access(SHARED_MEMORY, os.W_OK) else None
        with tempfile.TemporaryDirectory(prefix="ladderkeep-", dir=in_memory) as shared:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared
            with secrets_held(), job_worker():
                serve_http(address, port, workers)

    def _greet_when_listening(self, greeting: str, address: str, port: int) -> None:
        """Print the greeting once its curl lines will work, or after 10 s regardless, as it may hold a password."""
        for _ in range(200):
            with suppress(OSError), socket.create_connection((address, port), timeout=1):
                break
            time.sleep(0.05)
        self.stdout.write(greeting)
        self.stdout.flush()


def _free_address(host: str, port: int) -> str:
    """Return the address if its port is free. granian uses SO_REUSEPORT, so it would silently share the port."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return str(probe.getsockname()[0])
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}") from error


def _allow_open_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    ceiling = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, ceiling), hard))
