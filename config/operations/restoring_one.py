"""Restore one organization, with the ids that it had, because its keys and addresses are made from them.

In a database that is in use, the rows go in a chunk at a time, hidden as if the organization were being deleted. The
restore holds the job of that deletion, and finishes it as it unhides them. So if it is killed, a worker deletes them.
"""

import fcntl
import os
import secrets
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import AutoField

from config.operations.backups import DAMAGE, MANIFEST, Manifest, cannot_restore, is_in_use, restore_backup, rows_in
from integrations import database
from integrations import models as tenants
from integrations.audit import COMMAND_LINE, Topic, audit
from integrations.installation.preparing import prepare_database
from integrations.player_keys import has_right_secret
from playlists.models import Generation, Playlist, RuleSet
from ratings import models
from ratings.jobs.leases import BACK_IN_QUEUE, LEASE_MICROSECONDS, Lease, LeaseLost
from ratings.jobs.queue import enqueue
from ratings.ledger.replay import no_progress
from ratings.lifecycle.deleting import OWNER_TABLES, PLAYLIST_TABLES
from ratings.lifecycle.erasing import erase, prepare_erasure
from ratings.lifecycle.tombstones import erased_since_the_backup, withdraw_old_access
from ratings.models import Job, Player
from ratings.worker.running import run_to_completion

Row = dict[str, Any]

HIDDEN: list[Any] = [tenants.Organization, tenants.Owner, Playlist]
# These refer to each other, so they go in together.
FIRST: list[Any] = [*HIDDEN, RuleSet, Generation, tenants.Credential, models.RecordingLink]
ACCOUNTS = ["auth.User", "otp_totp.TOTPDevice", "otp_static.StaticDevice", "otp_static.StaticToken"]
# These would let somebody in, or give a worker something to do, so they go in as the organization is unhidden.
LAST: list[Any] = [
    *(tenants.Membership, tenants.Invitation, tenants.Token, tenants.Usage, tenants.OrganizationUsage),
    *(tenants.RefusalCount, tenants.RefusedRequest, models.Webhook, models.Delivery, models.Feed),
    *(models.Upload, models.GameMap, models.Calibration, models.Tuning, models.Review, models.Night),
]
LARGE: list[Any] = [
    model for model in dict.fromkeys([Player, Job, *reversed(PLAYLIST_TABLES), *OWNER_TABLES]) if model not in LAST
]


def restore_organization(path: Path, slug: str) -> bool:
    """Return whether the erasures and revocations since the backup are known here, and so were applied again."""
    try:
        with _scratch_folder() as folder, zipfile.ZipFile(own := _own_backup(path, slug, folder)) as archive:
            if archive.testzip():
                raise zipfile.BadZipFile("a table is damaged")
            if not is_in_use():
                restore_backup(own)
                with database.write():
                    return withdraw_old_access(tenants.Organization.objects.get(slug=slug))
            prepare_database()
            return Restore(archive).run()
    except DAMAGE as error:
        raise cannot_restore(f"{path} is not a whole Ladderkeep backup ({error})") from error


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """An empty folder. Its name is fixed, so the next restore removes what a killed one left in it."""
    folder = settings.DATA_DIR / "restoring"
    with (settings.DATA_DIR / "restoring.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder)


def _own_backup(path: Path, slug: str, folder: Path) -> Path:
    """A backup of only this organization, at the current schema. Any other is first opened in `folder`."""
    with zipfile.ZipFile(path) as archive:
        manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
    if manifest.organization not in (None, slug):
        raise cannot_restore(f"this is a backup of {manifest.organization!r}, and not of {slug!r}")
    if "player_key_secret" not in manifest.secrets:
        raise cannot_restore("the backup lacks the player key secret, so its keys could not be made again")
    todays_migrations = MigrationExecutor(connection).loader.graph.leaf_nodes()
    if manifest.organization and set(manifest.migrations) == set(todays_migrations):
        return path
    ours = ("LADDERKEEP_", "DATABASE_URL")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    environment |= {"LADDERKEEP_DATA_DIR": str(folder), "PYTHONPATH": str(settings.BASE_DIR)}
    for command in (["restore", str(path.resolve())], ["upgrade"], ["backup", "own.zip", f"--org={slug}"]):
        program = [sys.executable, "-m", "config.cli", *command]
        done = subprocess.run(program, env=environment, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode:
            cause = done.stderr.strip().rpartition("CommandError: ")[2].removeprefix("Nothing was restored: ")
            raise cannot_restore(f"the backup cannot be used. {cause[:1].upper()}{cause[1:].rstrip('.')}")
    return folder / "own.zip"


class Restore:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
        [self._organization] = self._rows(tenants.Organization)
        self._waiting_jobs: list[int] = []

    def run(self) -> bool:
        if not has_right_secret() or self._manifest.secrets["player_key_secret"] != settings.PLAYER_KEY_SECRET:
            raise cannot_restore(
                "the backup is from another installation, and its player keys would differ here. "
                "Restore it into a new database, before that is first served"
            )
        self._wait_for_deletion()
        self._check_nothing_is_taken()
        for table, last in self._manifest.last_ids.items():
            with database.write():
                database.skip_ids({table: last})
        lease = self._begin()
        try:
            with lease.kept_alive():
                self._load_large_tables(lease)
                is_up_to_date = self._finish(lease)
        except LeaseLost:
            raise cannot_restore("it stalled, and a server has deleted what it had written. Run it again") from None
        database.gather_statistics()
        return is_up_to_date

    def _rows(self, model: Any) -> Iterator[Row]:
        columns = self._manifest.columns[model._meta.db_table]
        for row in rows_in(self._archive, model, columns):
            yield dict(zip(columns, row, strict=True))

    def _wait_for_deletion(self) -> None:
        """Finish deleting the organization, or what a restore that was killed has left of it."""
        deletions = Job.objects.filter(kind=Job.Kind.DELETE, arguments__deleted_organization=self._organization["id"])
        for job in deletions.filter(finished_at=None):
            run_to_completion(job, no_progress)

    def _check_nothing_is_taken(self) -> None:
        slug = self._organization["slug"]
        if tenants.Organization.objects.filter(pk=self._organization["id"]).exists():
            raise cannot_restore(f"the organization {slug!r}, or another that has its id, is here. Delete it first")
        if tenants.Organization.objects.filter(slug=slug).exists():
            raise cannot_restore(f"another organization now has the slug {slug!r}. Give that one another slug first")
        for user in self._new_accounts()[User]:
            if User.objects.filter(username=user["username"]).exists():
                raise cannot_restore(f"its member {user['username']!r} has the name of another user here")
        rows_by_model: dict[Any, Iterable[Row]] = {model: self._rows(model) for model in (*FIRST, *LARGE, *LAST)}
        rows_by_model |= self._new_accounts()
        rows_by_model[tenants.AuditEntry] = self._lost_audit_entries()
        for model, rows in rows_by_model.items():
            if isinstance(model._meta.pk, AutoField):
                for ids in database.in_batches(row["id"] for row in rows):
                    if model._base_manager.filter(pk__in=ids).exists():
                        taken = model._meta.verbose_name_plural
                        raise cannot_restore(f"other {taken} here have taken its ids. Restore it into a new database")

    def _new_accounts(self) -> dict[Any, list[Row]]:
        """The accounts that are not here. An existing account keeps its current password and authenticator app."""
        user_model, totp, static, codes = map(apps.get_model, ACCOUNTS)
        users = [
            user
            for user in self._rows(user_model)
            if not User.objects.filter(pk=user["id"], date_joined=_moment(user["date_joined"])).exists()
        ]
        user_ids = {user["id"] for user in users}
        devices = {model: [row for row in self._rows(model) if row["user_id"] in user_ids] for model in (totp, static)}
        device_ids = {device["id"] for device in devices[static]}
        return {
            user_model: users,
            **devices,
            codes: [row for row in self._rows(codes) if row["device_id"] in device_ids],
        }

    def _begin(self) -> Lease:
        with database.write():
            for model in FIRST:
                rows = list(self._rows(model))
                _insert(model, [row | _hiding(row) for row in rows] if model in HIDDEN else rows)
            job = Job.objects.create(
                kind=Job.Kind.DELETE,
                arguments={"deleted_organization": self._organization["id"]},
                state=Job.State.RUNNING,
                lease=secrets.token_hex(16),
                leased_until=database.clock() + LEASE_MICROSECONDS,
            )
        return Lease([job], job.lease)

    def _load_large_tables(self, lease: Lease) -> None:
        for model in LARGE:
            for chunk in database.in_batches(self._rows_to_load(model), database.CHUNK_ROWS):
                database.check_disk_space()
                with database.write():
                    lease.check()
                    _insert(model, chunk)
                database.let_others_write()

    def _rows_to_load(self, model: Any) -> Iterator[Row]:
        if model is Player:
            # A merged key refers to another player, who has to be there first.
            yield from (row for row in self._rows(model) if row["merged_into_id"] is None)
            yield from (row for row in self._rows(model) if row["merged_into_id"] is not None)
            return
        for row in self._rows(model):
            if model is Job:
                row["key"] = None
                if row["finished_at"] is None:
                    # No worker may take it yet.
                    self._waiting_jobs.append(row["id"])
                    row |= {"state": Job.State.DONE.value, "finished_at": row["created_at"]}
            yield row

    def _finish(self, lease: Lease) -> bool:
        erased = erased_since_the_backup(self._organization["id"])
        erasures = [prepare_erasure(player.owner, player.handle) for player in erased]
        with database.write():
            for model, rows in self._new_accounts().items():
                _insert(model, rows)
            for model in LAST:
                _insert(model, list(self._rows(model)))
            _insert(tenants.AuditEntry, self._lost_audit_entries())
            for model in HIDDEN:
                for row in self._rows(model):
                    model._base_manager.filter(pk=row["id"]).update(**{name: row[name] for name in _hiding(row)})
                    if model is tenants.Owner and row["being_deleted"]:
                        enqueue(Job.Kind.DELETE, owner_id=None, deleted_owner=row["id"])
            for jobs in database.in_batches(self._waiting_jobs):
                Job.objects.filter(id__in=jobs).update(**BACK_IN_QUEUE, finished_at=None)
            organization = tenants.Organization.objects.get(pk=self._organization["id"])
            audit(organization, COMMAND_LINE, Topic.SETTINGS, "Restored the organization from a backup.")
            if erasures:
                erase(erasures, actor=COMMAND_LINE, reason="They had been erased since the backup.")
            lease.finish()
            return withdraw_old_access(organization)

    def _lost_audit_entries(self) -> list[Row]:
        """The log outlives a deletion, so often no entry is lost."""
        kept = tenants.AuditEntry.objects.filter(organization=self._organization["id"])
        kept_ids = set(kept.values_list("id", flat=True))
        return [row for row in self._rows(tenants.AuditEntry) if row["id"] not in kept_ids]


def _hiding(row: Row) -> Row:
    return {"being_deleted": True, "slug": f"~{row['id']}"} | ({"published": False} if "published" in row else {})


def _moment(stored: Any) -> Any:
    """SQLite takes times as text, in UTC."""
    return datetime.fromisoformat(stored).replace(tzinfo=UTC) if isinstance(stored, str) else stored


def _insert(model: Any, rows: list[Row]) -> None:
    if rows:
        database.load_rows(model._meta.db_table, list(rows[0]), (list(row.values()) for row in rows))
