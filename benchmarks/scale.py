"""Measure a board of a million players, and the correction of a long ledger under traffic."""

import random
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness.bench import Bench, Setting, report, report_limit, report_ratio, running_bench
from benchmarks.harness.instance import API, OWNER
from benchmarks.harness.load import compare, player_key, random_match, stamped

MILLION = 1_000_000
VOID_PLAYERS = 10_000
VOID_LOBBIES = 4
VOID_MATCHES_A_SECOND = 100


def million(setting: Setting) -> Iterator[bool]:
    with running_bench(setting.cluster) as small, running_bench(setting.cluster) as large:
        small.seed("ours", MILLION // 10, MILLION // 20)
        large.seed("ours", MILLION, MILLION // 2)
        for bench in (small, large):
            bench.settle()
        yield from _boards(large)
        workloads = {
            "Filing at 100,000 players and 50,000 matches": small.filing("ours", MILLION // 10),
            "Filing at 1,000,000 players and 500,000 matches": large.filing("ours", MILLION),
        }
        samples = compare(workloads, seconds=20)
        for name, sample in samples.items():
            report(name, sample)
        at_a_tenth, at_full_size = (sample.rate for sample in samples.values())
        yield report_ratio("The larger to the smaller", at_full_size / at_a_tenth, 0.7)
        report("The larger database", f"{large.stored_bytes() / 1e9:.1f} GB")
        yield from _mostly_inactive(large)


def _mostly_inactive(bench: Bench) -> Iterator[bool]:
    """A year on, one more match is played. Only its ten players are active, wherever they stand."""
    bench.sql("UPDATE ratings_rating SET last_played = last_played - 365 * 86400")
    bench.vacuum()
    with bench.client() as client:
        client.ok("rating/submit", random_match(random.Random(2), "ours", MILLION))
    taken = _median_ms(bench, lambda: f"{API}rating/leaderboard?playlist=ours")
    yield report_limit("The top page with nearly all inactive, median", taken, 20, "ms")


def _boards(bench: Bench) -> Iterator[bool]:
    dice = random.Random(1)
    board = f"{API}rating/leaderboard?playlist=ours"
    with bench.client() as client:
        answer = client.ok(f"rating/leaderboard?playlist=ours&offset={MILLION // 2}&limit=1")
    [middle] = answer["rows"]
    report("Players on the board, and the rank looked up", f"{answer['total']:,} and {middle['rank']:,}")
    history = f"{API}rating/history?playlist=ours&player="
    yield report_limit("The top page, median", _median_ms(bench, lambda: board), 20, "ms")
    yield report_limit(
        "A history, median", _median_ms(bench, lambda: history + player_key(dice.randrange(MILLION))), 20, "ms"
    )
    own_row = f"{board}&limit=1&player={middle['player']}"
    yield report_limit("A rank in mid-table, median", _median_ms(bench, lambda: own_row), 100, "ms")
    bench.sql("UPDATE playlists_playlist SET published = true")
    for what, path in {
        "A page around that player": f"{board}&around={middle['player']}",
        "The leaderboard's web page": "/ladders/1/",
        "A search of it by name": "/ladders/1/?q=player+654321",
    }.items():
        report(f"{what}, median", f"{_median_ms(bench, path.__str__):.1f} ms")


def _median_ms(bench: Bench, path: Callable[[], str]) -> float:
    times = []
    with bench.client() as client:
        client.connection.timeout = 60
        for _ in range(41):
            started = time.perf_counter()
            status, answer = client.send("GET", path())
            times.append(time.perf_counter() - started)
            if status != 200:
                raise RuntimeError(f"Answered {status}: {answer!r}")
    return statistics.median(times) * 1000


def void(setting: Setting) -> Iterator[bool]:
    for name, place in setting.databases.items():
        taken = {}
        for matches in (20_000, 200_000):
            with running_bench(place) as bench:
                bench.seed("ours", VOID_PLAYERS, matches)
                bench.settle()
                with bench.watching_job_memory() as memory:
                    taken[matches], waits = _void_under_traffic(bench, matches)
                report(f"{name}: voiding the first of {matches:,}", f"{taken[matches]:.1f} s, {max(memory):.0f} MB")
                yield report_limit(f"  the longest of {len(waits):,} submits, none lost", max(waits) * 1000, 2000, "ms")
        report(f"{name}: ten times the matches took", f"{taken[200_000] / taken[20_000]:.1f}× the time")


def _void_under_traffic(bench: Bench, seeded: int) -> tuple[float, list[float]]:
    """Filing goes on until the rows that were replaced have been swept too."""
    done = threading.Event()

    def lobby(seed: int) -> list[float]:
        dice = random.Random(seed)
        waits = []
        with bench.client() as client:
            while not done.wait(VOID_LOBBIES / VOID_MATCHES_A_SECOND):
                body = stamped(random_match(dice, "ours", VOID_PLAYERS))
                started = time.perf_counter()
                status, answer = client.send("POST", f"{API}rating/submit", body)
                waits.append(time.perf_counter() - started)
                if status != 200:
                    raise RuntimeError(f"A submit was answered {status}: {answer!r}")
        return waits

    with ThreadPoolExecutor(VOID_LOBBIES) as pool:
        lobbies = [pool.submit(lobby, seed) for seed in range(VOID_LOBBIES)]
        try:
            taken = bench.time_correction("rating/void", {"matchId": "seed-0"})
            bench.wait_for_jobs()
        finally:
            done.set()
        waits = [wait for future in lobbies for wait in future.result()]
    [(games,)] = bench.sql("SELECT sum(games) FROM ratings_rating")
    if games != 10 * (seeded - 1 + len(waits)):
        raise RuntimeError(f"The ratings hold {games} games, for {seeded - 1 + len(waits)} matches.")
    bench.instance.run("verify", *OWNER)
    return taken, waits
