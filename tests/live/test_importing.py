"""Importing and exporting as a real process, in a real terminal's conditions."""

import pytest

from benchmarks.harness.instance import OWNER, Client, Instance
from tests.support.live import run_and_signal

pytestmark = pytest.mark.slow

PLAYLIST = (*OWNER, "--playlist", "ranked")
COUNT_PLAYERS = ("shell", "-v0", "-c", "from ratings.models import Player; print(Player.objects.count())")


@pytest.fixture(scope="module")
def with_a_playlist(new_instance):
    instance = new_instance()
    token = instance.token()
    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        client.ok("rating/define", {"playlists": [{"id": "ranked"}]})
    return instance, token


@pytest.fixture
def club(with_a_playlist, copy_instance):
    template, token = with_a_playlist
    instance = copy_instance(template)
    (instance.folder / "club.csv").write_text("Date,Winner,Loser\n2024-03-02,Zoë,Bo", encoding="utf-8")
    return instance, token


@pytest.mark.parametrize(
    ("name", "stage"),
    [
        ("SIGINT", "ratings.transfer.imports.planning:ImportPlanner.run"),
        ("SIGTERM", "ratings.corrections.rebuild.building:Build.publish"),
    ],
)
def test_an_interrupted_import_leaves_nothing_and_is_not_taken_up_again(club, name, stage):
    instance, token = club
    done = run_and_signal(instance, name, stage, "import_matches", "club.csv", *PLAYLIST)
    assert (done.returncode, "nothing was changed" in done.stderr, "Traceback" in done.stderr) == (130, True, False)
    assert instance.run(*COUNT_PLAYERS).stdout.strip() == "0"
    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        # Corrections are applied in order, so the import would come first.
        instance.run("recompute", *PLAYLIST)
        assert client.ok("rating/matches?playlist=ranked")["matches"] == []


def test_an_export_is_utf8_under_an_ascii_locale(club):
    instance, _ = club
    plain = Instance(instance.folder, instance.database_url, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    plain.run("import_matches", "club.csv", *PLAYLIST)
    assert "Zoë" in plain.run("export_matches", *PLAYLIST, "--format=csv").stdout
