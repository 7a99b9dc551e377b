from django.conf import settings
from django.db.models import BigIntegerField, Case, F, When

from integrations import database
from integrations.refusal import UserError
from integrations.times import DAY_SECONDS, SECOND
from ratings.connectors import discord
from ratings.connectors.guard import check_url
from ratings.connectors.webhooks.outcomes import keep_skip
from ratings.connectors.webhooks.payloads import url_for
from ratings.events.numbering import latest_number
from ratings.models import Event, Webhook
from ratings.models.webhooks import new_signing_secret

MAX_PER_ORGANIZATION = 50

_END_WAIT_BUT_KEEP_LEASE = Case(When(holder="", then=0), default=F("held_until"), output_field=BigIntegerField())


def check_webhook(webhook: Webhook) -> None:
    """Raise a UserError if the webhook cannot be saved. If it has no format, choose one from its URL."""
    check_url(webhook.url, settings.WEBHOOK_NETWORKS)
    others = Webhook.objects.exclude(pk=webhook.pk)
    if others.filter(owner__organization=webhook.owner.organization_id).count() >= MAX_PER_ORGANIZATION:
        raise UserError(f"An organization has at most {MAX_PER_ORGANIZATION} webhooks.")
    is_at_discord = discord.is_discord_host(webhook.host)
    if is_at_discord:
        discord.check_webhook_url(webhook.url)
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
    _update(webhook, why_paused="", failures=0, held_until=_END_WAIT_BUT_KEEP_LEASE)


def stuck_event(webhook: Webhook) -> Event | None:
    """Return the event whose delivery is failing, unless there is none or it has been deleted."""
    if webhook.stuck_on is None:
        return None
    return Event.objects.filter(owner=webhook.owner_id, number=webhook.stuck_on).first()


def skip(webhook: Webhook, event: Event, username: str) -> bool:
    """Give up on an event if the webhook is still stuck on it, and return whether it was. A pause stays."""
    with database.write():
        still_stuck = Webhook.objects.filter(pk=webhook.pk, stuck_on=event.number)
        if not still_stuck.update(
            position=event.number, stuck_on=None, failures=0, held_until=_END_WAIT_BUT_KEEP_LEASE
        ):
            return False
        keep_skip(webhook, event.type, f"{username} skipped event {event.number}.")
    return True


def ask_for_test(webhook: Webhook) -> None:
    _update(webhook, wants_test=True)


def renew_secret(webhook: Webhook) -> None:
    """Make a new signing secret. The old one also signs for a day, which gives the receiver time to change over."""
    until = database.clock() + DAY_SECONDS * SECOND
    _update(webhook, old_secret=F("secret"), old_secret_until=until, secret=new_signing_secret())


def _update(webhook: Webhook, **changes: object) -> None:
    with database.write():
        Webhook.objects.filter(pk=webhook.pk).update(**changes)
