"""Seeding should take time in proportion to its players, and finalizing in proportion to that season's players."""

import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from benchmarks.harness.bench import Bench, Setting, report, report_ceiling, report_limit, running_bench
from benchmarks.harness.instance import OWNER, memory_mb
from benchmarks.harness.load import player_key, random_match

SMALL, LARGE = 100_000, 1_000_000
SEASON_PLAYERS = 2000
SEASON_MATCHES = 1000
FILING_PAUSE = 0.2


class Timings(NamedTuple):
    seeding: float
    memory: float
    slowest_filing: float
    board: float
    finalizing: float


def seeding(setting: Setting) -> Iterator[bool]:
    for name, cluster in setting.databases.items():
        timings = []
        for players in (SMALL, LARGE):
            with running_bench(cluster) as bench:
                taken = _measure(bench, players)
            timings.append(taken)
            report(
                f"{name}: {players:,} players",
                f"{taken.seeding:.0f} s, {taken.memory:.0f} MB; slowest filing {taken.slowest_filing:.2f} s; "
                f"board {taken.board:.2f} s; finalizing {taken.finalizing:.2f} s",
            )
        small, large = timings
        yield report_ceiling(f"{name}: seeding ten times the players", large.seeding / small.seeding, 12)
        yield report_limit(f"{name}: its memory", large.memory, 1000, "MB")
        yield report_ceiling(f"{name}: finalizing one season among them", large.finalizing / small.finalizing, 2)


def _measure(bench: Bench, players: int) -> Timings:
    with bench.client() as client:
        client.ok(
            "rating/define", {"playlists": [{"id": "ours", "preset": "team", "seasonReset": "none"}, {"id": "other"}]}
        )
    seconds, memory, slowest_filing = _seed_while_filing(bench, _write_table(bench, players))
    dice = random.Random(1)
    with bench.client() as client:
        started = time.perf_counter()
        client.ok("rating/leaderboard?playlist=ours")
        board = time.perf_counter() - started
        for _ in range(SEASON_MATCHES):
            client.ok("rating/submit", random_match(dice, "ours", SEASON_PLAYERS))
    bench.time_correction("rating/season/close", {"season": 1})
    bench.wait_for_jobs()
    return Timings(
        seconds, memory, slowest_filing, board, bench.time_correction("rating/season/finalize", {"season": 1})
    )


def _write_table(bench: Bench, players: int) -> str:
    dice = random.Random(players)
    now = int(time.time())
    with (bench.instance.folder / "ratings.csv").open("w") as file:
        print("player_key,name,rating,games,last_played", file=file)
        for number in range(players):
            figures = f"{dice.gauss(1500, 250):.2f},{dice.randrange(500)},{now - dice.randrange(10**7)}"
            print(f"{player_key(number)},Player {number},{figures}", file=file)
    return file.name


def _seed_while_filing(bench: Bench, table: str) -> tuple[float, float, float]:
    """Return the seconds, the peak memory of whichever process does the work, and the slowest filing elsewhere."""
    command = [sys.executable, "-m", "config.cli", "import_ratings", table, *OWNER, "--playlist=ours"]
    dice = random.Random(2)
    instance = bench.instance
    slowest = 0.0
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    with (
        bench.watching_job_memory() as memory,
        subprocess.Popen(command, env=instance.environment, cwd=instance.folder, stdout=quiet, stderr=quiet) as process,
        bench.client() as client,
    ):
        while process.poll() is None:
            with suppress(OSError, KeyError):
                memory.append(memory_mb(process.pid))
            sent = time.perf_counter()
            client.ok("rating/submit", random_match(dice, "other", 100))
            slowest = max(slowest, time.perf_counter() - sent)
            time.sleep(FILING_PAUSE)
    seconds = time.perf_counter() - started
    if process.returncode:
        raise RuntimeError(f"import_ratings ended with {process.returncode}.")
    bench.wait_for_jobs()
    return seconds, max(memory), slowest
