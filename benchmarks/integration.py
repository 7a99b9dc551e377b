"""Measure how soon a webhook arrives, and how fast and how well lobbies are formed and teams are balanced."""

import json
import random
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from typing import Any

from benchmarks.harness.bench import Bench, Setting, report, report_ceiling, report_limit, report_ratio, running_bench
from benchmarks.harness.instance import OWNER, Client, wait_for
from benchmarks.harness.load import player_key, random_match
from benchmarks.harness.receiver import Listener

PLAYERS = 10_000
LOBBIES = 100
USUAL_PARTIES = [1] * 14 + [2] * 4 + [3, 5]
FLOODERS = 16


def webhook(setting: Setting) -> Iterator[bool]:
    for name, cluster in setting.databases.items():
        with running_bench(cluster) as bench, Listener() as listener, bench.client() as client:
            client.ok("rating/define", {"playlists": [{"id": "ours"}]})
            bench.instance.run("add_webhook", *OWNER, "--url", listener.url)
            delays = [_delay(client, listener, seed) for seed in range(15)]
            yield report_limit(f"{name}: from an answer to its webhook, at most", max(delays) * 1000, 1000, "ms")


def _delay(client: Client, listener: Listener, seed: int) -> float:
    dice = random.Random(seed)
    seen = len(listener.accepted)
    time.sleep(dice.uniform(0, 0.6))
    match = random_match(dice, "ours", PLAYERS)
    client.ok("rating/submit", match)
    answered = time.perf_counter()

    def arrivals() -> list[float]:
        return [post.at for post in listener.accepted[seen:] if match["matchId"].encode() in post.body]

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
            forecast, split = (statistics.median(times) * 1000 for times in seconds.values())
            report(f"{size} players: one forecast, and balancing", f"{forecast:.1f} and {split:.1f} ms")
            yield report_ceiling("  to one forecast", split / forecast, at_most)
        close = sum(shortfall <= 0.01 for shortfall in _shortfalls(bench, client))
        yield report_ratio(f"20 players: within 0.01 of brute force, {close} of {LOBBIES}", close / LOBBIES, 0.99)


def _shortfalls(bench: Bench, client: Client) -> Iterator[float]:
    """Yield how far each split's quality falls short of the best. Under Elo, the best has the nearest sums."""
    dice = random.Random(1)
    lines = list[dict[str, Any]]()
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
    path = bench.instance.folder / "lobbies.jsonl"
    path.write_text("\n".join(map(json.dumps, lines)))
    bench.instance.run("import_matches", path, *OWNER, "--playlist", "elo")
    for lobby in lobbies:
        first, *others = lobby
        half = sum(lobby.values()) / 2 - lobby[first]
        best = min(combinations(others, 9), key=lambda side: abs(sum(map(lobby.__getitem__, side)) - half))
        sides_of_best = [[first, *best], [key for key in others if key not in best]]
        possible = client.ok("rating/predict", {"playlist": "elo", "sides": sides_of_best})
        [chosen] = client.ok("rating/balance", {"playlist": "elo", "players": list(lobby)})["options"]
        yield possible["quality"] - chosen["quality"]


def matchmake(setting: Setting) -> Iterator[bool]:
    with running_bench(setting.cluster) as bench, bench.client() as client:
        bench.import_history("ours", 1000, 1500)
        bench.settle()

        def seconds(players: int, teams: int, size: int, party_sizes: list[int], regions: int = 2) -> float:
            body = {"playlist": "ours", "teams": teams, "teamSize": size}
            started = time.perf_counter()
            client.ok("rating/matchmake", body | {"tickets": _queue(players, party_sizes, regions)})
            return time.perf_counter() - started

        small, large = (
            statistics.median(seconds(count, 2, 5, USUAL_PARTIES) for _ in range(7)) for count in (100, 1000)
        )
        report("5v5: 100 players, and 1,000", f"{small * 1000:.0f} and {large * 1000:.0f} ms")
        yield report_ceiling("  1,000 to 100", large / small, 15)
        awkward: list[tuple[int, int, list[int], int]] = [
            (2, 1, [1], 32),
            (2, 8, [1], 2),
            (64, 1, [1], 2),
            (64, 2, [1], 32),
            (25, 4, [1, 1, 2, 3, 4], 2),
            (2, 64, [1], 2),
            (4, 32, list(range(9, 24)), 32),
        ]
        slowest = max((seconds(1000, *shape), shape[:2]) for shape in awkward)
        yield report_limit(f"the slowest other shape, {slowest[1]}", slowest[0] * 1000, 2000, "ms")

        neighbour = bench.instance.token(owner=("--org", "neighbour", "--app", "game"))
        with Client(bench.server.port, neighbour) as other, ThreadPoolExecutor(FLOODERS) as pool:
            other.ok("rating/define", {"playlists": [{"id": "ours"}]})
            flood = [pool.submit(_ask_for_matches, bench) for _ in range(FLOODERS)]
            waits = []
            while not all(future.done() for future in flood):
                started = time.perf_counter()
                other.ok("rating/submit", random_match(random.Random(), "ours", 100))
                waits.append(time.perf_counter() - started)
                time.sleep(0.1)
        yield report_limit(
            f"another tenant's slowest filing, beside {FLOODERS} full queues", max(waits) * 1000, 1000, "ms"
        )


def _ask_for_matches(bench: Bench) -> None:
    with Client(bench.server.port, bench.token, timeout=120) as client:
        client.ok("rating/matchmake", {"playlist": "ours", "teamSize": 5, "tickets": _queue(1000, USUAL_PARTIES, 2)})


def _queue(players: int, party_sizes: list[int], regions: int) -> list[dict[str, Any]]:
    dice = random.Random()
    keys = list(map(player_key, range(players)))
    tickets = list[dict[str, Any]]()
    while keys:
        party = [keys.pop() for _ in range(min(len(keys), dice.choice(party_sizes)))]
        reachable = [str(region) for region in dice.sample(range(regions), dice.randint(1, regions))]
        tickets.append({"id": party[0], "players": party, "waited": dice.uniform(0, 60), "regions": reachable})
    return tickets
