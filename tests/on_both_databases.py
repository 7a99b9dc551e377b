"""`make test`: the suite on SQLite, then on a throwaway PostgreSQL. Arguments go to pytest."""

import os
import subprocess
import sys

from benchmarks.harness import postgres


def pytest_on(title, url):
    print(f"\n== {title} ==", flush=True)
    return subprocess.call(
        [sys.executable, "-m", "pytest", *sys.argv[1:]], env=os.environ | {"TEST_POSTGRESQL_URL": url}
    )


def main():
    status = pytest_on("SQLite", "")
    if postgres.find_binaries() is None:
        print("\nSkipped PostgreSQL: its server programs are not installed (on Debian, the postgresql package).")
        return status or int(bool(os.environ.get("REQUIRE_EVERYTHING")))
    with postgres.cluster(fsync="off") as cluster:
        return pytest_on("PostgreSQL", cluster.url()) or status


if __name__ == "__main__":
    sys.exit(main())
