"""This module adds a webhook, and makes the changes that staff ask for."""

from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import BigIntegerField, Case, F, When

from integrations import database
from integrations.refusal import UserError
from ratings.events.numbering import latest_number
from ratings.models import Webhook
from ratings.models.times import DAY_SECONDS, SECOND
from ratings.models.webhooks import new_signing_secret
from ratings.webhooks.guard import check_url

MAX_PER_ORGANIZATION = 50


def check_webhook(webhook: Webhook) -> None:
    """Raise a UserError if the webhook cannot be saved. If it has no format, choose one from its URL."""
    check_url(webhook.url, settings.WEBHOOK_NETWORKS)
    others = Webhook.objects.exclude(pk=webhook.pk)
    if others.filter(owner__organization=webhook.owner.organization_id).count() >= MAX_PER_ORGANIZATION:
        raise UserError(f"An organization has at most {MAX_PER_ORGANIZATION} webhooks.")
    if others.filter(owner=webhook.owner_id, url=webhook.url).exists():
        raise UserError("This app or server already has a webhook with this URL, which would get everything twice.")
    is_discord_host = f".{webhook.host}".endswith((".discord.com", ".discordapp.com"))
    if is_discord_host and not urlsplit(webhook.url).path.startswith("/api/"):
        raise UserError(
            "This is no webhook's URL. In Discord, copy one from the channel's Integrations, under Webhooks."
        )
    webhook.format = webhook.format or (Webhook.Format.DISCORD if is_discord_host else Webhook.Format.JSON)


def subscribe(webhook: Webhook) -> None:
    """Save a new webhook, which gets the events that happen from now on."""
    webhook.position = latest_number(webhook.owner_id)
    with database.write():
        webhook.save()


def pause(webhook: Webhook, why: str) -> None:
    _update(webhook, why_paused=why)


def resume(webhook: Webhook) -> None:
    """Let the webhook go on at once from where it stopped. A worker that is sending for it keeps its lease."""
    _update(
        webhook,
        why_paused="",
        failures=0,
        held_until=Case(When(holder="", then=0), default=F("held_until"), output_field=BigIntegerField()),
    )


def ask_for_test(webhook: Webhook) -> None:
    _update(webhook, wants_test=True)


def renew_secret(webhook: Webhook) -> None:
    """Make a new signing secret. The old one also signs for a day, which gives the receiver time to change over."""
    until = database.clock() + DAY_SECONDS * SECOND
    _update(webhook, old_secret=F("secret"), old_secret_until=until, secret=new_signing_secret())


def _update(webhook: Webhook, **changes: object) -> None:
    with database.write():
        Webhook.objects.filter(pk=webhook.pk).update(**changes)
