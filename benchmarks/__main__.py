"""Run the benchmarks. They start their own PostgreSQL, with its default, durable settings."""

import argparse
import os
import platform
import signal
import sys

from benchmarks import comparison, integration, neighbour, scale, seeding, throughput, undoing
from benchmarks.everything.run import everything
from benchmarks.harness import postgres
from benchmarks.harness.bench import Setting

BASELINE_COMMIT = "2de3137"
DEFAULT_PARTS = (
    throughput.engine,
    throughput.postgresql,
    throughput.sqlite,
    throughput.batches,
    integration.balance,
    integration.matchmake,
    integration.webhook,
    comparison.against,
)
LARGE_PARTS = (
    everything,
    throughput.soak,
    scale.million,
    scale.void,
    undoing.undo,
    seeding.seeding,
    neighbour.neighbour,
)
PARTS = {part.__name__: part for part in (*DEFAULT_PARTS, *LARGE_PARTS)}


def main() -> int:
    default, large = ([part.__name__ for part in parts] for parts in (DEFAULT_PARTS, LARGE_PARTS))
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default {', '.join(default)}; on request {', '.join(large)}")
    parser.add_argument("--commit", default=BASELINE_COMMIT, help="the commit for `against` (default: %(default)s)")
    parser.add_argument(
        "--matches", type=int, default=200_000, help="the larger ledger of `everything` (default: %(default)s)"
    )
    parser.add_argument("--only", choices=["PostgreSQL", "SQLite"], help="one database, for the parts that use both")
    options = parser.parse_args()
    names = options.parts or default
    if unknown := set(names) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    met: list[bool] = []
    with postgres.cluster() as cluster:
        for name in names:
            print(f"\n{name}", flush=True)
            met += PARTS[name](Setting(cluster, options.commit, options.matches, options.only))
    print(f"\n{met.count(False)} targets missed")
    return int(not all(met))


if __name__ == "__main__":
    # Make SIGTERM raise an exception, which also stops the servers and the database.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
