from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from config.operations.backups import restore_backup
from integrations.commands import InstalledCommand


class Command(InstalledCommand):
    help = "Load a backup into a new database of either kind, and its secrets into the data folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def prepare(self, options: dict[str, Any]) -> None:
        """Do nothing, because the backup brings its own schema and secrets."""

    def run(self, *, file: Path, **options: Any) -> None:
        try:
            restore_backup(Path(file))
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        self.stdout.write(f"Restored {file}.")
