from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from config.operations.backups import write_backup
from integrations.audit import COMMAND_LINE, Topic, audit
from integrations.commands import InstalledCommand
from integrations.installation.preparing import database_name, prepare_database
from integrations.models import Organization
from integrations.player_keys import has_right_secret


class Command(InstalledCommand):
    help = "Write a consistent copy of a live instance, secrets included."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--org", metavar="SLUG", help="copy only this organization")

    def prepare(self, options: dict[str, Any]) -> None:
        # A backup is what comes before an upgrade, so it must not be the thing that migrates.
        prepare_database(migrate=False)

    def run(self, *, file: Path, org: str | None, **options: Any) -> None:
        try:
            write_backup(Path(file), org)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from error
        if org:
            audit(Organization.objects.get(slug=org), COMMAND_LINE, Topic.EXPORTS, "Made a backup of the organization.")
        self.stdout.write(f"Wrote {file} from {database_name()}. It holds the secrets, so keep it private.")
        if not has_right_secret():
            self.stderr.write("It lacks the player key secret, which is missing or wrong here. See recover_secret.")
