"""A backup is a zip file: the secrets, the migrations applied, and each table as JSON Lines.

It is the same for both databases, so restoring one is also the way from SQLite to PostgreSQL.
"""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from io import BufferedWriter
from pathlib import Path
from typing import Any

import msgspec
from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from config.operations.organization_rows import OrganizationRows
from integrations import database
from integrations.installation.secret_files import replace_secret
from integrations.player_keys import has_right_secret
from integrations.refusal import UserError

MANIFEST = "manifest.json"
SECRETS = {"secret_key", "player_key_secret"}
DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, msgspec.DecodeError)
# JSON gives back every other kind of value as the database takes it.
CONVERTED = (models.DateTimeField, models.JSONField, models.BinaryField, models.UUIDField)


class Manifest(msgspec.Struct):
    migrations: list[tuple[str, str]]
    secrets: dict[str, str]
    columns: dict[str, list[str]]
    # A restored database goes on from these, so that it gives no id of the old one to another row.
    last_ids: dict[str, int] = {}
    # The slug of the one organization in the backup. None for a backup of everything.
    organization: str | None = None


def write_backup(path: Path, slug: str | None = None) -> None:
    """Write a backup of everything, or of one organization, from one snapshot, while filing goes on.

    The file appears whole or not at all, and only its owner can read it.
    """
    # A file with no name vanishes with its process, so a kill leaves no partial copy, with its secrets, behind.
    with tempfile.TemporaryFile(dir=path.parent) as draft:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, database.snapshot():
            _write_tables(archive, slug)
        draft.seek(0)
        # The name is always the same, so the next backup removes whatever a kill at this moment leaves.
        copy = path.with_name(f".{path.name}.partial")
        copy.unlink(missing_ok=True)
        copy.touch(mode=0o600, exist_ok=False)
        try:
            with copy.open("wb") as file:
                shutil.copyfileobj(draft, file)
                file.flush()
                os.fsync(file.fileno())
            copy.replace(path)
        finally:
            copy.unlink(missing_ok=True)


def _write_tables(archive: zipfile.ZipFile, slug: str | None) -> None:
    organization = None if slug is None else OrganizationRows(slug)
    manifest = Manifest(
        migrations=MigrationExecutor(connection).loader.graph.leaf_nodes(),
        # That secret signs sessions, which one organization does not need.
        secrets={} if organization else {"secret_key": settings.SECRET_KEY},
        columns={},
        last_ids=database.last_ids(tables_of(apps)),
        organization=slug,
    )
    if has_right_secret():
        manifest.secrets["player_key_secret"] = settings.PLAYER_KEY_SECRET
    for model in tables_of(apps):
        fields = model._meta.concrete_fields
        manifest.columns[model._meta.db_table] = [field.column for field in fields]
        with BufferedWriter(archive.open(f"{model._meta.db_table}.jsonl", "w", force_zip64=True)) as lines:
            rows = organization.of(model) if organization else model._base_manager.all()
            columns = [organization.column(field) if organization else field.attname for field in fields]
            for row in rows.order_by().values_list(*columns).iterator(5000):
                lines.write(msgspec.json.encode(row) + b"\n")
    archive.writestr(MANIFEST, msgspec.json.encode(manifest))


def restore_backup(path: Path) -> None:
    """Restore into an unused database, at the backup's own schema. The next start migrates it from there."""
    database.check_pooler()
    database.check_server(will_migrate=lambda: True)
    try:
        with zipfile.ZipFile(path) as archive, database.migration_lock():
            manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
            migrations = MigrationExecutor(connection)
            _check_restorable(manifest, migrations)
            migrations.migrate(manifest.migrations)
            _load_tables(archive, manifest, tables_of(migrations.loader.project_state(manifest.migrations).apps))
    except DAMAGE as error:
        raise cannot_restore(f"{path} is not a whole Ladderkeep backup ({error})") from error
    for name in SECRETS & manifest.secrets.keys():
        replace_secret(settings.DATA_DIR / name, manifest.secrets[name])


def player_key_secret_in(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            return msgspec.json.decode(archive.read(MANIFEST), type=Manifest).secrets["player_key_secret"]
    except (OSError, *DAMAGE) as error:
        raise UserError(f"{path} is not a Ladderkeep backup that holds the secret ({error}).") from error


def _check_restorable(manifest: Manifest, migrations: MigrationExecutor) -> None:
    if not set(manifest.migrations) <= migrations.loader.graph.nodes.keys():
        raise cannot_restore("the backup was made by a later version of Ladderkeep")
    given = os.environ.get("LADDERKEEP_PLAYER_KEY_SECRET", "")
    if given and given != manifest.secrets.get("player_key_secret", given):
        raise cannot_restore("LADDERKEEP_PLAYER_KEY_SECRET is set, and is not the backup's")
    if is_in_use():
        raise cannot_restore(
            "this database is in use. Restore into a new one before its first serve, or restore one organization"
        )


def is_in_use() -> bool:
    tables = {"auth_user", "integrations_organization"} & set(connection.introspection.table_names())
    with connection.cursor() as cursor:
        return any(cursor.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in tables)


def _load_tables(archive: zipfile.ZipFile, manifest: Manifest, tables: list[Any]) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), list(manifest.columns)):
            cursor.execute(statement)
        for model in tables:
            columns = manifest.columns[model._meta.db_table]
            database.load_rows(model._meta.db_table, columns, rows_in(archive, model, columns))
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
        database.skip_ids(manifest.last_ids)


def rows_in(archive: zipfile.ZipFile, model: Any, columns: list[str]) -> Iterator[list[Any]]:
    by_column = {field.column: field for field in model._meta.concrete_fields}
    fields = [by_column[column] for column in columns]
    converted = [(index, field) for index, field in enumerate(fields) if isinstance(field, CONVERTED)]
    with archive.open(f"{model._meta.db_table}.jsonl") as lines:
        for row in map(msgspec.json.decode, lines):
            for index, field in converted:
                row[index] = field.get_db_prep_save(field.to_python(row[index]), connection)
            yield row


def tables_of(registry: Any) -> list[Any]:
    return [model for model in registry.get_models(include_auto_created=True) if not model._meta.proxy]


def cannot_restore(cause: str) -> UserError:
    return UserError(f"Nothing was restored: {cause}.")
