from argparse import ArgumentParser
from typing import Any

from integrations.audit import COMMAND_LINE, Topic, audit
from integrations.commands import InstalledCommand, add_owner_arguments
from integrations.owners import find_owner
from ratings.connectors.webhooks.subscribing import check_webhook, subscribe
from ratings.models import Webhook


class Command(InstalledCommand):
    help = "Send an app's or a server's future events to a URL, and print the signing secret."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_owner_arguments(parser)
        parser.add_argument("--url", required=True)
        parser.add_argument(
            "--format", choices=Webhook.Format.values, help="default: discord for a Discord URL, otherwise json"
        )

    def run(self, *, org: str, app: str, server: str | None, url: str, **options: Any) -> None:
        webhook = Webhook(owner=find_owner(org=org, app=app, server=server), url=url, format=options["format"] or "")
        check_webhook(webhook)
        subscribe(webhook)
        audit(webhook, COMMAND_LINE, Topic.WEBHOOKS, f"Added the webhook “{webhook}”.")
        self.stdout.write(webhook.secret)
