"""Data that a release stored opens whole in every later version.

Each release adds two files to tests/released: a backup of made-up play, with throwaway secrets, and the answers
that the release gave for it.
"""

import json
from pathlib import Path

import pytest

from benchmarks.harness.instance import Client

pytestmark = pytest.mark.slow

OWNER = ("--org", "rig", "--app", "game")
BACKUPS = sorted((Path(__file__).parents[1] / "released").glob("*.zip"))


def leaves(value, path=""):
    """Flattened, so that a later version may add fields but not lose or change one."""
    if not isinstance(value, dict | list):
        return {path: value}
    children = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: leaf for key, child in children for name, leaf in leaves(child, f"{path}/{key}").items()}


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_it_reads_and_replays_as_it_did(new_instance, backup):
    answers = json.loads(backup.with_suffix(".json").read_text())
    expected = leaves(answers)
    instance = new_instance()
    instance.run("restore", backup)
    token = instance.token(owner=OWNER)
    with instance.serving(workers=1) as server:

        def now():
            with Client(server.port, token) as client:
                found = leaves({route: client.ok(route) for route in answers})
            return {name: found[name] for name in expected}

        assert now() == expected
        for playlist in answers["rating/playlists"]["playlists"]:
            instance.run("recompute", *OWNER, "--playlist", playlist["id"])
        assert now() == pytest.approx(expected)
