"""Every table is classified in tests/support/tables.py, and its classification agrees with what happens to it."""

import re
from datetime import UTC, datetime

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import models
from django.utils import timezone

from integrations import database
from integrations.models import AuditEntry, Credential, Installation, Organization, Owner, Tombstone
from integrations.times import from_datetime
from playlists.models import Generation, Playlist
from ratings.analysis.matchmaking.nights import change_night
from ratings.connectors.webhooks.subscribing import renew_secret
from ratings.filing.manual_entry import FormToken, ManualMatch
from ratings.filing.recording_links import record_from_link
from ratings.jobs.queue import enqueue
from ratings.ledger.results import decode_result
from ratings.lifecycle.deleting import (
    OWNER_TABLES,
    PLAYLIST_PATHS,
    PLAYLIST_TABLES,
    request_organization_deletion,
    request_playlist_deletion,
)
from ratings.models import Calibration, Entry, Job, Player, RewrittenPlayer, StagedPlayer, Start, Tuning, Webhook
from tests.support.admin import player_url, playlist_url, upload
from tests.support.api import erase
from tests.support.fair_play import add_flag
from tests.support.jobs import run_waiting_jobs, tick
from tests.support.lobby import result
from tests.support.matchzy import play_map
from tests.support.tables import TABLES, Deleted, Times

# These apps hold staff accounts and their sign-ins, which belong to no tenant and name no player.
ACCOUNT_APPS = {"auth", "axes", "contenttypes", "otp_static", "otp_totp", "sessions"}
# Django deletes these with their cascades. Rows that are deleted in chunks do not cascade.
CASCADING = {Playlist, Owner, Credential, Organization}
BY_MODEL = {table.model: table for table in TABLES}
KEY, NAME = "k7QxErase9TzW4bNd2Lm", "Quillon"
FUTURE = datetime(2040, 1, 9, tzinfo=UTC)

each_table = pytest.mark.parametrize("table", TABLES, ids=lambda table: table.model.__name__)


def foreign_keys(model):
    return [field for field in model._meta.concrete_fields if field.is_relation]


def columns(model):
    return {field.attname for field in model._meta.concrete_fields}


def cascades_from(model):
    """Return the tables whose deletion by Django takes every row of this one."""
    keys = [key for key in foreign_keys(model) if key.remote_field.on_delete is models.CASCADE and not key.null]
    parents = {key.related_model for key in keys} & BY_MODEL.keys()
    through = (parent for parent in parents if BY_MODEL[parent].deleted == Deleted.BY_CASCADE)
    return (parents & CASCADING).union(*map(cascades_from, through))


def tables_with_rows():
    return {table.model for table in TABLES if table.model._base_manager.exists()}


def tables_that_mention(pattern):
    return {model for model in BY_MODEL if re.search(pattern, repr(list(model._base_manager.values())), re.IGNORECASE)}


def future_columns(model):
    """Return the columns that hold a time between a year before `FUTURE` and a year after it."""
    start, end = FUTURE.replace(year=2039), FUTURE.replace(year=2041)
    spans = {
        models.DateTimeField: (start, end),
        models.BigIntegerField: (from_datetime(start), from_datetime(end)),
    }
    fields = [field for field in model._meta.concrete_fields if type(field) in spans]
    rows = model._base_manager
    return {field.name for field in fields if rows.filter(**{f"{field.name}__range": spans[type(field)]}).exists()}


def fill(lobby, staff):
    """Put a row in every table, and a player's key or name wherever one can be. Extend this for a new table."""
    playlist = lobby.playlist()
    lobby.play([{"player": KEY, "name": "Earlier"}], "b", matchId=f"{KEY}-1", nonce="once")
    lobby.play("b", "c", matchId="moved")
    lobby.play("cheat", "b")
    lobby.play("old", "c")
    lobby.correct("rating/amend", matchId="moved", playedAt=1_600_000_000, **result("c", "b"))
    lobby.correct("player/ban", player="cheat", voidMatches=True)
    lobby.correct("rating/seed", players=[{"player": KEY, "rating": 1700}, {"player": "c", "rating": 1400}])
    lobby.correct("player/merge", **{"from": "old", "into": KEY}, reason=f"This is {NAME}.")
    lobby.close_season()
    lobby.correct("rating/season/finalize", season=1, actor=NAME)
    typed = ManualMatch(decode_result(Entry.objects.get(match_id="moved").body), [], None)
    link = playlist.recording_links.create(name="Hall")
    record_from_link(link, typed._replace(follows=Entry.objects.get(match_id="moved").pk), FormToken("a", "b"))
    change_night(link, coming=[Player.objects.get(key=KEY).pk], going=[], tables=1, side_size=1)
    lobby.define(placementGames=1)
    staff.post(player_url(KEY, "change"), {"name": NAME})
    for event in play_map("12")[:-1]:
        lobby.post("ingest/matchzy/ranked", event)
    upload(staff, lobby, f"date,winner,loser\n2020-01-01,{NAME},Bo\n")
    table = SimpleUploadedFile("ratings.csv", f"player_key,name,rating\n{KEY},{NAME},1800\nnew,Di,1600\n".encode())
    assert staff.post(playlist_url(lobby, "seed"), {"file": table}).status_code == 302
    lobby.get("rating/seasons", playlist=KEY)
    run_waiting_jobs()
    lobby.read("events")
    lobby.command("review")
    lobby.owner.organization.invitations.create(name="A colleague")
    add_flag(playlist, KEY, reason=f"{NAME} had a bad night.")
    # A receiver, a long history or a rebuild in progress would be needed to make these rows in the usual way.
    webhook = Webhook.objects.create(owner=lobby.owner, url="https://example.invalid/", why_paused="A test.")
    renew_secret(webhook)
    webhook.deliveries.create(at=timezone.now(), status=400, answer=f"Who is {NAME}?")
    fit = {"base_rule_set_id": 1, "matches": 1, "confidence": 1, "size_advantage": 0, "through": database.clock()}
    Calibration.objects.update_or_create(playlist=playlist, defaults=fit)
    Tuning.objects.update_or_create(playlist=playlist, defaults={"at": database.clock(), "matches": 1, "job_id": 1})
    generation, player = lobby.playlist().generation, Player.objects.get(key="b")
    Start.objects.create(playlist=playlist, player=player, added=0, at=database.clock(), lead=0, deviation=99)
    RewrittenPlayer.objects.create(generation=generation, player=player)
    StagedPlayer.objects.create(owner_id=lobby.owner.pk, generation_id=generation.pk, player_id=player.pk)


@pytest.fixture
def full(lobby, staff):
    fill(lobby, staff)
    return lobby


def test_every_table_is_classified_once():
    stored = [model for model in apps.get_models() if not model._meta.proxy]
    expected = sorted(model._meta.label for model in stored if model._meta.app_label not in ACCOUNT_APPS)
    assert sorted(table.model._meta.label for table in TABLES) == expected, "See tests/support/tables.py."


@each_table
def test_the_way_to_delete_a_table_suits_its_columns(table):
    belongs_to_a_playlist = "playlist_id" in columns(table.model) or table.model in PLAYLIST_PATHS
    if table.deleted == Deleted.BY_CASCADE:
        assert cascades_from(table.model) & ({Playlist} if belongs_to_a_playlist else CASCADING)
    else:
        assert (Deleted.WITH_PLAYLIST in table.deleted) == belongs_to_a_playlist
    # The audit log is meant to outlive its organization.
    if table.deleted == Deleted.NEVER and table.model is not AuditEntry:
        assert [column for column in columns(table.model) if column.endswith("_id")] == []


@pytest.mark.parametrize(
    ("how", "order"), [(Deleted.WITH_PLAYLIST, PLAYLIST_TABLES), (Deleted.WITH_OWNER, OWNER_TABLES)]
)
def test_a_large_table_is_deleted_in_chunks_before_those_that_it_refers_to(how, order):
    assert set(order) == {table.model for table in TABLES if how in table.deleted}
    for position, model in enumerate(order):
        assert [key for key in foreign_keys(model) if key.db_constraint and key.related_model in order[:position]] == []


@each_table
def test_a_table_is_swept_if_its_rows_belong_to_a_generation(table):
    # A playlist only points at its published generation.
    names_a_generation = bool(columns(table.model) & {"added", "generation_id"}) and table.model is not Playlist
    assert table.swept == (names_a_generation or table.model is Generation)


def test_deleting_a_playlist_and_then_its_tenant_empties_the_tables_that_it_should(full):
    assert BY_MODEL.keys() - tables_with_rows() <= {Installation, Tombstone}, "Extend `fill`."
    request_playlist_deletion(full.playlist())
    run_waiting_jobs()
    assert [model for model in tables_with_rows() if BY_MODEL[model].deleted == Deleted.WITH_PLAYLIST] == []
    request_organization_deletion(full.owner.organization)
    run_waiting_jobs()
    # The deletion's own jobs have no owner.
    assert not Job.objects.exclude(owner=None)
    assert [model for model in tables_with_rows() - {Job} if BY_MODEL[model].deleted != Deleted.NEVER] == []


def test_only_tables_marked_as_erased_name_a_player_and_none_does_after_an_erasure(full):
    assert [model for model in tables_that_mention(f"{KEY}|{NAME}") if not BY_MODEL[model].erased] == []
    erase(full, player=KEY)
    assert tables_that_mention(f"{KEY}|{NAME}") == set()


def test_redating_leaves_no_future_time_in_the_tables_that_it_covers(lobby, staff, travel, monkeypatch):
    lobby.play("a", "b")
    right_clock = database.clock
    with monkeypatch.context() as ahead:
        travel(FUTURE.year, FUTURE.month, FUTURE.day)
        ahead.setattr(timezone, "now", lambda: FUTURE)
        staff.force_login(lobby.owner.organization.staff.get())
        tick()
        fill(lobby, staff)
    monkeypatch.setattr(database, "clock", right_clock)
    assert [table.model for table in TABLES if table.times == Times.NONE and future_columns(table.model)] == []

    enqueue(Job.Kind.REDATE, owner_id=lobby.owner.pk)
    run_waiting_jobs()
    left = {table.model.__name__: future_columns(table.model) for table in TABLES if table.times == Times.REDATED}
    assert {name: names for name, names in left.items() if names} == {}


def test_a_seeding_is_undone_whole_after_redating(lobby, travel, monkeypatch):
    lobby.play("a", "b")
    right_clock = database.clock
    travel(FUTURE.year, FUTURE.month, FUTURE.day)
    seeding = lobby.correct("rating/seed", players=[{"player": key, "rating": 1700} for key in "xyz"])
    monkeypatch.setattr(database, "clock", right_clock)
    enqueue(Job.Kind.REDATE, owner_id=lobby.owner.pk)
    run_waiting_jobs()
    lobby.correct("rating/void", adjustment=seeding)
    assert sorted(row["player"] for row in lobby.board()) == ["a", "b"]
