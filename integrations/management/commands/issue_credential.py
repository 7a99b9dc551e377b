from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from integrations import database
from integrations.audit import COMMAND_LINE, Topic, audit
from integrations.commands import InstalledCommand, add_owner_arguments
from integrations.credentials import issue_credential
from integrations.models import DEFAULT_RATE_LIMIT, Scope
from integrations.owners import ensure_organization, ensure_owner


class Command(InstalledCommand):
    help = "Issue a credential and print its token. Its organization, app and server are created if they are missing."
    # A data folder that has a secret belongs to an installation, whose DATABASE_URL may have been left out.
    may_install = not (settings.DATA_DIR / "player_key_secret").exists()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_owner_arguments(parser, required=False)
        parser.add_argument("--scope", action="append", required=True, choices=Scope.values)
        parser.add_argument("--rate-limit", type=int, default=DEFAULT_RATE_LIMIT, help="requests a minute; 0: no limit")
        parser.add_argument("--name", default="Issued on the command line", help="the credential's name in the admin")

    def run(self, *, org: str | None, app: str | None, server: str | None, **options: Any) -> None:
        if org is None or (server and not app):
            raise CommandError("Give --org, with --app for an app, and --server as well for a server.")
        if not 0 <= options["rate_limit"] < 2**31:
            raise CommandError("--rate-limit must be 0 (no limit) or a positive number of requests a minute.")
        with database.write():
            organization = ensure_organization(org)
            credential, token = issue_credential(
                organization=organization,
                owner=None if app is None else ensure_owner(organization, app=app, server=server),
                scopes=options["scope"],
                name=options["name"][:120],
                rate_limit=options["rate_limit"],
            )
            text = f"Added the credential “{credential}”. Scopes: {credential.scopes}."
            audit(credential, COMMAND_LINE, Topic.CREDENTIALS, text)
        self.stdout.write(token)
