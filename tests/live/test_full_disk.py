"""On a real file system of its own."""

import json
import shutil

import pytest

from benchmarks.harness.disk import own_disk
from benchmarks.harness.instance import OWNER, Client, wait_for
from tests.support.histories import simulated
from tests.support.lobby import match
from tests.support.marks import needs_sqlite

pytestmark = [pytest.mark.slow, needs_sqlite]


@pytest.fixture
def on_a_small_disk(new_instance, new_empty_instance):
    instance = new_empty_instance()
    with own_disk(instance.folder / "data", 256 * 2**20) as disk:
        if disk is None:
            pytest.skip("mounting a file system is not allowed here")
        shutil.copytree(new_instance().folder / "data", instance.folder / "data", dirs_exist_ok=True)
        token = instance.token(rate_limit=10_000)
        with instance.serving(workers=1) as server, Client(server.port, token) as client:
            client.ok("rating/define", {"playlists": [{"id": "ranked"}]})
            client.ok("rating/submit", match("a", "b", matchId="one"))
            yield disk, server, client


def test_a_job_fails_before_the_disk_is_full_and_filing_goes_on(on_a_small_disk):
    disk, server, client = on_a_small_disk
    (server.instance.folder / "file").write_text("\n".join(map(json.dumps, simulated(500, spread=1))))
    with disk.full(but_for=400_000):
        done = server.instance.run("import_matches", "file", *OWNER, "--playlist", "ranked", check=False)
        assert "disk is nearly full" in done.stderr
        assert client.ok("rating/submit", match("a", "b"))["ratings"]["a"]["games"] == 2


def test_reads_go_on_and_health_tells_the_truth(on_a_small_disk):
    disk, server, client = on_a_small_disk
    with disk.full():
        wait_for(lambda: client.call("rating/submit", match("c", "d"))[0] == 503, "the disk to fill", pause=0)
        assert {client.call("rating/players?playlist=ranked&players=a")[0] for _ in range(300)} == {200}
        status, answer = client.send("GET", "/healthz")
        assert (status, b"disk is full" in answer) == (503, True)
    assert client.ok("rating/submit", match("a", "b"))["ratings"]["a"]["games"] == 2
    assert "clean" in server.instance.run("verify").stdout
