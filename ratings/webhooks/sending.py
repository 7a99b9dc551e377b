"""Delivering every webhook's events, at least once and in order.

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
from ratings.webhooks.parcels import TEST, Parcel, headers_for, next_parcels
from ratings.webhooks.receiver import CONNECT_SECONDS, TIMEOUT_SECONDS, Receiver, Reply

log = logging.getLogger("ladderkeep.webhooks")

LOOK_SECONDS = 0.75
LEASE_SECONDS = 10
# Parcels are made afresh this often, so that an erasure or a pause reaches those that wait.
TRIP_SECONDS = 1
MIN_PARCELS, MAX_PARCELS = 100, 2000
MINUTE, HOUR = 60, 3600
# After each failure in a row. One more, about 28 hours after the first, pauses the webhook.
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


class _Trip(threading.Thread):
    """Sends parcels until one fails, or its time is up."""

    def __init__(self, webhook: Webhook, receiver: Receiver, parcels: list[Parcel]) -> None:
        super().__init__(daemon=True)
        self.webhook, self.receiver, self._parcels = webhook, receiver, parcels
        self.started_at, self.position = time.monotonic(), webhook.position
        self.attempts: list[tuple[datetime, str, Reply]] = []

    def run(self) -> None:
        for parcel in self._parcels:
            reply = None
            if parcel.body:
                if self.attempts and time.monotonic() > self.started_at + TRIP_SECONDS:
                    return
                reply = self.receiver.post(parcel.body, headers_for(self.webhook, parcel))
                self.attempts.append((timezone.now(), parcel.type, reply))
                if not reply.is_accepted:
                    return
            self.position = parcel.number
            if reply and reply.wait:
                return


class Sender:
    def __init__(self) -> None:
        self._holder = secrets.token_hex(8)
        self.trips: dict[int, _Trip] = {}

    def look(self) -> None:
        """Record the trips that have ended, and start those that are due."""
        ended = {pk: trip for pk, trip in self.trips.items() if not trip.is_alive()}
        for trip in self.trips.values():
            if time.monotonic() > trip.started_at + TRIP_SECONDS + CONNECT_SECONDS + TIMEOUT_SECONDS:
                trip.receiver.cut_off()
        now = database.clock()
        if self.trips:
            with database.write():
                for trip in ended.values():
                    self._record(trip, now)
                Webhook.objects.filter(pk__in=self.trips, holder=self._holder).update(**_held(now, LEASE_SECONDS))
        self.trips = {pk: trip for pk, trip in self.trips.items() if pk not in ended}
        try:
            for webhook in self._claim(now):
                self._start(webhook, ended.pop(webhook.pk, None))
        finally:
            for trip in ended.values():
                trip.receiver.close()

    def _claim(self, now: int) -> list[Webhook]:
        # A hold that starts in the future was made by a clock that was ahead.
        is_free = Q(held_until__lte=now) | Q(held_from__gt=now + LEASE_SECONDS * SECOND)
        has_news = Exists(Event.objects.filter(owner=OuterRef("owner"), number=None)) | Exists(
            Feed.objects.filter(owner=OuterRef("owner"), numbered__gt=OuterRef("position"))
        )
        is_due = (is_free & Q(has_news, why_paused="")) | Q(is_free | Q(holder=""), wants_test=True)
        due = Webhook.objects.filter(is_due, owner__being_deleted=False).exclude(pk__in=self.trips)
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

    def _start(self, webhook: Webhook, last: _Trip | None) -> None:
        number_events(webhook.owner_id)
        sent = last.position - last.webhook.position if last else 0
        parcels = next_parcels(webhook, min(MAX_PARCELS, MIN_PARCELS + 2 * sent))
        receiver = last.receiver if last else Receiver(webhook.url)
        if receiver.url != webhook.url:
            receiver.close()
            receiver = Receiver(webhook.url)
        trip = self.trips[webhook.pk] = _Trip(webhook, receiver, parcels)
        trip.start()

    def _record(self, trip: _Trip, now: int) -> None:
        webhook = trip.webhook
        _, event_type, last = trip.attempts[-1] if trip.attempts else (None, "", None)
        changes: dict[str, object] = {"position": trip.position, "missed": webhook.missed, "holder": ""}
        wait = last.wait if last else 0
        if event_type == TEST:
            changes["wants_test"] = False
        elif last is None or last.is_accepted:
            # With no attempt, the event that was failing is no longer one to send.
            changes["failures"] = 0
        else:
            failures = 1 + (webhook.failures if len(trip.attempts) == 1 else 0)
            changes["failures"] = failures
            if why := _why_to_pause(webhook, last, failures):
                changes["why_paused"] = why
            else:
                wait = max(wait, RETRY_SECONDS[failures - 1])
            fields = {"webhook": webhook.pk, "status": last.status, "failures": failures, "paused": bool(why)}
            log.warning("A webhook's delivery failed", extra={"fields": fields})
        if Webhook.objects.filter(pk=webhook.pk, holder=self._holder).update(**changes, **_held(now, wait)):
            _keep_deliveries(webhook, trip.attempts)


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
        return " ".join("".join(each if each.isprintable() else " " for each in text[:200]).split())

    made = Delivery.objects.bulk_create(
        Delivery(webhook=webhook, at=at, event_type=event_type, status=reply.status, answer=shown(reply.text))
        for at, event_type, reply in attempts[-DELIVERIES_KEPT:]
    )
    if made:
        webhook.deliveries.filter(
            id__lte=webhook.deliveries.order_by("-id").values("id")[DELIVERIES_KEPT : DELIVERIES_KEPT + 1]
        ).delete()
