"""Compare this checkout's rates with another commit's. Both serve at once, and the measurements alternate."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness.bench import Setting, report, report_ratio, running_bench
from benchmarks.harness.instance import PROJECT
from benchmarks.harness.load import compare

PLAYERS = 10_000
MATCHES = 5_000
SECONDS = 12
ROUNDS = 30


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
            for bench in (old, new):
                bench.import_history("ours", PLAYERS, MATCHES)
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
                yield report_ratio(f"  the rate, to that of {setting.commit}", now / before, 0.8)
