"""A backup of one organization, and restoring it where it was deleted."""

import json
import zipfile
from datetime import timedelta
from io import StringIO

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.utils import timezone

from config.operations import backups, restoring_one
from config.operations.organization_rows import SHARED_APPS, SHARED_TABLES
from integrations.credentials import issue_credential, revoke_credential, rotate_credential
from integrations.models import Installation, Organization, Tombstone
from integrations.player_keys import secret_fingerprint
from playlists.models import Playlist
from ratings.lifecycle.deleting import request_organization_deletion, request_owner_deletion
from tests.ratings.lifecycle.test_tables import KEY, NAME, fill
from tests.support.api import erase, me
from tests.support.factories import StaffFactory
from tests.support.jobs import Crash, lapse_leases, raising, run_waiting_jobs
from tests.support.lobby import stored_rows, succeeded
from tests.test_tenancy import populate


@pytest.fixture(autouse=True)
def _secret(db, monkeypatch):
    Installation.objects.get_or_create(pk=1, player_key_fingerprint=secret_fingerprint())
    # The test's database is ready, and is inside a transaction.
    monkeypatch.setattr(restoring_one, "prepare_database", lambda: None)


@pytest.fixture
def backup(lobby, staff, tenant, tmp_path):
    populate("hush")
    fill(lobby, staff)
    backups.write_backup(tmp_path / "own.zip", tenant.slug)
    return tmp_path / "own.zip"


def restore(backup, slug):
    call_command("restore", backup, org=slug, stdout=(output := StringIO()))
    return output.getvalue()


def delete(tenant):
    request_organization_deletion(tenant)
    run_waiting_jobs()


def tenants_rows():
    """Return all rows, apart from the installation's own jobs and logs."""
    rows = stored_rows()
    rows["ratings.Job"] = [job | {"key": None, "leased_until": 0} for job in rows["ratings.Job"] if job["owner_id"]]
    left_out = {"integrations.AuditEntry", "admin.LogEntry", *SHARED_TABLES}
    return {label: table for label, table in rows.items() if label not in left_out}


def test_every_table_is_restored_or_belongs_to_the_installation():
    restored = {
        *restoring_one.FIRST,
        *restoring_one.LARGE,
        *restoring_one.LAST,
        *map(apps.get_model, restoring_one.ACCOUNTS),
    }
    others = {
        model._meta.label
        for model in set(backups.tables_of(apps)) - restored
        if model._meta.app_label not in SHARED_APPS
    }
    assert others == SHARED_TABLES | {"integrations.Installation", "integrations.AuditEntry"}


def test_it_holds_no_row_of_another_organization(backup, lobby, tenant):
    delete(Organization.objects.get(slug="hush-org"))
    own = stored_rows()
    with zipfile.ZipFile(backup) as archive:
        assert not any(b"hush" in archive.read(name) for name in archive.namelist())
        assert json.loads(archive.read("manifest.json"))["secrets"].keys() == {"player_key_secret"}
        for model in {*restoring_one.FIRST, *restoring_one.LARGE, *restoring_one.LAST} - {restoring_one.Job}:
            assert archive.read(f"{model._meta.db_table}.jsonl").count(b"\n") == len(own[model._meta.label]), model


def test_it_comes_back_exactly_and_goes_on(backup, lobby, tenant, staff):
    before, keys = tenants_rows(), succeeded(lobby.post("player/keys", {"accounts": ["1"]}))
    request_organization_deletion(tenant)
    restore(backup, tenant.slug)
    assert tenants_rows() == before
    assert succeeded(lobby.post("player/keys", {"accounts": ["1"]})) == keys
    assert "Restored the organization" in staff.get("/admin/integrations/auditentry/").text


def test_a_restore_that_dies_shows_nothing_and_leaves_nothing(backup, lobby, tenant, monkeypatch):
    delete(tenant)
    without_it = tenants_rows()
    with monkeypatch.context() as patch:
        patch.setattr(restoring_one.Restore, "_finish", lambda *_: raising(Crash())())
        with pytest.raises(Crash):
            restore(backup, tenant.slug)
    assert lobby.get("me").status_code == 401
    assert not Organization.objects.filter(slug=tenant.slug).exists()
    lapse_leases()
    run_waiting_jobs()
    assert tenants_rows() == without_it


@pytest.mark.parametrize(
    ("obstacle", "words"),
    [
        ("still here", "is here"),
        ("slug", "now has the slug"),
        ("user", "has the name of another user"),
        ("id", "have taken its ids"),
        ("secret", "from another installation"),
        ("other slug", "and not of 'hush-org'"),
        ("cut", "not a whole Ladderkeep backup"),
    ],
)
def test_anything_else_is_refused_before_a_row_is_written(backup, lobby, tenant, settings, obstacle, words):
    user, slug, player_id = tenant.staff.get(), tenant.slug, lobby.owner.players.first().pk
    if obstacle != "still here":
        delete(tenant)
    if obstacle == "slug":
        Organization.objects.create(slug=slug, name="Newcomers")
    elif obstacle == "user":
        type(user).objects.filter(pk=user.pk).update(date_joined="2001-01-01T00:00Z")
    elif obstacle == "id":
        Organization.objects.get().owners.first().players.create(pk=player_id, key="squatter")
    elif obstacle == "secret":
        settings.PLAYER_KEY_SECRET = "another"
        Installation.objects.update(player_key_fingerprint=secret_fingerprint())
    elif obstacle == "cut":
        backup.write_bytes(backup.read_bytes()[:-99])
    before = stored_rows()
    with pytest.raises(CommandError, match=words):
        restore(backup, "hush-org" if obstacle == "other slug" else slug)
    assert stored_rows() == before


def test_an_import_into_another_owner_says_that_minted_keys_will_differ(lobby, new_lobby):
    keys = succeeded(lobby.post("player/keys", {"accounts": ["1", "2"]}))["keys"]
    lobby.play(*([key] for key in keys.values()))
    export = lobby.command("export_matches")
    lobby.define(id="copy")
    assert "different keys" not in lobby.import_file(export, playlist="copy")
    assert "different keys" in new_lobby().import_file(export)


@pytest.mark.parametrize("is_the_app_deleted_first", [False, True])
def test_a_player_who_was_erased_since_stays_erased(backup, lobby, tenant, is_the_app_deleted_first):
    erase(lobby, player=KEY)
    if is_the_app_deleted_first:
        request_owner_deletion(lobby.owner)
    delete(tenant)
    assert "erased again" in restore(backup, tenant.slug)
    assert [label for label, rows in stored_rows().items() if KEY in repr(rows) or NAME in repr(rows)] == []
    assert lobby.read("rating/matches")["matches"]


def test_nobody_gets_back_in(lobby, staff, tenant, client, tmp_path):
    tenant.staff.add(removed := StaffFactory(), demoted := StaffFactory())
    spent, waiting = (tenant.invitations.create(name=name, role="owner") for name in ("Spent", "Waiting"))
    revoked, rotated = (issue_credential(organization=tenant, owner=None, scopes=[], name=name) for name in "ab")
    link = lobby.playlist().recording_links.create(name="Hall")
    Playlist.objects.update(unlisted_key="leaked")
    backups.write_backup(tmp_path / "own.zip", tenant.slug)

    tenant.staff.remove(removed)
    demoted.memberships.update(role="viewer")
    tenant.invitations.filter(pk=spent.pk).update(used_by=StaffFactory())
    revoke_credential(revoked[0])
    new_token = rotate_credential(rotated[0], overlap=timedelta(0))
    lobby.playlist().recording_links.update(revoked_at=timezone.now())
    Playlist.objects.update(unlisted_key="renewed")
    delete(tenant)
    restore(tmp_path / "own.zip", tenant.slug)

    assert [user.memberships.values_list("role", flat=True).first() for user in (removed, demoted)] == [None, "viewer"]
    assert [tenant.invitations.get(pk=row.pk).status for row in (spent, waiting)] == ["revoked", "waiting"]
    assert [me(client, token).status_code for token in (revoked[1], rotated[1], new_token)] == [401, 401, 200]
    assert lobby.playlist().recording_links.get(pk=link.pk).revoked_at
    assert lobby.playlist().unlisted_key is None


def test_where_the_deletion_is_unknown_it_says_what_may_be_back(backup, tenant):
    delete(tenant)
    Tombstone.objects.all().delete()
    assert "tokens and links that were revoked may be back" in restore(backup, tenant.slug)
    assert [invitation.status for invitation in tenant.invitations.all()] == ["revoked"]


def test_a_nonce_from_before_the_restore_stands_for_nothing(backup, lobby, tenant):
    def adjust():
        return succeeded(lobby.ask("rating/adjust", player="b", delta=5, nonce="after the backup"), 202)

    adjust()
    delete(tenant)
    restore(backup, tenant.slug)
    assert "duplicate" not in adjust()
