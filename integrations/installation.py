"""Bringing a database up to date, and checking that it is ours."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.dispatch import Signal

from integrations import database
from integrations.models import Installation
from integrations.player_keys import secret_fingerprint
from integrations.refusal import UserError

# Sent at every start, under the migration lock, for the work of an upgrade that a migration leaves to today's code.
migrated = Signal()


def prepare_database(*, migrate: bool = True) -> None:
    with database.migration_lock():
        migrations = MigrationExecutor(connection)
        if migrations.migration_plan(migrations.loader.graph.leaf_nodes()):
            if not migrate:
                raise UserError("This database is new, or belongs to an earlier version. Use that version's command.")
            call_command("migrate", interactive=False, verbosity=0)
        if migrate:
            migrated.send(None)
        installation, _ = Installation.objects.get_or_create(
            pk=1, defaults={"player_key_fingerprint": secret_fingerprint()}
        )
    if installation.player_key_fingerprint != secret_fingerprint():
        raise UserError(
            "The player key secret is not the one this database was made with, and would rename every player. "
            f"Restore {settings.DATA_DIR / 'player_key_secret'} or set LADDERKEEP_PLAYER_KEY_SECRET."
        )
