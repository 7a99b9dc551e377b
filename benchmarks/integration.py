"""Webhooks and balancing."""

import json
import random
import signal
import statistics
import time
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from benchmarks.comparison import PLAYERS, both_versions
from benchmarks.harness.bench import Bench, Setting, report, report_ceiling, report_limit, report_ratio, running_bench
from benchmarks.harness.instance import OWNER, Client, wait_for
from benchmarks.harness.load import Sample, compare, drive, player_key, random_match
from benchmarks.harness.receiver import Listener

TURNS, TURN_SECONDS = 30, 2
LOBBIES = 100


def webhook(setting: Setting) -> Iterator[bool]:
    for name, (old, new) in both_versions(setting):
        for bench in (old, new):
            bench.import_history("ours", PLAYERS, PLAYERS)
        for bench in (old, new):
            # As on a settled ladder. Here most players would finish their placements within the run, each an event.
            with bench.client() as client:
                client.ok("rating/define", {"playlists": [{"id": "ours", "placementGames": 0}]})
            bench.settle()
        with Listener() as listener, new.client() as client:
            new.instance.run("add_webhook", *OWNER, "--url", listener.url)
            delays = [_delay(client, listener, seed) for seed in range(15)]
            yield report_limit(f"{name}: from an answer to its webhook, at most", max(delays) * 1000, 1000, "ms")
            then, now, last_deliveries = _sustained(old, new, listener)
        report(f"{name}: filing a 5v5, {setting.commit}", f"{then.rate:,.0f} a second")
        report(f"{name}: filing and delivering a 5v5, this checkout", f"{now.rate:,.0f} a second")
        report("  of its time, waiting for the last deliveries", f"{last_deliveries:.1f} of {now.seconds:.0f} s")
        yield report_ratio(f"  the rate, to that of {setting.commit}", now.rate / then.rate, 0.9)


def _sustained(old: Bench, new: Bench, listener: Listener) -> tuple[Sample, Sample, float]:
    """Each server is stopped outside its own turns, so all that it does is timed, down to its last delivery."""
    works = old.filing("ours", PLAYERS), new.filing("ours", PLAYERS)
    warm_up = compare(dict(zip("ab", works, strict=True)), TURN_SECONDS, 1)
    matches = int(warm_up["a"].rate * TURN_SECONDS)
    wait_for(lambda: _has_delivered_all(new), "the deliveries")
    samples = Sample(), Sample()
    try:
        for bench in (old, new):
            bench.server.signal_all(signal.SIGSTOP)
        for _ in range(TURNS):
            for bench, (port, request), sample in zip((old, new), works, samples, strict=True):
                requests = [request() for _ in range(matches)]
                bench.server.signal_all(signal.SIGCONT)
                drive(port, requests, sample)
                bench.server.signal_all(signal.SIGSTOP)
    finally:
        for bench in (old, new):
            bench.server.signal_all(signal.SIGCONT)
    resumed = time.perf_counter()
    wait_for(lambda: _has_delivered_all(new), "the deliveries", pause=0.5)
    last_deliveries = max(0, listener.accepted[-1].at - resumed)
    samples[1].seconds += last_deliveries
    return *samples, last_deliveries


def _has_delivered_all(bench: Bench) -> bool:
    waiting = "FROM ratings_event WHERE number IS NULL OR number > (SELECT position FROM ratings_webhook)"
    return not bench.sql(f"SELECT count(*) {waiting}")[0][0]


def _delay(client: Client, listener: Listener, seed: int) -> float:
    dice, seen = random.Random(seed), len(listener.accepted)
    time.sleep(dice.uniform(0, 0.6))
    client.ok("rating/submit", match := random_match(dice, "ours", PLAYERS))
    answered = time.perf_counter()

    def arrivals() -> list[float]:
        return [each.at for each in listener.accepted[seen:] if match["matchId"].encode() in each.body]

    return wait_for(arrivals, "a delivery")[0] - answered


def balance(setting: Setting) -> Iterator[bool]:
    with running_bench(setting.cluster) as bench, bench.client() as client:
        bench.import_history("ours", 500, 2000)
        bench.settle()
        dice = random.Random(1)
        for size, at_most in ((10, 3), (128, 30)):
            seconds: dict[str, list[float]] = {"predict": [], "balance": []}
            for _ in range(41):
                keys = list(map(player_key, dice.sample(range(500), size)))
                body = {"playlist": "ours", "sides": [keys[::2], keys[1::2]], "players": keys}
                for route, taken in seconds.items():
                    started = time.perf_counter()
                    client.ok(f"rating/{route}", body)
                    taken.append(time.perf_counter() - started)
            forecast, split = (statistics.median(each) * 1000 for each in seconds.values())
            report(f"{size} players: one forecast, and balancing", f"{forecast:.1f} and {split:.1f} ms")
            yield report_ceiling("  to one forecast", split / forecast, at_most)
        close = sum(shortfall <= 0.01 for shortfall in _shortfalls(bench, client))
        yield report_ratio(f"20 players: within 0.01 of brute force, {close} of {LOBBIES}", close / LOBBIES, 0.99)


def _shortfalls(bench: Bench, client: Client) -> Iterator[float]:
    """Under Elo, where the best split is the one whose sums are nearest. Some lobbies have one player far ahead."""
    dice, lines = random.Random(1), list[dict[str, Any]]()
    lobbies = [
        {f"p{number}-{seat}": round(dice.gauss(1500, dice.choice([50, 300]))) for seat in range(19)}
        | {f"p{number}-19": dice.choice([1500, 2500, 5000])}
        for number in range(LOBBIES)
    ]
    for lobby in lobbies:
        sides = [[{"player": key} for key in list(lobby)[start:14:2]] for start in (0, 1)]
        lines.append({"playedAt": 1, "sides": sides, "placements": [1, 1]})
        lines += [{"kind": "adjustment", "at": 2, "player": key, "rating": rating} for key, rating in lobby.items()]
    client.ok("rating/define", {"playlists": [{"id": "elo", "model": "elo_performance", "placementGames": 1}]})
    (path := bench.instance.folder / "lobbies.jsonl").write_text("\n".join(map(json.dumps, lines)))
    bench.instance.run("import_matches", path, *OWNER, "--playlist", "elo")
    for lobby in lobbies:
        first, *others = lobby
        half = sum(lobby.values()) / 2 - lobby[first]
        best = min(combinations(others, 9), key=lambda side: abs(sum(map(lobby.__getitem__, side)) - half))
        sides_of_best = [[first, *best], [key for key in others if key not in best]]
        possible = client.ok("rating/predict", {"playlist": "elo", "sides": sides_of_best})
        [found] = client.ok("rating/balance", {"playlist": "elo", "players": list(lobby)})["options"]
        yield possible["quality"] - found["quality"]
