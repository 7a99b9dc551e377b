import pytest

from benchmarks.everything.history import History
from benchmarks.everything.run import Run
from benchmarks.harness.bench import running_bench
from benchmarks.harness.instance import PROJECT
from tests.support.marks import only_once
from tests.support.routes import ENDPOINTS

pytestmark = [pytest.mark.slow, pytest.mark.tooling, only_once]


def test_the_benchmark_of_everything_reaches_every_route_and_command(monkeypatch):
    """It raises if a command is missing from it, or if a route or a page fails on its ledger."""
    monkeypatch.setattr("benchmarks.everything.pages.TIMES_READ", 1)
    with running_bench(None, code=PROJECT) as bench:
        timings = Run(bench, None, History(300)).time_everything()
    assert {name.split()[0] for name in timings} >= {endpoint.route for endpoint in ENDPOINTS}
    assert {"/ladders/*/wall/", "/metrics", "/admin/ratings/match/ ?state=amended"} <= timings.keys()
