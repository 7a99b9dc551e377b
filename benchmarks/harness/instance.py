"""A real Ladderkeep in a folder of its own, driven from outside: by its command line and over HTTP."""

import http.client
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.harness.postgres import free_port

PROJECT = Path(__file__).resolve().parents[2]
API = "/api/integration/v1/"
OWNER = ("--org", "harness", "--app", "game")
SCOPES = ("RATING_READ", "RATING_WRITE", "RATING_MODERATE", "PLAYER_KEYS")

T = TypeVar("T")


def wait_for(condition: Callable[[], T], what: str, seconds: float = 90, pause: float = 0.05) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(pause)
    return result


class Instance:
    def __init__(
        self, folder: Path, database_url: str = "", program: list[str] | None = None, **variables: str
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.database_url = database_url
        self.program = program or [sys.executable, "-m", "config.cli"]
        ours = ("LADDERKEEP_", "DJANGO_", "PROMETHEUS_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.environment |= {"LADDERKEEP_DATA_DIR": str(folder / "data"), "DATABASE_URL": database_url}
        self.environment |= {"PYTHONPATH": "" if program else str(PROJECT), **variables}

    def run(self, *arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)
        if check and done.returncode:
            raise RuntimeError(f"{arguments[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def token(self, rate_limit: int = 0, owner: tuple[str, ...] = OWNER) -> str:
        scopes = [f"--scope={scope}" for scope in SCOPES]
        return self.run("issue_credential", *owner, *scopes, "--rate-limit", rate_limit).stdout.strip()

    @contextmanager
    def serving(self, workers: int = 2) -> Iterator["Server"]:
        server = Server(self, workers)
        try:
            server.start()
            server.wait_until_ready()
            yield server
        finally:
            server.kill()


class Server:
    def __init__(self, instance: Instance, workers: int = 2) -> None:
        self.instance = instance
        self.workers = workers
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.output = instance.folder / f"serve-{self.port}.out"
        self.log = instance.folder / f"serve-{self.port}.log"
        self._log_read = 0

    def start(self) -> None:
        command = [*self.instance.program, "serve", "--port", str(self.port), "--workers", str(self.workers)]
        with self.output.open("a") as output, self.log.open("a") as log:
            self.process = subprocess.Popen(
                command,
                env=self.instance.environment,
                cwd=self.instance.folder,
                stdout=output,
                stderr=log,
                start_new_session=True,
            )

    def wait_until_ready(self) -> None:
        def ready() -> bool:
            if self.process.poll() is not None:
                raise RuntimeError(f"The server exited:\n{self.log.read_text()[-3000:]}")
            return len(self.worker_pids()) == self.workers and self.is_healthy() and bool(self.output.read_text())

        wait_for(ready, "the server")

    def new_log_lines(self) -> str:
        """Return what the server has logged since the last call."""
        with self.log.open("rb") as log:
            log.seek(self._log_read)
            text = log.read()
        self._log_read += len(text)
        return text.decode(errors="replace")

    def is_healthy(self) -> bool:
        with suppress(OSError, http.client.HTTPException), Client(self.port) as client:
            return client.send("GET", "/healthz")[0] == 200
        return False

    def children(self) -> list[int]:
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        with suppress(OSError):
            pids = [int(pid) for task in tasks for pid in task.read_text().split()]
            return [pid for pid in pids if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]
        return []

    def worker_pids(self) -> list[int]:
        """Return the children that listen on the port. The other child is the job worker."""
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        listening = {f"socket:[{row[9]}]" for row in rows if row[1].endswith(f":{self.port:04X}") and row[3] == "0A"}
        return [pid for pid in self.children() if listening & _open_files(pid)]

    def signal_all(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self) -> None:
        self.signal_all(signal.SIGKILL)
        self.process.wait()


def _open_files(pid: int) -> set[str]:
    targets = set()
    with suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                targets.add(str(descriptor.readlink()))
    return targets


def memory_mb(pid: int, measure: str = "VmRSS") -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status[measure].split()[0]) * 1024 / 1e6


class Client:
    """A client calls the API over one keep-alive connection."""

    def __init__(self, port: int, token: str = "", timeout: float = 15) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.connection.close()

    def send(self, method: str, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        try:
            self.connection.request(method, path, body, self.headers)
            response = self.connection.getresponse()
            return response.status, response.read()
        except (OSError, http.client.HTTPException):
            self.connection.close()
            raise

    def call(self, route: str, body: dict[str, Any] | None = None) -> tuple[int, Any]:
        status, answer = self.send("POST" if body else "GET", API + route, json.dumps(body).encode() if body else None)
        return status, json.loads(answer)

    def ok(self, route: str, body: dict[str, Any] | None = None) -> Any:
        status, answer = self.call(route, body)
        if status not in (200, 202):
            raise RuntimeError(f"{route} answered {status}: {answer}")
        return answer

    def finish(self, job: int | str, seconds: float = 90) -> None:
        def is_done() -> bool:
            status = self.ok(f"jobs/{job}")
            if status["state"] == "failed":
                raise RuntimeError(f"Job {job} failed: {status['error']}")
            return bool(status["state"] == "done")

        # Ask often at first, to time a small job, and then seldom, so as not to slow a large one.
        with suppress(TimeoutError):
            wait_for(is_done, f"job {job}", seconds=2, pause=0.02)
            return
        wait_for(is_done, f"job {job}", seconds, pause=0.1)
