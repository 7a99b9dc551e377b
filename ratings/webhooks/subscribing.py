"""This module adds a webhook, and makes the changes that staff ask for."""

from django.conf import settings
from django.db.models import BigIntegerField, Case, F, When

from integrations import database
from integrations.refusal import UserError
from ratings.events.numbering import latest_number
from ratings.models import Webhook
from ratings.models.times import DAY_SECONDS, SECOND
from ratings.models.webhooks import new_signing_secret
from ratings.webhooks import discord_api
from ratings.webhooks.guard import check_url
from ratings.webhooks.payloads import url_for

MAX_PER_ORGANIZATION = 50


def check_webhook(webhook: Webhook) -> None:
    """Raise a UserError if the webhook cannot be saved. If it has no format, choose one from its URL."""
    check_url(webhook.url, settings.WEBHOOK_NETWORKS)
    others = Webhook.objects.exclude(pk=webhook.pk)
    if others.filter(owner__organization=webhook.owner.organization_id).count() >= MAX_PER_ORGANIZATION:
        raise UserError(f"An organization has at most {MAX_PER_ORGANIZATION} webhooks.")
    is_at_discord = discord_api.is_discord_host(webhook.host)
    if is_at_discord:
        discord_api.check_webhook_url(webhook.url)
    webhook.format = webhook.format or (Webhook.Format.DISCORD if is_at_discord else Webhook.Format.JSON)
    for other in others.filter(owner=webhook.owner_id):
        if other.url == webhook.url or url_for(other) == url_for(webhook):
            raise UserError("This app or server already has a webhook with this URL, which would get everything twice.")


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
