"""What the benchmarks share: instances on either database, seeded and serving."""

import random
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.harness.instance import OWNER, Client, Instance, Server, wait_for
from benchmarks.harness.load import Request, http_request, random_match, stamped
from benchmarks.harness.postgres import Cluster, new_database

# High enough never to refuse, so that the limiter is on and does its real work.
RATE_LIMIT = 1_000_000


@dataclass
class Bench:
    instance: Instance
    server: Server
    token: str

    def client(self) -> Client:
        return Client(self.server.port, self.token)

    def seed(self, playlist: str, players: int, matches: int) -> None:
        environment = self.instance.environment
        command = [sys.executable, "-m", "benchmarks.harness.seed", playlist, str(players), str(matches)]
        subprocess.run(command, env=environment, cwd=self.instance.folder, check=True)
        self.instance.run("recompute", *OWNER, "--playlist", playlist)
        if self.instance.database_url:
            # What autovacuum would do within minutes.
            self.sql("VACUUM ANALYZE")

    def filing(self, playlist: str, players: int, route: str = "rating/submit", **shape: int) -> tuple[int, Request]:
        dice = random.Random()
        return self.server.port, lambda: http_request(
            self.token, route, stamped(random_match(dice, playlist, players, **shape))
        )

    def sql(self, statement: str) -> list[Any]:
        if self.instance.database_url:
            with psycopg.connect(self.instance.database_url, autocommit=True) as connection:
                cursor = connection.execute(statement)
                return cursor.fetchall() if cursor.description else []
        with closing(sqlite3.connect(self.instance.folder / "data" / "ladderkeep.sqlite3", timeout=30)) as embedded:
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
        wait_for(lambda: self.sql(idle)[0][0], "the job worker", seconds=1800, pause=0.5)


@contextmanager
def running_bench(cluster: Cluster | None) -> Iterator[Bench]:
    """On a new database of `cluster`, or on SQLite for None."""
    with tempfile.TemporaryDirectory(prefix="ladderkeep-bench-") as folder:
        url = new_database(cluster.url()) if cluster else ""
        instance = Instance(Path(folder), url, DJANGO_SETTINGS_MODULE="benchmarks.baselines.settings")
        token = instance.token(RATE_LIMIT)
        with instance.serving() as server:
            yield Bench(instance, server, token)


def report(what: str, figure: object) -> None:
    print(f"  {what:58}{figure}", flush=True)


def report_ratio(what: str, ratio: float, must_reach: float | None = None) -> bool:
    met = must_reach is None or ratio >= must_reach
    report(
        what,
        f"{ratio:.2f}×" + ("" if must_reach is None else f"  (must reach {must_reach:g}×{'' if met else ': MISSED'})"),
    )
    return met


def report_limit(what: str, figure: float, limit: float, unit: str) -> bool:
    report(what, f"{figure:,.1f} {unit}  (must stay under {limit:,g}{'' if figure < limit else ': MISSED'})")
    return figure < limit
