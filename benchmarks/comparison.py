"""This checkout beside another commit, both serving at once and taking turns."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness.bench import Bench, Setting, report, report_ceiling, report_ratio, running_bench
from benchmarks.harness.instance import PROJECT
from benchmarks.harness.load import compare

PLAYERS = 10_000
SECONDS = 20
ROUNDS = 60
LONG_LEDGER = 200_000


@contextmanager
def tree_of(commit: str) -> Iterator[Path]:
    """It runs on this checkout's libraries, so that only our own code differs."""
    with tempfile.TemporaryDirectory(prefix="ladderkeep-commit-") as folder:
        archive = subprocess.run(["git", "archive", commit], cwd=PROJECT, capture_output=True)
        if archive.returncode:
            raise SystemExit(f"Cannot read the commit {commit}: {archive.stderr.decode().strip()}")
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
        yield Path(folder)


def against(setting: Setting) -> Iterator[bool]:
    for name, (old, new) in both_versions(setting):
        for bench in (old, new):
            bench.import_history("ours", PLAYERS, PLAYERS)
        for bench in (old, new):
            bench.settle()
        for work, old_work, new_work in (
            ("reading 100 ratings", old.reading("ours", PLAYERS), new.reading("ours", PLAYERS)),
            ("filing a 5v5", old.filing("ours", PLAYERS), new.filing("ours", PLAYERS)),
        ):
            samples = compare({setting.commit: old_work, "this checkout": new_work}, SECONDS, ROUNDS)
            for version, sample in samples.items():
                report(f"{name}: {work}, {version}", sample)
            before, now = (sample.rate for sample in samples.values())
            yield report_ratio(f"  the rate, to that of {setting.commit}", now / before, 0.95)


def ledger_against(setting: Setting) -> Iterator[bool]:
    """A long ledger: what it takes to store, and to replay from its start."""
    for name, benches in both_versions(setting):
        sizes, seconds = [], [0.0, 0.0]
        for bench in benches:
            empty = bench.stored_bytes()
            bench.import_history("ours", PLAYERS, LONG_LEDGER)
            bench.settle()
            sizes.append((bench.stored_bytes() - empty) / LONG_LEDGER)
        report(f"{name}: bytes for a 5v5, then and now", f"{sizes[0]:,.0f} and {sizes[1]:,.0f}")
        yield report_ceiling(f"  to those of {setting.commit}", sizes[1] / sizes[0], 1.25)
        for route in ("rating/void", "rating/restore"):
            for index, bench in enumerate(benches):
                seconds[index] += bench.time_correction(route, {"matchId": "seed-0"}) / 2
                bench.wait_for_jobs()
                bench.vacuum()
        report(f"{name}: correcting the first of {LONG_LEDGER:,}", f"{seconds[0]:.1f} and {seconds[1]:.1f} s")
        yield report_ceiling(f"  to the time of {setting.commit}", seconds[1] / seconds[0], 1.3)


def both_versions(setting: Setting) -> Iterator[tuple[str, tuple[Bench, Bench]]]:
    for name, place in setting.databases.items():
        with (
            tree_of(setting.commit) as tree,
            running_bench(place, code=tree) as old,
            running_bench(place, code=PROJECT) as new,
        ):
            yield name, (old, new)
