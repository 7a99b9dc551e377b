"""Run the processes of `serve` (granian's workers and the job worker), and replace any that die."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess
from typing import Any

import django
from django.conf import settings
from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings

from integrations.installation.secret_files import read_secret, stored_secret

log = logging.getLogger("ladderkeep.server")

CONNECTIONS_PER_WORKER = 4096
HEADER_SECONDS = 20
HEADER_BYTES = 32 * 1024
SHUTDOWN_SECONDS = 15
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
STOPPED = (0, *(-number for number in STOP_SIGNALS))


def most_database_connections(workers: int) -> int:
    """One connection for each request thread, job, heartbeat and timer."""
    return workers * (settings.WORKER_THREADS + 9) + 22


def serve_http(host: str, port: int, workers: int) -> None:
    """Run until SIGTERM or SIGINT, then finish the requests in flight."""
    # A forked worker would share the parent's database connection.
    multiprocessing.set_start_method("spawn", force=True)
    while True:
        server = Granian(
            "config.serving.server:load_gateway",
            factory=True,
            address=host,
            port=port,
            workers=workers,
            interface=Interfaces.RSGI,
            http=HTTPModes.http1,
            websockets=False,
            backpressure=CONNECTIONS_PER_WORKER,
            http1_settings=HTTP1Settings(header_read_timeout=HEADER_SECONDS * 1000, max_buffer_size=HEADER_BYTES),
            respawn_failed_workers=True,
            workers_kill_timeout=SHUTDOWN_SECONDS,
            log_dictconfig={**settings.LOGGING, "loggers": {"_granian": {}, "granian.access": {}}},
        )
        with suppress(SystemExit):
            server.serve()
        if server.interrupt_signal:
            return
        # granian gives up when a worker dies twice within seconds. A rating service should not.
        log.error("Workers keep dying; starting them afresh")


def load_gateway() -> Any:
    # uvloop loses a signal that comes before its loop runs, so these wait until the gateway lets them in.
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    _stop_with_parent()
    wsgi_application = import_string("config.wsgi.application")
    gateway = import_string("config.serving.gateway.Gateway")(wsgi_application)
    import_string(f"{settings.ROOT_URLCONF}.urlpatterns")
    # Keep the garbage collector from scanning all of Django on every full pass.
    gc.freeze()
    return gateway


@contextmanager
def secrets_held() -> Iterator[None]:
    """Pass the secrets that the server started with to every child, and restore their files if they vanish."""
    secrets = {"secret_key": settings.SECRET_KEY, "player_key_secret": settings.PLAYER_KEY_SECRET}
    files = {settings.DATA_DIR / name: secret for name, secret in secrets.items()}
    files = {path: secret for path, secret in files.items() if read_secret(path) == secret}
    os.environ |= {f"LADDERKEEP_{name.upper()}": secret for name, secret in secrets.items()}
    stopping = threading.Event()

    def keep() -> None:
        while not stopping.wait(1):
            for path, secret in files.items():
                with suppress(OSError):
                    if not path.exists():
                        stored_secret(path, secret)
                        log.warning(f"{path.name} had vanished from the data folder, and was put back")

    threading.Thread(target=keep, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


@contextmanager
def job_worker() -> Iterator[None]:
    """Keep a job worker running in a process of its own, and replace it if it dies."""
    stopping = threading.Event()

    def start() -> BaseProcess:
        process = multiprocessing.get_context("spawn").Process(target=_work, name="jobs")
        process.start()
        return process

    def supervise() -> None:
        process = start()
        while not stopping.wait(1):
            if process.is_alive():
                continue
            # A SIGTERM to the whole group reaches it first, while the requests in flight are still being finished.
            if process.exitcode in STOPPED and stopping.wait(SHUTDOWN_SECONDS + 1):
                break
            log.error("The job worker died; starting another")
            process = start()
        process.terminate()
        process.join(SHUTDOWN_SECONDS)
        process.kill()

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _work() -> None:
    stopping = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stopping.set())
    _stop_with_parent()
    django.setup()
    gc.freeze()
    import_string("ratings.worker.process.work_until")(stopping)


def _stop_with_parent() -> None:
    """Stop this process when its parent dies, so that a killed `serve` leaves no orphans holding its port."""
    parent = multiprocessing.parent_process()

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(SHUTDOWN_SECONDS)
        os._exit(1)

    if parent:
        threading.Thread(target=watch, args=[parent], daemon=True).start()
