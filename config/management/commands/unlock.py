from argparse import ArgumentParser
from typing import Any

from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.core.management import CommandError

from integrations.accounts import two_factor
from integrations.audit import COMMAND_LINE
from integrations.commands import InstalledCommand


class Command(InstalledCommand):
    help = "Let a user back in: turn their two-factor sign-in off, and lift their lockouts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def run(self, *, username: str, **options: Any) -> None:
        user = User.objects.filter(username=username).first()
        if user is None:
            raise CommandError(f"There is no user {username!r}.")
        two_factor.turn_off(user, actor=COMMAND_LINE)
        AccessAttempt.objects.filter(username=username).delete()
        self.stdout.write(f"{username} can sign in with their password. If it is lost too, run changepassword.")
