import stat

import pytest

from benchmarks.harness.instance import OWNER, Client
from tests.support.live import run_and_kill
from tests.support.lobby import match
from tests.support.marks import needs_postgresql, only_once

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("source", "target"),
    [
        pytest.param(False, False, id="SQLite", marks=only_once),
        pytest.param(True, True, id="PostgreSQL", marks=needs_postgresql),
        pytest.param(False, True, id="SQLite to PostgreSQL", marks=needs_postgresql),
    ],
)
def test_a_backup_of_a_live_instance_restores_whole(new_instance, new_empty_instance, source, target):
    old = new_instance() if source == target else new_empty_instance(on_postgresql=source)
    new = new_instance()
    token, file = old.token(), old.folder / "backup.zip"
    reads = [
        "rating/leaderboard?playlist=ranked&season=1",
        "rating/history?playlist=ranked&player=a",
        "rating/playlists",
    ]
    keys = ("player/keys", {"accounts": ["1"]})
    adjust = ("rating/adjust", {"playlist": "ranked", "player": "a", "delta": 0.1, "reason": "Zoë\n\t\\", "nonce": "n"})
    with old.serving() as server, Client(server.port, token) as client:
        client.ok("rating/define", {"playlists": [{"id": "ranked"}]})
        client.ok("rating/submit", match([{"player": "a", "name": "Zoë\\N"}], "b", matchId="one"))
        job = client.ok(*adjust)["job"]
        client.finish(client.ok("rating/season/close", {"playlist": "ranked", "season": 1})["job"])
        expected = [*map(client.ok, reads), client.ok(*keys)]
        old.run("backup", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    (new.folder / "cut.zip").write_bytes(file.read_bytes()[:-99])
    assert "not a whole Ladderkeep backup" in new.run("restore", "cut.zip", check=False).stderr
    new.run("verify")
    displaced = (new.folder / "data" / "player_key_secret").read_text()
    new.run("restore", file)
    assert [each.read_text() for each in new.folder.glob("data/player_key_secret.replaced-*")] == [displaced]
    assert "this database is in use" in new.run("restore", file, check=False).stderr
    with new.serving() as server, Client(server.port, token) as client:
        assert [*map(client.ok, reads), client.ok(*keys)] == expected
        assert client.ok(*adjust) == {"ok": True, "job": job, "duplicate": True}
        client.ok("rating/submit", match("a", "newcomer"))
        client.finish(client.ok("rating/void", {"playlist": "ranked", "matchId": "one", "reason": "Why."})["job"])
    assert "clean" in new.run("verify", *OWNER).stdout


@only_once
def test_a_killed_backup_leaves_nothing_behind(new_instance):
    instance = new_instance()
    instance.token()
    (instance.folder / "backups").mkdir()
    run_and_kill(instance, "config.operations.backups._write_tables", "backup", "backups/today.zip")
    assert list((instance.folder / "backups").iterdir()) == []


def test_a_lost_secret_lets_the_data_out_and_comes_back_from_a_backup(new_instance):
    instance = new_instance()
    token, keys = instance.token(), ("player/keys", {"accounts": ["1"]})
    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        client.ok("rating/define", {"playlists": [{"id": "ranked"}]})
        client.ok("rating/submit", match("a", "b", matchId="one"))
        expected = client.ok(*keys)
    instance.run("backup", "before.zip")
    (instance.folder / "data" / "player_key_secret").unlink()

    instance.run("backup", "after.zip")
    assert '"one"' in instance.run("export_matches", *OWNER, "--playlist", "ranked").stdout
    assert "holds the secret" in instance.run("recover_secret", "--from-backup", "after.zip", check=False).stderr
    instance.run("recover_secret", "--from-backup", "before.zip")
    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        assert client.ok(*keys) == expected
