"""Compare this checkout's rates with another commit's. Both serve at once, and the measurements alternate."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness.bench import Bench, Setting, report, report_ratio, running_bench
from benchmarks.harness.instance import PROJECT
from benchmarks.harness.load import Request, compare

PLAYERS = 10_000
MATCHES = 5_000
SECONDS = 6
ROUNDS = 15
REPLAYS = 3
# What the preset would tune itself to. Tuning is off, since it would take a core from one side of the comparison.
AS_TUNED = {"autoTune": False, "statWeights": {"kills": 0.6, "deaths": -0.4}, "statScale": 530}
# How to start each kind of work, and the ratio that it must reach.
WORK: dict[str, tuple[Callable[[Bench], tuple[int, Request]], float]] = {
    "reading 100 ratings": (lambda bench: bench.reading("ours", PLAYERS), 0.9),
    "filing a 5v5": (lambda bench: bench.filing("ours", PLAYERS), 1),
    "the team preset, with stats": (lambda bench: bench.filing("team", PLAYERS, stats=True), 0.8),
    "batches of 20": (lambda bench: bench.filing_in_batches("ours", PLAYERS, 20), 0.9),
}


@contextmanager
def tree_of(commit: str) -> Iterator[Path]:
    """Yield a folder with the commit's files. They run on this checkout's libraries, so only our own code differs."""
    with tempfile.TemporaryDirectory(prefix="ladderkeep-commit-") as folder:
        archive = subprocess.run(["git", "archive", commit], cwd=PROJECT, capture_output=True)
        if archive.returncode:
            raise SystemExit(f"Cannot read the commit {commit}: {archive.stderr.decode().strip()}")
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
        yield Path(folder)


def against(setting: Setting) -> Iterator[bool]:
    for name, cluster in setting.databases.items():
        with (
            tree_of(setting.commit) as tree,
            running_bench(cluster, code=tree) as old,
            running_bench(cluster, code=PROJECT) as new,
        ):
            for bench, settings in ((old, {}), (new, AS_TUNED)):
                bench.import_history("ours", PLAYERS, MATCHES)
                bench.import_history("team", PLAYERS, MATCHES // 2, preset="team", **settings)
            for bench in (old, new):
                bench.settle()
            # Replay comes first, while both ledgers are the same.
            replays = [[_replay(bench, turn) for bench in (old, new)] for turn in range(REPLAYS)]
            before, now = (MATCHES / min(seconds) for seconds in zip(*replays, strict=True))
            report(f"{name}: replay, {setting.commit} and this checkout", f"{before:,.0f} and {now:,.0f} a second")
            yield report_ratio(f"  the rate, to that of {setting.commit}", now / before, 0.9)
            for work, (start, must_reach) in WORK.items():
                samples = compare({setting.commit: start(old), "this checkout": start(new)}, SECONDS, ROUNDS)
                for version, sample in samples.items():
                    report(f"{name}: {work}, {version}", sample)
                before, now = (sample.rate for sample in samples.values())
                yield report_ratio(f"  the rate, to that of {setting.commit}", now / before, must_reach)


def _replay(bench: Bench, turn: int) -> float:
    seconds = bench.time_correction("rating/void", {"matchId": f"seed-{turn}"})
    bench.wait_for_jobs()
    return seconds
