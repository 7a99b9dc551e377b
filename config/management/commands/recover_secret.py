import os
import secrets
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from config.operations.backups import player_key_secret_in
from integrations import database
from integrations.commands import InstalledCommand
from integrations.installation.secret_files import replace_secret
from integrations.models import Installation
from integrations.player_keys import has_right_secret, secret_fingerprint


class Command(InstalledCommand):
    help = "Bring back a lost player key secret from a backup or, if there is none, go on with a new one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        way = parser.add_mutually_exclusive_group(required=True)
        way.add_argument("--from-backup", type=Path, metavar="FILE", help="any backup of this installation")
        way.add_argument(
            "--start-afresh",
            action="store_true",
            help="make a new secret; stored player keys stay, but every account gets a new key",
        )

    def run(self, *, from_backup: Path | None, **options: Any) -> None:
        if has_right_secret():
            raise CommandError("The secret is the right one, so nothing was changed.")
        if os.environ.get("LADDERKEEP_PLAYER_KEY_SECRET", "").strip():
            raise CommandError("LADDERKEEP_PLAYER_KEY_SECRET is set to a wrong value. Correct it, or unset it first.")
        secret = player_key_secret_in(Path(from_backup)) if from_backup else secrets.token_urlsafe(48)
        if from_backup and not Installation.objects.filter(player_key_fingerprint=secret_fingerprint(secret)).exists():
            raise CommandError(f"{from_backup} is a backup of another installation, so nothing was changed.")
        replace_secret(settings.DATA_DIR / "player_key_secret", secret)
        with database.write():
            Installation.objects.update(player_key_fingerprint=secret_fingerprint(secret))
        self.stdout.write("The secret is back." if from_backup else "There is a new secret. Take a backup now.")
