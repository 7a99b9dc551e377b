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


def write_backup(path: Path) -> None:
    """Write a backup from one snapshot, while filing goes on.

    The file appears whole or not at all, and only its owner can read it.
    """
    # A file with no name vanishes with its process, so a kill leaves no partial copy, with its secrets, behind.
    with tempfile.TemporaryFile(dir=path.parent) as draft:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, database.snapshot():
            _write_tables(archive)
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


def _write_tables(archive: zipfile.ZipFile) -> None:
    manifest = Manifest(
        migrations=MigrationExecutor(connection).loader.graph.leaf_nodes(),
        secrets={"secret_key": settings.SECRET_KEY},
        columns={},
    )
    if has_right_secret():
        manifest.secrets["player_key_secret"] = settings.PLAYER_KEY_SECRET
    for model in _tables(apps):
        fields = model._meta.concrete_fields
        manifest.columns[model._meta.db_table] = [field.column for field in fields]
        with BufferedWriter(archive.open(f"{model._meta.db_table}.jsonl", "w", force_zip64=True)) as lines:
            for row in model._base_manager.order_by().values_list(*(field.attname for field in fields)).iterator(5000):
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
            _load_tables(archive, manifest, _tables(migrations.loader.project_state(manifest.migrations).apps))
    except DAMAGE as error:
        raise _cannot_restore(f"{path} is not a whole Ladderkeep backup ({error})") from error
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
        raise _cannot_restore("the backup was made by a later version of Ladderkeep")
    given = os.environ.get("LADDERKEEP_PLAYER_KEY_SECRET", "")
    if given not in ("", manifest.secrets.get("player_key_secret", given)):
        raise _cannot_restore("LADDERKEEP_PLAYER_KEY_SECRET is set, and is not the backup's")
    with connection.cursor() as cursor:
        for table in {"auth_user", "integrations_organization"} & set(connection.introspection.table_names()):
            if cursor.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone():
                raise _cannot_restore("this database is in use. Restore into a new one, before the first serve")


def _load_tables(archive: zipfile.ZipFile, manifest: Manifest, tables: list[Any]) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), list(manifest.columns)):
            cursor.execute(statement)
        for model in tables:
            table = model._meta.db_table
            by_column = {field.column: field for field in model._meta.concrete_fields}
            fields = [by_column[column] for column in manifest.columns[table]]
            database.load_rows(table, manifest.columns[table], _rows(archive, table, fields))
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _rows(archive: zipfile.ZipFile, table: str, fields: list[Any]) -> Iterator[list[Any]]:
    converted = [(index, field) for index, field in enumerate(fields) if isinstance(field, CONVERTED)]
    with archive.open(f"{table}.jsonl") as lines:
        for row in map(msgspec.json.decode, lines):
            for index, field in converted:
                row[index] = field.get_db_prep_save(field.to_python(row[index]), connection)
            yield row


def _tables(registry: Any) -> list[Any]:
    return [model for model in registry.get_models(include_auto_created=True) if not model._meta.proxy]


def _cannot_restore(cause: str) -> UserError:
    return UserError(f"Nothing was restored: {cause}.")
