"""A correction's cost should follow what comes after it, and not the length of the ledger."""

import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.harness.bench import Bench, Setting, report, report_ceiling, running_bench
from benchmarks.harness.instance import OWNER
from benchmarks.harness.load import player_key, random_match

PLAYERS = 10_000
SIZES = (20_000, 200_000)
ROUNDS = 15
SEASON_MATCHES = 100
BATCH = 2000
DERIVED = ("ratings_change", "ratings_rating", "ratings_archivedrating", "ratings_season")

Request = tuple[str, dict[str, Any]]


def proportion(setting: Setting) -> Iterator[bool]:
    for name, place in setting.databases.items():
        with running_bench(place) as small, running_bench(place) as large:
            benches = dict(zip(SIZES, (small, large), strict=True))
            for matches, bench in benches.items():
                bench.seed("ours", PLAYERS, matches)
            for bench in benches.values():
                bench.settle()
            for work in (_void, _amend, _late_result, _adjustment, _close):
                yield from _compare(f"{name}: {work.__doc__}", work, benches)
            report(
                f"{name}: {BATCH:,} voids that wait together, to the first alone",
                f"{_batch_to_one(small):.2f}× the time",
            )
            for bench in benches.values():
                bench.instance.run("verify", *OWNER)


def _compare(title: str, work: Callable[[Bench, int, int], Request], benches: dict[int, Bench]) -> Iterator[bool]:
    seconds, rows = defaultdict(list), defaultdict(list)
    for turn in range(ROUNDS):
        for matches, bench in benches.items():
            route, body = work(bench, matches, turn)
            # The worker looks for jobs at intervals, and a fixed rhythm of ours would favour one of the two.
            time.sleep(random.random() / 4)
            seconds[matches].append(bench.time_correction(route, body))
            bench.wait_for_jobs()
            rows[matches].append(_rows_written(bench) if turn < 3 else 0)
    fewer, more = (statistics.fmean(seconds[matches]) for matches in SIZES)
    fewer_rows, more_rows = (sum(rows[matches]) / 3 for matches in SIZES)
    report(title, f"{fewer * 1000:.0f} and {more * 1000:.0f} ms; {fewer_rows:,.0f} and {more_rows:,.0f} rows")
    yield report_ceiling(f"  time, at {SIZES[1]:,} matches to {SIZES[0]:,}", more / fewer, 1.5)
    yield report_ceiling("  rows written", more_rows / fewer_rows, 1.5)


def _rows_written(bench: Bench) -> int:
    its_own = "WHERE added = (SELECT generation_id FROM playlists_playlist)"
    return sum(bench.sql(f"SELECT count(*) FROM {table} {its_own}")[0][0] for table in DERIVED)


def _void(bench: Bench, matches: int, turn: int) -> Request:
    """a void, 100 matches back"""
    return "rating/void", {"matchId": f"seed-{matches - 100 + turn}"}


def _amend(bench: Bench, matches: int, turn: int) -> Request:
    """an amendment, 85 back"""
    return "rating/amend", random_match(random.Random(turn), "ours", PLAYERS) | {
        "matchId": f"seed-{matches - 85 + turn}"
    }


def _late_result(bench: Bench, matches: int, turn: int) -> Request:
    """a late result, 100 back"""
    with bench.client() as client:
        earlier, latest = (
            client.ok(f"rating/match?playlist=ours&matchId=seed-{matches - back}")["match"] for back in (100, 1)
        )
    rematch = {"sides": latest["sides"], "placements": [2, 1]}
    return "rating/submit", rematch | {"matchId": f"late-{turn}", "playedAt": earlier["playedAt"]}


def _adjustment(bench: Bench, matches: int, turn: int) -> Request:
    """an adjustment"""
    return "rating/adjust", {"player": player_key(turn), "delta": 5}


def _close(bench: Bench, matches: int, turn: int) -> Request:
    """closing a season of 100 matches"""
    dice = random.Random(turn)
    if not turn:
        bench.time_correction("rating/season/close", {"season": 1})
    with bench.client() as client:
        client.ok("rating/define", {"playlists": [{"id": "ours", "seasonReset": "squish", "regularGames": 1}]})
        for _ in range(SEASON_MATCHES):
            client.ok("rating/submit", random_match(dice, "ours", PLAYERS))
    bench.wait_for_jobs()
    return "rating/season/close", {"season": turn + 2}


def _batch_to_one(bench: Bench) -> float:
    """Both replay the same matches. A job that is resting holds the owner's turn while the voids gather."""
    alone = bench.time_correction("rating/void", {"matchId": "seed-0"})
    bench.wait_for_jobs()
    holder = "(SELECT max(id) FROM ratings_job WHERE kind = 'sweep')"
    resting = f"finished_at = NULL, state = 'queued', leased_until = {int(time.time() + 290) * 10**6}"
    bench.sql(f"UPDATE ratings_job SET {resting} WHERE id = {holder}")
    with bench.client() as client:
        for number in range(1, BATCH + 1):
            job = client.ok("rating/void", {"playlist": "ours", "matchId": f"seed-{number}", "reason": "Timing."})[
                "job"
            ]
        started = time.perf_counter()
        bench.sql(f"UPDATE ratings_job SET finished_at = created_at WHERE id = {holder}")
        client.finish(job, 900)
    return (time.perf_counter() - started) / alone
