from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from config.operations.backups import write_backup
from integrations.commands import InstalledCommand
from integrations.installation.preparing import database_name, prepare_database
from integrations.player_keys import has_right_secret


class Command(InstalledCommand):
    help = "Write a consistent copy of a live instance, secrets included."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def prepare(self, options: dict[str, Any]) -> None:
        # A backup is what comes before an upgrade, so it must not be the thing that migrates.
        prepare_database(migrate=False)

    def run(self, *, file: Path, **options: Any) -> None:
        try:
            write_backup(Path(file))
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from error
        self.stdout.write(f"Wrote {file} from {database_name()}. It holds the secrets, so keep it private.")
        if not has_right_secret():
            self.stderr.write("It lacks the player key secret, which is missing or wrong here. See recover_secret.")
