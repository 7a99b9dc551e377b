from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandError

from config.operations.backups import restore_backup
from config.operations.restoring_one import restore_organization
from integrations.commands import InstalledCommand

KEPT = (
    "Players who were erased since the backup are erased again. Members, tokens, invitations and links that had "
    "ended by the deletion stay ended."
)
MAY_BE_BACK = (
    "What happened after the backup is not known here. Players who were erased since, members who were removed, and "
    "tokens and links that were revoked may be back. Erase, remove and revoke them again."
)


class Command(InstalledCommand):
    help = "Load a backup into a new database of either kind, and its secrets into the data folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--org", metavar="SLUG", help="restore only this organization, also into a live database")

    def prepare(self, options: dict[str, Any]) -> None:
        """Do nothing, because the backup brings its own schema and secrets."""

    def run(self, *, file: Path, org: str | None, **options: Any) -> None:
        try:
            if org is None:
                restore_backup(Path(file))
                note = MAY_BE_BACK
            elif restore_organization(Path(file), org):
                note = KEPT
            else:
                note = f"Its waiting invitations are revoked. {MAY_BE_BACK}"
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        self.stdout.write(f"Restored {org} from {file}." if org else f"Restored {file}.")
        self.stdout.write(note)
        if User.objects.exists() and not User.objects.filter(is_superuser=True).exists():
            self.stdout.write("This installation has no superuser yet. Make one with: ladderkeep createsuperuser")
