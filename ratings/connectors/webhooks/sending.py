"""Deliver every webhook's events, at least once and in order.

One thread does all the work on the database. Each webhook with something to send gets another, which only waits on
its receiver. So a slow receiver holds up nothing else, and costs no database connection.
"""

import secrets
import threading
import time

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from integrations import database
from integrations.times import SECOND
from ratings.connectors.receiver import WebhookConnection
from ratings.connectors.webhooks.outcomes import Attempt, apply_attempt, keep_attempts, outcome_of
from ratings.connectors.webhooks.payloads import Payload, headers_for, next_payloads, url_for
from ratings.events.numbering import number_events
from ratings.models import Delivery, Event, Feed, Webhook

LOOK_SECONDS = 0.75
LEASE_SECONDS = 10
# Payloads are made afresh this often, so that an erasure or a pause reaches those that wait.
RUN_SECONDS = 1
MIN_PAYLOADS, MAX_PAYLOADS = 100, 2000


class DeliveryRun(threading.Thread):
    def __init__(self, webhook: Webhook, connection: WebhookConnection, payloads: list[Payload]) -> None:
        super().__init__(daemon=True)
        self.webhook = webhook
        self.connection = connection
        self._payloads = payloads
        self.started_at = time.monotonic()
        self.position = webhook.position
        self.attempts: list[Attempt] = []

    def run(self) -> None:
        for payload in self._payloads:
            reply = None
            if payload.body:
                if self.attempts and time.monotonic() > self.started_at + RUN_SECONDS:
                    return
                reply = self.connection.post(url_for(self.webhook), payload.body, headers_for(self.webhook, payload))
                outcome = outcome_of(self.webhook, reply)
                self.attempts.append(Attempt(timezone.now(), payload, reply, outcome))
                if outcome == Delivery.Outcome.FAILED:
                    return
            self.position = payload.number
            if reply and reply.wait:
                return


class Sender:
    def __init__(self) -> None:
        self._holder = secrets.token_hex(8)
        self.runs: dict[int, DeliveryRun] = {}

    def look(self) -> None:
        ended = {pk: run for pk, run in self.runs.items() if not run.is_alive()}
        now = database.clock()
        if self.runs:
            with database.write():
                for run in ended.values():
                    self._record(run, now)
                Webhook.objects.filter(pk__in=self.runs, holder=self._holder).update(**_lease(now))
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
                    holder=self._holder, **_lease(now)
                )
            ]
        return list(Webhook.objects.filter(pk__in=claimed))

    def _start(self, webhook: Webhook, last: DeliveryRun | None) -> None:
        number_events(webhook.owner_id)
        sent = last.position - last.webhook.position if last else 0
        payloads = next_payloads(webhook, min(MAX_PAYLOADS, MIN_PAYLOADS + 2 * sent))
        connection = last.connection if last else WebhookConnection()
        run = self.runs[webhook.pk] = DeliveryRun(webhook, connection, payloads)
        run.start()

    def _record(self, run: DeliveryRun, now: int) -> None:
        """Save what a run did. The webhook is read again, because staff may have changed it during the run."""
        webhook = Webhook.objects.filter(pk=run.webhook.pk, holder=self._holder).select_for_update().first()
        if webhook is None:
            return
        wait = 0.0
        # What the old URL answered says nothing about a new one.
        if webhook.url == run.webhook.url:
            for attempt in run.attempts:
                wait = apply_attempt(webhook, attempt)
        if run.attempts:
            keep_attempts(webhook, run.attempts)
        else:
            # The event that was failing is no longer one to send.
            webhook.failures = 0
            webhook.stuck_on = None
        # Staff may have skipped an event during the run.
        webhook.position = max(run.position, webhook.position)
        webhook.missed = run.webhook.missed
        if run.webhook.wants_test:
            webhook.wants_test = False
        webhook.holder = ""
        webhook.held_from = now
        webhook.held_until = now + int(wait * SECOND)
        webhook.save()


def _lease(now: int) -> dict[str, int]:
    return {"held_from": now, "held_until": now + LEASE_SECONDS * SECOND}
