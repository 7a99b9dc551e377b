"""This module delivers every webhook's events, at least once and in order.

One thread does all the work on the database. Each webhook with something to send gets another, which only waits on
its receiver. So a slow receiver holds up nothing else, and costs no database connection.
"""

import logging
import secrets
import threading
import time
from datetime import datetime

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from integrations import database
from ratings.events.numbering import number_events
from ratings.models import Delivery, Event, Feed, Webhook
from ratings.models.times import SECOND
from ratings.webhooks.payloads import TEST, Payload, headers_for, next_payloads
from ratings.webhooks.receiver import CONNECT_SECONDS, TIMEOUT_SECONDS, Reply, WebhookConnection

log = logging.getLogger("ladderkeep.webhooks")

LOOK_SECONDS = 0.75
LEASE_SECONDS = 10
# Payloads are made afresh this often, so that an erasure or a pause reaches those that wait.
RUN_SECONDS = 1
MIN_PAYLOADS, MAX_PAYLOADS = 100, 2000
MINUTE, HOUR = 60, 3600
# These are the waits after each failure in a row. One more failure, about 28 hours after the first, pauses the webhook.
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


class DeliveryRun(threading.Thread):
    """A thread that sends one webhook's payloads until one fails or its time is up."""

    def __init__(self, webhook: Webhook, connection: WebhookConnection, payloads: list[Payload]) -> None:
        super().__init__(daemon=True)
        self.webhook, self.connection, self._payloads = webhook, connection, payloads
        self.started_at, self.position = time.monotonic(), webhook.position
        self.attempts: list[tuple[datetime, str, Reply]] = []

    def run(self) -> None:
        for payload in self._payloads:
            reply = None
            if payload.body:
                if self.attempts and time.monotonic() > self.started_at + RUN_SECONDS:
                    return
                reply = self.connection.post(payload.body, headers_for(self.webhook, payload))
                self.attempts.append((timezone.now(), payload.type, reply))
                if not reply.is_accepted:
                    return
            self.position = payload.number
            if reply and reply.wait:
                return


class Sender:
    def __init__(self) -> None:
        self._holder = secrets.token_hex(8)
        self.runs: dict[int, DeliveryRun] = {}

    def look(self) -> None:
        """Record the runs that have ended, and start those that are due."""
        ended = {pk: run for pk, run in self.runs.items() if not run.is_alive()}
        for run in self.runs.values():
            if time.monotonic() > run.started_at + RUN_SECONDS + CONNECT_SECONDS + TIMEOUT_SECONDS:
                run.connection.cut_off()
        now = database.clock()
        if self.runs:
            with database.write():
                for run in ended.values():
                    self._record(run, now)
                Webhook.objects.filter(pk__in=self.runs, holder=self._holder).update(**_held(now, LEASE_SECONDS))
        self.runs = {pk: run for pk, run in self.runs.items() if pk not in ended}
        try:
            for webhook in self._claim(now):
                self._start(webhook, ended.pop(webhook.pk, None))
        finally:
            for run in ended.values():
                run.connection.close()

    def _claim(self, now: int) -> list[Webhook]:
        # A hold that starts in the future was made by a clock that was ahead.
        is_free = Q(held_until__lte=now) | Q(held_from__gt=now + LEASE_SECONDS * SECOND)
        has_news = Exists(Event.objects.filter(owner=OuterRef("owner"), number=None)) | Exists(
            Feed.objects.filter(owner=OuterRef("owner"), numbered__gt=OuterRef("position"))
        )
        is_due = (is_free & Q(has_news, why_paused="")) | Q(is_free | Q(holder=""), wants_test=True)
        due = Webhook.objects.filter(is_due, owner__being_deleted=False).exclude(pk__in=self.runs)
        if not (found := list(due.values_list("id", "held_from", "holder"))):
            return []
        with database.write():
            claimed = [
                pk
                for pk, held_from, holder in sorted(found)
                if Webhook.objects.filter(pk=pk, held_from=held_from, holder=holder).update(
                    holder=self._holder, **_held(now, LEASE_SECONDS)
                )
            ]
        return list(Webhook.objects.filter(pk__in=claimed))

    def _start(self, webhook: Webhook, last: DeliveryRun | None) -> None:
        number_events(webhook.owner_id)
        sent = last.position - last.webhook.position if last else 0
        payloads = next_payloads(webhook, min(MAX_PAYLOADS, MIN_PAYLOADS + 2 * sent))
        connection = last.connection if last else WebhookConnection(webhook.url)
        if connection.url != webhook.url:
            connection.close()
            connection = WebhookConnection(webhook.url)
        run = self.runs[webhook.pk] = DeliveryRun(webhook, connection, payloads)
        run.start()

    def _record(self, run: DeliveryRun, now: int) -> None:
        webhook = run.webhook
        _, event_type, last = run.attempts[-1] if run.attempts else (None, "", None)
        changes: dict[str, object] = {"position": run.position, "missed": webhook.missed, "holder": ""}
        wait = last.wait if last else 0
        if event_type == TEST:
            changes["wants_test"] = False
        elif last is None or last.is_accepted:
            # With no attempt, the event that was failing is no longer one to send.
            changes["failures"] = 0
        else:
            failures = 1 + (webhook.failures if len(run.attempts) == 1 else 0)
            changes["failures"] = failures
            if why := _why_to_pause(webhook, last, failures):
                changes["why_paused"] = why
            else:
                wait = max(wait, RETRY_SECONDS[failures - 1])
            fields = {"webhook": webhook.pk, "status": last.status, "failures": failures, "paused": bool(why)}
            log.warning("A webhook's delivery failed", extra={"fields": fields})
        if Webhook.objects.filter(pk=webhook.pk, holder=self._holder).update(**changes, **_held(now, wait)):
            _keep_deliveries(webhook, run.attempts)


def _held(now: int, seconds: float) -> dict[str, int]:
    return {"held_from": now, "held_until": now + int(seconds * SECOND)}


def _why_to_pause(webhook: Webhook, reply: Reply, failures: int) -> str:
    if reply.status == 410 or (reply.status == 404 and webhook.format == Webhook.Format.DISCORD):
        return f"The receiver answered {reply.status}, which says that it is gone."
    if failures > len(RETRY_SECONDS):
        return "Every delivery failed, for over a day."
    return ""


def _keep_deliveries(webhook: Webhook, attempts: list[tuple[datetime, str, Reply]]) -> None:
    def shown(text: str) -> str:
        return " ".join("".join(character if character.isprintable() else " " for character in text[:200]).split())

    made = Delivery.objects.bulk_create(
        Delivery(webhook=webhook, at=at, event_type=event_type, status=reply.status, answer=shown(reply.text))
        for at, event_type, reply in attempts[-DELIVERIES_KEPT:]
    )
    if made:
        webhook.deliveries.filter(
            id__lte=webhook.deliveries.order_by("-id").values("id")[DELIVERIES_KEPT : DELIVERIES_KEPT + 1]
        ).delete()
