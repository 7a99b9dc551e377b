"""A real process is killed at each stage of a job."""

import json

import pytest

from benchmarks.harness.instance import OWNER, Client
from tests.support.live import run_and_kill
from tests.support.lobby import result

pytestmark = pytest.mark.slow

PLAYLIST = (*OWNER, "--playlist", "ranked")
# Whether the job has committed by then.
STAGES = {
    "ratings.transfer.imports.planning:ImportPlanner.run": False,
    "ratings.ledger.storage.write_changes": False,
    "ratings.corrections.rebuild.building:Build.catch_up": False,
    "ratings.corrections.rebuild.building:Build.publish": False,
    "ratings.jobs.leases:Lease.finish": False,
    "integrations.database.delete_in_chunks": True,
}


@pytest.fixture(scope="module")
def with_one_match(new_instance):
    instance = new_instance()
    token = instance.token()
    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        client.ok("rating/define", {"playlists": [{"id": "ranked"}]})
        client.ok("rating/submit", {"playlist": "ranked", "matchId": "live", **result("a", "b")})
    return instance, token


@pytest.mark.parametrize(("stage", "published"), STAGES.items())
def test_it_leaves_the_old_state_or_the_new_and_the_job_is_finished_later(
    with_one_match, copy_instance, stage, published
):
    template, token = with_one_match
    instance = copy_instance(template)
    (instance.folder / "file").write_text(json.dumps(result("b", "a", matchId="earlier", playedAt=0)))

    run_and_kill(instance, stage, "import_matches", "file", *PLAYLIST)
    assert ('"earlier"' in instance.run("export_matches", *PLAYLIST).stdout) == published
    assert "clean" in instance.run("verify").stdout

    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        client.finish("latest")
        assert client.ok("rating/players?playlist=ranked&players=a")["ratings"]["a"]["games"] == 2
    assert "clean" in instance.run("verify").stdout
