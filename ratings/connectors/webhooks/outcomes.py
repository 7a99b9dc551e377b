import logging
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from ratings.connectors import discord
from ratings.connectors.receiver import Reply
from ratings.connectors.webhooks.payloads import TEST, Payload
from ratings.models import Delivery, Webhook

log = logging.getLogger("ladderkeep.webhooks")

MINUTE = 60
HOUR = 3600
# The wait after each failure in a row. One more failure, about 28 hours after the first, pauses the webhook.
RETRY_SECONDS = (
    1,
    2,
    5,
    15,
    MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    2 * HOUR,
    4 * HOUR,
    8 * HOUR,
    12 * HOUR,
)
DELIVERIES_KEPT = 20
PASSED_OVER = (Delivery.Outcome.REFUSED, Delivery.Outcome.SKIPPED)


class Attempt(NamedTuple):
    at: datetime
    payload: Payload
    reply: Reply
    outcome: Delivery.Outcome


def outcome_of(webhook: Webhook, reply: Reply) -> Delivery.Outcome:
    if reply.is_accepted:
        return Delivery.Outcome.DELIVERED
    if webhook.format == Webhook.Format.DISCORD and discord.refuses_message(reply):
        return Delivery.Outcome.REFUSED
    return Delivery.Outcome.FAILED


def apply_attempt(webhook: Webhook, attempt: Attempt) -> float:
    """Update the webhook's fields, without saving them. Return the seconds to wait before its next request."""
    reply = attempt.reply
    webhook.why_paused = _why_to_pause_at_once(webhook, reply) or webhook.why_paused
    was_skipped_meanwhile = attempt.payload.number <= webhook.position
    if attempt.payload.type == TEST or was_skipped_meanwhile:
        return reply.wait
    webhook.stuck_on = attempt.payload.number if attempt.outcome == Delivery.Outcome.FAILED else None
    if attempt.outcome == Delivery.Outcome.DELIVERED:
        webhook.failures = webhook.refusals = 0
        return reply.wait
    fields = {"webhook": webhook.pk, "status": reply.status}
    if attempt.outcome == Delivery.Outcome.REFUSED:
        webhook.failures = 0
        webhook.refusals += 1
        log.warning("Discord refused a message, which was passed over", extra={"fields": fields})
        return reply.wait
    webhook.failures += 1
    if webhook.failures > len(RETRY_SECONDS) and not webhook.why_paused:
        webhook.why_paused = "Every delivery failed, for over a day."
    fields |= {"failures": webhook.failures, "paused": bool(webhook.why_paused)}
    log.warning("A webhook's delivery failed", extra={"fields": fields})
    if webhook.why_paused:
        return reply.wait
    return max(reply.wait, RETRY_SECONDS[webhook.failures - 1])


def _why_to_pause_at_once(webhook: Webhook, reply: Reply) -> str:
    if reply.status == 410:
        return "The receiver answered 410, which says that it is gone."
    if webhook.format == Webhook.Format.DISCORD:
        return discord.why_unusable(reply)
    return ""


def keep_attempts(webhook: Webhook, attempts: Sequence[Attempt]) -> None:
    first_kept = len(attempts) - DELIVERIES_KEPT
    Delivery.objects.bulk_create(
        Delivery(
            webhook=webhook,
            at=attempt.at,
            event_type=attempt.payload.type,
            outcome=attempt.outcome,
            status=attempt.reply.status,
            answer=_shown_answer(webhook, attempt.reply),
        )
        for index, attempt in enumerate(attempts)
        if index >= first_kept or attempt.outcome in PASSED_OVER
    )
    # Events that were passed over are counted apart, so that later deliveries do not push them off the page.
    _delete_old(webhook.deliveries.exclude(outcome__in=PASSED_OVER))
    if any(attempt.outcome in PASSED_OVER for attempt in attempts):
        _delete_old(webhook.deliveries.filter(outcome__in=PASSED_OVER))


def keep_skip(webhook: Webhook, event_type: str, note: str) -> None:
    webhook.deliveries.create(at=timezone.now(), event_type=event_type, outcome=Delivery.Outcome.SKIPPED, answer=note)
    _delete_old(webhook.deliveries.filter(outcome__in=PASSED_OVER))


def _delete_old(deliveries: QuerySet[Delivery]) -> None:
    newest_to_delete = deliveries.order_by("-id").values("id")[DELIVERIES_KEPT : DELIVERIES_KEPT + 1]
    deliveries.filter(id__lte=newest_to_delete).delete()


def _shown_answer(webhook: Webhook, reply: Reply) -> str:
    # Discord confirms a message by repeating it, and there is no reason to store players' names again.
    if reply.is_accepted and webhook.format == Webhook.Format.DISCORD:
        return ""
    printable = "".join(character if character.isprintable() else " " for character in reply.text[:200])
    return " ".join(printable.split())
