"""`make test`: the suite on SQLite, then on a throwaway PostgreSQL. Arguments go to pytest."""

import os
import subprocess
import sys

from benchmarks.harness import postgres

# As hosted servers and tuning guides have them. Ladderkeep must set whatever it relies on.
ODD_SETTINGS = {
    "default_transaction_isolation": "repeatable read",
    "extra_float_digits": "0",
    "synchronous_commit": "off",
    "DateStyle": "German, DMY",
    "TimeZone": "Asia/Kathmandu",
    "standard_conforming_strings": "off",
    "transform_null_equals": "on",
    "statement_timeout": "20s",
}
# Tests run in parallel, and each of them may start several servers.
MAX_CONNECTIONS = "500"


def pytest_on(title, url, *options):
    print(f"\n== {title} ==", flush=True)
    command = [sys.executable, "-m", "pytest", *sys.argv[1:], *options]
    return subprocess.call(command, env=os.environ | {"TEST_POSTGRESQL_URL": url})


def main():
    if postgres.find_binaries() is None:
        status = pytest_on("SQLite", "", "--half=both")
        print("\nSkipped PostgreSQL: its server programs are not installed (on Debian, the postgresql package).")
        if os.environ.get("REQUIRE_EVERYTHING"):
            return 1
        return status
    status = pytest_on("SQLite", "")
    with postgres.cluster(fsync="off", max_connections=MAX_CONNECTIONS, **ODD_SETTINGS) as cluster:
        return pytest_on("PostgreSQL", cluster.url()) or status


if __name__ == "__main__":
    sys.exit(main())
