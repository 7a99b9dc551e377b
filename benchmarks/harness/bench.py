"""Start and seed instances on either database, and print the benchmarks' results."""

import json
import random
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.harness.instance import OWNER, Client, Instance, Server, memory_mb, wait_for
from benchmarks.harness.load import Request, http_request, player_key, random_match, stamped
from benchmarks.harness.postgres import Cluster, new_database
from benchmarks.harness.receiver import LOOPBACK

# High enough never to refuse, so the limiter is on and does its real work.
RATE_LIMIT = 1_000_000
METRICS_TOKEN = "benchmark"


@dataclass(frozen=True)
class Setting:
    cluster: Cluster
    commit: str
    matches: int
    only: str | None

    @property
    def databases(self) -> dict[str, Cluster | None]:
        both = {"PostgreSQL": self.cluster, "SQLite": None}
        return {self.only: both[self.only]} if self.only else both


@dataclass
class Bench:
    instance: Instance
    server: Server
    token: str

    def client(self) -> Client:
        return Client(self.server.port, self.token)

    def job_worker_pid(self) -> int:
        [pid] = set(self.server.children()) - set(self.server.worker_pids())
        return pid

    @contextmanager
    def watching_job_memory(self) -> Iterator[list[float]]:
        """Yield a growing list of samples of the megabytes that the job worker and its children use together."""
        job_worker = self.job_worker_pid()
        stopping = threading.Event()
        samples = [memory_mb(job_worker)]

        def watch() -> None:
            while not stopping.wait(0.1):
                # A child can end between being listed and being measured.
                with suppress(OSError, KeyError):
                    samples.append(sum(map(memory_mb, [job_worker, *children_of(job_worker)])))

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield samples
        finally:
            stopping.set()

    def seed(self, playlist: str, players: int, matches: int) -> None:
        environment = self.instance.environment
        command = [sys.executable, "-m", "benchmarks.harness.seed", playlist, str(players), str(matches)]
        subprocess.run(command, env=environment, cwd=self.instance.folder, check=True)
        self.instance.run("recompute", *OWNER, "--playlist", playlist)
        self.vacuum()

    def import_history(self, playlist: str, players: int, matches: int, **settings: Any) -> None:
        """Import matches that end at the present. This is slower than `seed`, but works with any version."""
        with self.client() as client:
            client.ok("rating/define", {"playlists": [{"id": playlist, **settings}]})
        dice = random.Random(1)
        start = int(time.time()) - matches
        with (self.instance.folder / "history.jsonl").open("w") as file:
            for number in range(matches):
                line = random_match(dice, playlist, players) | {"matchId": f"seed-{number}", "playedAt": start + number}
                print(json.dumps(line), file=file)
        self.instance.run("import_matches", file.name, *OWNER, "--playlist", playlist, "--add")
        self.vacuum()

    def vacuum(self) -> None:
        """Do now what autovacuum would do within minutes."""
        if self.instance.database_url:
            self.sql("VACUUM ANALYZE")

    def filing(self, playlist: str, players: int, route: str = "rating/submit", **shape: Any) -> tuple[int, Request]:
        dice = random.Random()
        return self.server.port, lambda: http_request(
            self.token, route, stamped(random_match(dice, playlist, players, **shape))
        )

    def filing_in_batches(self, playlist: str, players: int, size: int) -> tuple[int, Request]:
        dice = random.Random()

        def request() -> bytes:
            matches = [random_match(dice, playlist, players) for _ in range(size)]
            return http_request(self.token, "rating/submit-many", stamped({"matches": matches}))

        return self.server.port, request

    def reading(self, playlist: str, players: int, route: str = "rating/players") -> tuple[int, Request]:
        dice = random.Random(1)

        def request() -> bytes:
            keys = "%2C".join(map(player_key, dice.sample(range(players), 100)))
            return http_request(self.token, f"{route}?playlist={playlist}&players={keys}&ts={int(time.time())}")

        return self.server.port, request

    def time_correction(self, route: str, body: dict[str, Any]) -> float:
        """Return the seconds from the request to publishing, by default on the playlist "ours"."""
        with self.client() as client:
            started = time.perf_counter()
            client.finish(client.ok(route, {"playlist": "ours", "reason": "Timing.", **body})["job"], 1800)
            return time.perf_counter() - started

    def sql(self, statement: str) -> list[Any]:
        if self.instance.database_url:
            with psycopg.connect(self.instance.database_url, autocommit=True) as connection:
                cursor = connection.execute(statement)
                return cursor.fetchall() if cursor.description else []
        with (
            closing(sqlite3.connect(self.instance.folder / "data" / "ladderkeep.sqlite3", timeout=30)) as embedded,
            embedded,
        ):
            return embedded.execute(statement).fetchall()

    def stored_bytes(self) -> int:
        if self.instance.database_url:
            return int(self.sql("SELECT pg_database_size(current_database())")[0][0])
        pages, free, size = (self.sql(f"PRAGMA {name}")[0][0] for name in ("page_count", "freelist_count", "page_size"))
        return int((pages - free) * size)

    def settle(self) -> None:
        """Wait until every playlist's first calibration is done, which would otherwise take a core from a timing."""
        fitted = "SELECT count(*) = (SELECT count(*) FROM playlists_playlist) FROM ratings_calibration"
        wait_for(lambda: self.sql(fitted)[0][0], "calibration", seconds=300, pause=0.5)
        self.wait_for_jobs()

    def wait_for_jobs(self) -> None:
        idle = "SELECT count(*) = 0 FROM ratings_job WHERE finished_at IS NULL"
        wait_for(lambda: self.sql(idle)[0][0], "the job worker", seconds=1800, pause=0.2)


@contextmanager
def running_bench(cluster: Cluster | None, *, code: Path | None = None) -> Iterator[Bench]:
    """Serve a new database of `cluster`, or SQLite for None. `code` is a tree to run, without the baselines."""
    with tempfile.TemporaryDirectory(prefix="ladderkeep-bench-") as folder:
        url = new_database(cluster.url()) if cluster else ""
        variables = {"PYTHONPATH": str(code)} if code else {"DJANGO_SETTINGS_MODULE": "benchmarks.baselines.settings"}
        instance = Instance(Path(folder), url, None, LADDERKEEP_METRICS_TOKEN=METRICS_TOKEN, **variables, **LOOPBACK)
        token = instance.token(RATE_LIMIT)
        with instance.serving() as server:
            yield Bench(instance, server, token)


def children_of(pid: int) -> list[int]:
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    with suppress(OSError):
        return [int(child) for task in tasks for child in task.read_text().split()]
    return []


def report(what: str, figure: object) -> None:
    print(f"  {what:58}{figure}", flush=True)


def report_ratio(what: str, ratio: float, must_reach: float | None = None) -> bool:
    if must_reach is None:
        report(what, f"{ratio:.2f}×")
        return True
    report(what, f"{ratio:.2f}×  (must reach {must_reach:g}×{'' if ratio >= must_reach else ': MISSED'})")
    return ratio >= must_reach


def report_ceiling(what: str, ratio: float, at_most: float) -> bool:
    report(what, f"{ratio:.2f}×  (at most {at_most:g}×{'' if ratio <= at_most else ': MISSED'})")
    return ratio <= at_most


def report_limit(what: str, figure: float, limit: float, unit: str) -> bool:
    report(what, f"{figure:,.1f} {unit}  (must stay under {limit:,g}{'' if figure < limit else ': MISSED'})")
    return figure < limit
