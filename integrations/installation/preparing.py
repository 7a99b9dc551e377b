import logging

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.dispatch import Signal

from integrations import database
from integrations.installation.secret_files import read_secret, stored_secret
from integrations.models import Installation
from integrations.player_keys import secret_fingerprint
from integrations.refusal import UserError

log = logging.getLogger("ladderkeep.upgrade")

# Sent at every start, under the migration lock, for upgrade work that needs the current code.
migrated = Signal()


def prepare_database(*, migrate: bool = True, may_install: bool = False) -> None:
    """Check the database and bring it up to date. An empty database is refused unless `may_install` is set."""
    database.check_pooler()
    database.check_server(will_migrate=_has_migrations_to_apply)
    with database.migration_lock():
        is_installed = bool(MigrationRecorder(connection).applied_migrations())
        if not is_installed:
            if not may_install:
                raise UserError(
                    f"There is no installation in {database_name()}. To work on a running server, give this command "
                    "that server's LADDERKEEP_DATA_DIR and DATABASE_URL. To start a new one, run serve."
                )
            log.info(f"Making a new installation in {database_name()}")
        if _has_migrations_to_apply():
            if not migrate:
                raise UserError("This database belongs to an earlier version. Use that version's command.")
            call_command("migrate", interactive=False, verbosity=0)
        if migrate:
            migrated.send(None)
        is_new = not Installation.objects.exists()
        if not settings.PLAYER_KEY_SECRET:
            # Read the file again, because a server that started at the same time may have just created it.
            read = stored_secret if is_new else read_secret
            settings.PLAYER_KEY_SECRET = read(settings.DATA_DIR / "player_key_secret")
        if is_new:
            Installation.objects.create(pk=1, player_key_fingerprint=secret_fingerprint())


def database_name() -> str:
    """For messages, so without the password."""
    database_settings = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"the SQLite database {database_settings['NAME']}"
    return f"the PostgreSQL database {database_settings['NAME']} on {database_settings['HOST'] or 'this machine'}"


def _has_migrations_to_apply() -> bool:
    migrations = MigrationExecutor(connection)
    return bool(migrations.migration_plan(migrations.loader.graph.leaf_nodes()))
