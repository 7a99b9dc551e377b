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


def test_the_baselines_do_the_work_that_they_are_compared_with():
    match = {"matchId": "m1", "sides": [[{"player": "ann"}], [{"player": "bo"}]], "placements": [1, 2]}
    with running_bench(None) as bench, bench.client() as client:
        client.ok("rating/define", {"playlists": [{"id": "ours"}, {"id": "textbook"}]})
        ours = client.ok("rating/submit", {**match, "playlist": "ours"})["ratings"]
        client.ok("baseline/submit", {**match, "playlist": "textbook", "nonce": "n1"})
        theirs = client.ok("baseline/players?playlist=textbook&players=ann,bo")["ratings"]
        client.ok("baseline/floor", match)
    assert {key: row["rating"] for key, row in theirs.items()} == {key: row["rating"] for key, row in ours.items()}
