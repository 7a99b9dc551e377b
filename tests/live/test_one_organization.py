"""Restoring one organization with the real commands."""

import json
from pathlib import Path

import pytest

from benchmarks.harness.instance import OWNER, Client
from tests.live.test_released import assert_answers
from tests.support.live import run_and_kill
from tests.support.lobby import match
from tests.support.marks import only_once

pytestmark = pytest.mark.slow

SAMPLES = Path(__file__).parents[1] / "released"
NEIGHBOUR = ("--org", "neighbour", "--app", "game")
DELETE = """
from integrations.models import Organization
from ratings.lifecycle.deleting import request_organization_deletion
request_organization_deletion(Organization.objects.get(slug="harness"))
"""


def test_it_comes_back_from_the_nightly_backup_while_others_file_and_moves_to_a_new_installation(
    new_instance, new_empty_instance
):
    instance = new_instance()
    tokens = instance.token(), instance.token(owner=NEIGHBOUR)
    keys, board = ("player/keys", {"accounts": ["1"]}), "rating/leaderboard?playlist=ranked"
    with (
        instance.serving(workers=1) as server,
        Client(server.port, tokens[0]) as ours,
        Client(server.port, tokens[1]) as theirs,
    ):
        for client in (ours, theirs):
            client.ok("rating/define", {"playlists": [{"id": "ranked"}]})
            client.ok("rating/submit", match("a", "b", matchId="one"))
        expected = ours.ok(*keys), ours.ok(board)
        instance.run("backup", "nightly.zip")
        instance.run("backup", "own.zip", "--org=harness")
        instance.run("shell", "-c", DELETE)
        theirs.ok("rating/submit", match("c", "d"))
        loading = "config.operations.restoring_one.Restore._load_large_tables"
        run_and_kill(instance, loading, "restore", "own.zip", "--org=harness")
        assert "There is no app" in instance.run("verify", *OWNER, check=False).stderr
        theirs.ok("rating/submit", match("c", "d"))
        scratch = instance.folder / "data" / "restoring"
        assert scratch.exists()
        instance.run("restore", "nightly.zip", "--org=harness")
        assert not scratch.exists()
        for client in (ours, theirs):
            client.connection.close()
        assert (ours.ok(*keys), ours.ok(board)) == expected
        ours.finish(ours.ok("rating/void", {"playlist": "ranked", "matchId": "one", "reason": "Why."})["job"])
        assert theirs.ok(board)["total"] == 4
    assert "clean" in instance.run("verify").stdout

    new = new_empty_instance()
    new.run("restore", instance.folder / "own.zip", "--org=harness")
    new.run("restore", instance.folder / "nightly.zip", "--org=neighbour")
    with (
        new.serving(workers=1) as server,
        Client(server.port, tokens[0]) as ours,
        Client(server.port, tokens[1]) as theirs,
    ):
        assert (ours.ok(*keys), ours.ok(board), theirs.ok(board)["total"]) == (*expected, 2)
        ours.ok("rating/submit", match("a", "newcomer"))


@only_once
def test_an_organization_that_an_earlier_releases_backup_lacks_is_refused(new_instance):
    done = new_instance().run("restore", SAMPLES / "0.2.0.zip", "--org=nobody", check=False)
    assert "There is no organization" in done.stderr


@pytest.mark.parametrize(("seed", "sample"), list(enumerate(["0.1.0-no-squish", "0.2.0"])))
def test_it_comes_out_of_an_earlier_releases_backup(new_instance, seed, sample):
    instance = new_instance()
    instance.run("restore", SAMPLES / f"{sample}.zip", "--org=rig")
    answers = json.loads((SAMPLES / f"{sample}.json").read_text())
    token = (SAMPLES / f"{sample}.token").read_text().strip()
    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        assert_answers(
            client, {route: answer for route, answer in answers.items() if route.startswith("rating/history")}
        )
