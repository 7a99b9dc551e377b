"""Adding a webhook, and what staff can do to one."""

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

MOST_FOR_AN_ORGANIZATION = 50


def check_webhook(webhook: Webhook) -> None:
    """Also tells its format from its URL, if it has none."""
    check_url(webhook.url, settings.WEBHOOK_NETWORKS)
    others = Webhook.objects.exclude(pk=webhook.pk)
    if others.filter(owner__organization=webhook.owner.organization_id).count() >= MOST_FOR_AN_ORGANIZATION:
        raise UserError(f"An organization has at most {MOST_FOR_AN_ORGANIZATION} webhooks.")
    if others.filter(owner=webhook.owner_id, url=webhook.url).exists():
        raise UserError("This app or server already has a webhook with this URL, which would get everything twice.")
    is_discords = f".{webhook.host}".endswith((".discord.com", ".discordapp.com"))
    if is_discords and not urlsplit(webhook.url).path.startswith("/api/"):
        raise UserError(
            "This is no webhook's URL. In Discord, copy one from the channel's Integrations, under Webhooks."
        )
    webhook.format = webhook.format or (Webhook.Format.DISCORD if is_discords else Webhook.Format.JSON)


def subscribe(webhook: Webhook) -> None:
    """To the events from now on."""
    webhook.position = latest_number(webhook.owner_id)
    with database.write():
        webhook.save()


def pause(webhook: Webhook, why: str) -> None:
    _update(webhook, why_paused=why)


def resume(webhook: Webhook) -> None:
    """From where it stopped, and at once, unless a worker is sending for it."""
    _update(
        webhook,
        why_paused="",
        failures=0,
        held_until=Case(When(holder="", then=0), default=F("held_until"), output_field=BigIntegerField()),
    )


def ask_for_test(webhook: Webhook) -> None:
    _update(webhook, wants_test=True)


def renew_secret(webhook: Webhook) -> None:
    """For a day the old one signs too, which gives the receiver time to change over."""
    until = database.clock() + DAY_SECONDS * SECOND
    _update(webhook, old_secret=F("secret"), old_secret_until=until, secret=new_signing_secret())


def _update(webhook: Webhook, **changes: object) -> None:
    with database.write():
        Webhook.objects.filter(pk=webhook.pk).update(**changes)
