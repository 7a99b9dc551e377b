"""Measure filing, reading and replay beside their baselines."""

import random
import timeit
from collections.abc import Iterator

from openskill.models import PlackettLuce

from benchmarks.harness.bench import Bench, Setting, report, report_limit, report_ratio, running_bench
from benchmarks.harness.instance import memory_mb
from benchmarks.harness.load import Sample, compare, drive
from playlists.rules.glicko2_team import Glicko2TeamRules
from ratings.engines import engine_for
from ratings.engines.base import Result, Seat, Skill

PLAYERS = 10_000
SECONDS = 15
BATCH = 100
REPLAYED_MATCHES = 100_000


def engine(setting: Setting) -> Iterator[bool]:
    dice = random.Random(1)
    glicko = engine_for(Glicko2TeamRules())
    peer = PlackettLuce()
    result = Result([[Seat(player) for player in range(start, start + 5)] for start in (0, 5)], [1, 2])
    ours = [{n: Skill(dice.gauss(1500, 200), dice.uniform(50, 350), 0.06) for n in range(10)} for _ in range(1000)]
    theirs = [
        [[peer.rating(dice.gauss(25, 4), dice.uniform(1, 8)) for _ in range(5)] for _ in "ab"] for _ in range(1000)
    ]
    workloads = {
        "glicko2_team": lambda: [glicko.rate(result, skills, 3600) for skills in ours],
        "openskill's rate": lambda: [peer.rate(teams, ranks=[1, 2]) for teams in theirs],
    }
    rounds = [{name: timeit.timeit(work, number=1) for name, work in workloads.items()} for _ in range(9)]
    rates = {name: 1000 / min(timings[name] for timings in rounds) for name in workloads}
    for name, rate in rates.items():
        report(f"{name}, 5v5", f"{rate:,.0f} a second")
    yield report_ratio("Ours to openskill's", rates["glicko2_team"] / rates["openskill's rate"], 1)


def postgresql(setting: Setting) -> Iterator[bool]:
    with running_bench(setting.cluster) as bench:
        yield from _filing_reading_and_replay(bench, has_targets=True)


def sqlite(setting: Setting) -> Iterator[bool]:
    with running_bench(None) as bench:
        yield from _filing_reading_and_replay(bench, has_targets=False)


def batches(setting: Setting) -> Iterator[bool]:
    for name, cluster in setting.databases.items():
        with running_bench(cluster) as bench:
            bench.seed("ours", PLAYERS, PLAYERS // 10)
            bench.settle()
            workloads = {
                "alone": bench.filing("ours", PLAYERS),
                "together": bench.filing_in_batches("ours", PLAYERS, BATCH),
            }
            alone, together = compare(workloads, SECONDS / 2).values()
            report(f"{name}: 5v5s, one at a time", alone)
            report(
                f"{name}: batches of {BATCH}", f"{together.rate * BATCH:,.0f} matches a second; requests: {together}"
            )
            yield report_ratio("  matches a second, in batches to one at a time", together.rate * BATCH / alone.rate, 3)


def soak(setting: Setting) -> Iterator[bool]:
    with running_bench(setting.cluster) as bench:
        bench.seed("ours", PLAYERS, PLAYERS // 10)
        workloads = [bench.filing("ours", PLAYERS), bench.reading("ours", PLAYERS)]
        readings = []
        for _ in range(10):
            for port, request in workloads:
                drive(port, [request() for _ in range(10_000)], Sample())
            readings.append(max(map(memory_mb, bench.server.worker_pids())))
        report("The larger worker after each 20,000 requests", " ".join(f"{size:.0f}" for size in readings) + " MB")
        yield report_limit("Its peak", max(memory_mb(pid, "VmHWM") for pid in bench.server.worker_pids()), 150, "MB")
        yield report_limit("Its growth over the second half", readings[-1] - readings[4], 5, "MB")


def _filing_reading_and_replay(bench: Bench, *, has_targets: bool) -> Iterator[bool]:
    def target(ratio: float) -> float | None:
        return ratio if has_targets else None

    for playlist in ("ours", "textbook", "wide"):
        bench.seed(playlist, PLAYERS, PLAYERS // 10)
    workloads = {
        "Floor: a DRF view that commits one INSERT": bench.filing("ours", PLAYERS, "baseline/floor"),
        "Textbook filing, 5v5": bench.filing("textbook", PLAYERS, "baseline/submit"),
        "Filing, 5v5": bench.filing("ours", PLAYERS),
        "Filing, 64 sides": bench.filing("wide", PLAYERS, sides=64, size=1),
        "Reading 100 ratings with a ModelSerializer": bench.reading("ours", PLAYERS, "baseline/players"),
        "Reading 100 ratings": bench.reading("ours", PLAYERS),
    }
    if not has_targets:
        del workloads["Textbook filing, 5v5"]
    samples = compare(workloads, SECONDS)
    for name, sample in samples.items():
        report(name, sample)
    floor, *_, filing, _, serializer, reading = (sample.rate for sample in samples.values())
    if has_targets:
        yield report_ratio("Filing to the textbook", filing / samples["Textbook filing, 5v5"].rate, 5)
    yield report_ratio("Filing to the floor", filing / floor)
    yield report_ratio("Reading to the ModelSerializer", reading / serializer, target(3))

    before = bench.stored_bytes()
    bench.seed("long", PLAYERS, REPLAYED_MATCHES)
    report(
        "Stored for a 5v5, with history and indexes", f"{(bench.stored_bytes() - before) / REPLAYED_MATCHES:,.0f} bytes"
    )
    bench.settle()
    replay = REPLAYED_MATCHES / bench.time_correction("rating/void", {"playlist": "long", "matchId": "seed-0"})
    report(f"Replay with its writes, {REPLAYED_MATCHES:,} matches", f"{replay:,.0f} a second")
    yield report_ratio("Replay to filing", replay / filing, target(5))
