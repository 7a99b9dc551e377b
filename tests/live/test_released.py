"""Data that a release stored opens whole in every later version.

tests/released has backups of made-up play, with throwaway secrets, beside the answers that their release gave.
Restoring one makes a database of that release, which the next command upgrades.
"""

import json
from functools import partial
from pathlib import Path

import pytest

from benchmarks.harness.instance import Client
from tests.released.make_imports_sample import FIRST, SECOND, UNDONE, import_sheet
from tests.support.live import run_and_kill
from tests.support.marks import only_once

pytestmark = pytest.mark.slow

OWNER = ("--org", "rig", "--app", "game")
SAMPLES = Path(__file__).parents[1] / "released"
UNCHANGING = sorted(path.stem for path in SAMPLES.glob("*.token"))
MODELS = ["glicko2_team", "elo_performance", "margin_league"]
OPEN_CORRECTIONS = """
import json
from django.contrib.auth.models import User
from django.test import Client
from ratings.models import Correction
browser = Client(headers={"Host": "localhost"})
browser.force_login(User.objects.create_superuser("reader"))
pages = [(row.kind, f"/admin/ratings/correction/{row.pk}/change/") for row in Correction.objects.all()]
print(json.dumps([(kind, browser.get(page).status_code) for kind, page in pages]))
"""


def leaves(value, path=""):
    """Flattened, so that a later version may add fields but not lose or change one."""
    if not isinstance(value, dict | list):
        return {path: value}
    children = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: leaf for key, child in children for name, leaf in leaves(child, f"{path}/{key}").items()}


def answers_of(sample):
    return json.loads((SAMPLES / f"{sample}.json").read_text())


def assert_answers(client, answers):
    expected = leaves(answers)
    found = leaves({route: client.ok(route) for route in answers})
    # An upgrade replays, and another processor's exp and log can differ in the last bit.
    assert {name: found[name] for name in expected} == {
        name: pytest.approx(leaf, rel=1e-12) if isinstance(leaf, float) else leaf for name, leaf in expected.items()
    }


def after_the_upgrade_step(client, sample):
    """The changelog's, to rank everybody as 0.1.0 did. It changes the rules, so those are checked first."""
    answers = answers_of(sample)
    if sample.startswith("0.1.0"):
        assert_answers(client, {"rating/playlists": answers.pop("rating/playlists")})
        client.ok("rating/define", {"playlists": [{"id": model, "inactiveAfterDays": 0} for model in MODELS]})
    return answers


@pytest.fixture
def restored(new_empty_instance, template, copy_instance):
    """Make an instance with the database that a sample's release had."""

    def restore(sample):
        instance = new_empty_instance()
        instance.run("restore", SAMPLES / f"{sample}.zip")
        return instance

    return lambda sample: copy_instance(template(sample, partial(restore, sample)))


@pytest.fixture
def upgraded(restored, template, copy_instance):
    def upgrade(sample):
        instance = restored(sample)
        assert "squish" not in instance.run("upgrade").stderr
        assert "clean" in instance.run("verify").stdout
        return instance

    return lambda sample: copy_instance(template(f"{sample}-upgraded", partial(upgrade, sample)))


@pytest.mark.parametrize("sample", UNCHANGING)
def test_it_reads_and_replays_as_it_did_under_its_own_token(upgraded, sample):
    instance, token = upgraded(sample), (SAMPLES / f"{sample}.token").read_text().strip()
    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        assert_answers(client, answers := after_the_upgrade_step(client, sample))
        for playlist in answers_of(sample)["rating/playlists"]["playlists"]:
            instance.run("recompute", *OWNER, "--playlist", playlist["id"])
        with Client(server.port, token) as later:
            assert_answers(later, answers)


@pytest.mark.parametrize("sample", UNCHANGING)
@only_once
def test_the_admin_opens_each_of_its_corrections(upgraded, sample):
    instance = upgraded(sample)
    opened = json.loads(instance.run("shell", "--no-imports", "--command", OPEN_CORRECTIONS).stdout)
    assert {kind for kind, _ in opened} >= {"import", "amend", "void", "adjust", "close", "merge", "erase"}
    assert {status for _, status in opened} == {200}


@pytest.mark.parametrize("sample", UNCHANGING)
@only_once
def test_its_export_imports_to_the_same_ratings(new_instance, sample):
    instance, route = new_instance(), "rating/players?players=a,old,cheat&playlist=glicko2_team"
    token = instance.token(owner=OWNER)
    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        client.ok("rating/define", {"playlists": [{"id": "glicko2_team"}]})
        instance.run("import_matches", SAMPLES / f"{sample}.jsonl", *OWNER, "--playlist=glicko2_team")
        assert_answers(client, {route: answers_of(sample)[route]})


@only_once
def test_a_lobby_that_declares_its_playlist_again_keeps_the_defaults_that_it_was_made_with(upgraded):
    instance = upgraded("0.2.0")
    with instance.serving(workers=1) as server, Client(server.port, instance.token(owner=OWNER)) as client:
        defined = client.ok("rating/define", {"playlists": [{"id": "adaptive_team", "model": "adaptive_team"}]})
        assert defined["updated"] == 0
        assert_answers(client, answers_of("0.2.0"))


@only_once
def test_an_export_keeps_its_practice_in_a_playlist_that_has_none(new_instance):
    """The file is what 0.2.0 exports of its own sample's `adaptive_team`, when `experience` was 80 by default."""
    instance, route = new_instance(), "rating/players?players=a,old,cheat&playlist=adaptive_team"
    token = instance.token(owner=OWNER)
    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        client.ok("rating/define", {"playlists": [{"id": "adaptive_team", "model": "adaptive_team"}]})
        instance.run("import_matches", SAMPLES / "0.2.0-adaptive.jsonl", *OWNER, "--playlist=adaptive_team")
        assert_answers(client, {route: answers_of("0.2.0")[route]})


def test_a_sheet_that_an_earlier_release_imported_can_be_replaced_and_undone(restored):
    instance = restored("0.2.0-imports")
    newest = ["2024-03-01,Di,Ann,3-0", *UNDONE[1:]]
    with instance.serving(workers=1) as server, Client(server.port, instance.token(owner=OWNER)) as client:

        def ratings(playlist):
            rows = client.ok(f"rating/leaderboard?playlist={playlist}")["rows"]
            return sorted((row["name"], row["rating"], row["games"]) for row in rows)

        for playlist, rows in {"first": FIRST, "second": SECOND, "newest": newest}.items():
            client.ok("rating/define", {"playlists": [{"id": playlist, "model": "elo_performance"}]})
            import_sheet(instance, playlist, rows)
        import_sheet(instance, "club", newest, "--replace")
        assert ratings("club") == ratings("newest")
        for earlier in (ratings("second"), ratings("first"), []):
            instance.run("undo_import", *OWNER, "--playlist", "club")
            assert ratings("club") == earlier


def test_playlists_with_the_first_squish_are_recomputed_and_named(restored):
    instance = restored("0.1.0")
    done = instance.run("verify")
    assert [model for model in MODELS if f"rig / game / {model} has a squish" in done.stderr] == MODELS
    records = "Correction.objects.filter(actor='the upgrade', job__state='done', reason__contains='squish')"
    script = f"from ratings.models import Correction; print('Records:', {records}.count())"
    assert f"Records: {len(MODELS)}" in instance.run("shell", "-c", script).stdout
    # All that came before the first reset is as it was.
    before_it = ("rating/playlists", "rating/match", "rating/seasons")
    answers = {
        route: each for route, each in answers_of("0.1.0").items() if route.startswith(before_it) or "season=1" in route
    }
    with instance.serving(workers=1) as server, Client(server.port, instance.token(owner=OWNER)) as client:
        assert_answers(client, answers)
        assert client.ok("rating/players?playlist=glicko2_team&players=b")["ratings"]["b"]["rating"] == 1750


def test_an_upgrade_that_is_killed_goes_on_at_the_next_start(restored):
    sample = "0.1.0-no-squish"
    instance = restored(sample)
    for stage in (
        "django.db.migrations.operations:DeleteModel.database_forwards",
        "ratings.ledger.storage.write_changes",
        "ratings.corrections.rebuild.building:Build.publish",
        "config.operations.upgrading.run_to_completion",
    ):
        run_and_kill(instance, stage, "verify")
    with instance.serving(workers=1) as server, Client(server.port, instance.token(owner=OWNER)) as client:
        assert_answers(client, after_the_upgrade_step(client, sample))
    assert "2 of 2" in server.log.read_text()
