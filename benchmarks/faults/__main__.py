"""Run the faults on SQLite, and then on two servers that share a PostgreSQL."""

import argparse
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.faults.kinds import Faults
from benchmarks.faults.run import FaultRun
from benchmarks.harness import postgres
from benchmarks.harness.clock import Clock
from benchmarks.harness.disk import own_disk
from benchmarks.harness.instance import OWNER, Instance
from benchmarks.harness.receiver import LOOPBACK, Listener


def survives(database: str, matches: int, faults: int, sabotage: str | None) -> bool:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ladderkeep-faults-")))
        # PostgreSQL may run as another user, who has to reach its tables.
        folder.chmod(0o711)
        tables = folder / ("tables" if database == "postgresql" else "data")
        disk = stack.enter_context(own_disk(tables))
        if disk is None:
            print("Cannot mount a file system, so this run has no full disk.")
        cluster = stack.enter_context(postgres.cluster()) if database == "postgresql" else None
        instance = Instance(folder, postgres.new_database(cluster.url(), tables) if cluster else "")
        clock = Clock(instance)
        if sabotage:
            instance.environment |= {"DJANGO_SETTINGS_MODULE": "benchmarks.faults.sabotage", "SABOTAGE": sabotage}
        token = instance.token()
        listener = stack.enter_context(Listener())
        instance.environment |= LOOPBACK
        instance.run("add_webhook", *OWNER, "--url", listener.url)
        servers = [stack.enter_context(instance.serving()) for _ in range(2 if cluster else 1)]
        run = FaultRun(servers, token, matches, listener)
        try:
            run.inject(Faults(run, cluster, disk, clock).in_order(), faults)
        except (TimeoutError, RuntimeError) as error:
            run.problems.append(str(error))
        run.expect(not any('"exception"' in server.log.read_text() for server in servers), "a server logged a bug")
        if run.problems:
            errors = (line for server in servers for line in server.log.open() if '"error"' in line)
            # The faults themselves make thousands of requests fail.
            telling = (line for line in errors if '"exception"' in line or '"django.request"' not in line)
            print(*telling, sep="", file=sys.stderr)
    print(f"{database}: {run.summary()}")
    print(
        "\n".join(f"  FAILED: {problem}" for problem in run.problems)
        or "  Every match is there once, and verify is clean."
    )
    return not run.problems


def main() -> int:
    parser = argparse.ArgumentParser(prog="make faults ARGS=", description=__doc__)
    parser.add_argument(
        "--matches", type=int, default=100_000, help="at least, on each database (default: %(default)s)"
    )
    parser.add_argument("--faults", type=int, default=150, help="on each database (default: %(default)s)")
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    parser.add_argument("--sabotage", choices=["lock", "claim"], help="break a safeguard; the run must then fail")
    options = parser.parse_args()
    databases = [options.only] if options.only else ["sqlite", "postgresql"]
    outcomes = [survives(database, options.matches, options.faults, options.sabotage) for database in databases]
    return int(not all(outcomes))


if __name__ == "__main__":
    # Make SIGTERM raise an exception, which also stops the servers and the database.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
