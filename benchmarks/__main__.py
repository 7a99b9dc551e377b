"""Run the benchmarks. They start their own PostgreSQL, with its default, durable settings."""

import argparse
import os
import platform
import signal
import sys

from benchmarks import comparison, integration, neighbour, proportion, scale, seeding, throughput, undoing
from benchmarks.harness import postgres
from benchmarks.harness.bench import Setting

BASELINE_COMMIT = "ca3bfe1"
PARTS = {
    part.__name__: part
    for part in (
        throughput.engine,
        throughput.postgresql,
        throughput.sqlite,
        throughput.soak,
        scale.career,
        scale.million,
        scale.void,
        proportion.proportion,
        undoing.undo,
        seeding.seeding,
        neighbour.neighbour,
        integration.balance,
        integration.webhook,
        comparison.against,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--commit", default=BASELINE_COMMIT, help="the commit for `against` (default: %(default)s)")
    options = parser.parse_args()
    names = options.parts or list(PARTS)
    if unknown := set(names) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    met: list[bool] = []
    with postgres.cluster() as cluster:
        for name in names:
            print(f"\n{name}", flush=True)
            met += PARTS[name](Setting(cluster, options.commit))
    print(f"\n{met.count(False)} targets missed")
    return int(not all(met))


if __name__ == "__main__":
    # This makes SIGTERM raise an exception, which also stops the servers and the database.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
