import hmac
import secrets
import time
from base64 import b64decode, b64encode
from typing import NamedTuple

import msgspec

from integrations import database
from integrations.times import SECOND
from ratings.connectors import discord
from ratings.events.feed import Batch
from ratings.events.numbering import feed_of
from ratings.events.shapes import BaseEvent
from ratings.models import Webhook

TEST = "webhook.test"


class _TestEvent(BaseEvent, tag=TEST):
    data: dict[str, str]


class Payload(NamedTuple):
    # The webhook's position becomes this number once the payload is delivered.
    number: int
    id: str = ""
    type: str = ""
    # A payload with no body is not sent. It only moves the position past events that the webhook does not take.
    body: bytes = b""


def next_payloads(webhook: Webhook, limit: int) -> list[Payload]:
    """Return what the webhook sends next. Events that were deleted before they were sent count as missed."""
    if webhook.wants_test:
        return [_test_payload(webhook)]
    is_for_discord = webhook.format == Webhook.Format.DISCORD
    with database.snapshot():
        feed = feed_of(webhook.owner_id)
        batch = Batch(webhook.owner_id, max(webhook.position, feed.pruned), limit)
        names = discord.names_in(batch) if is_for_discord else {}
    if feed.pruned > webhook.position:
        webhook.missed += feed.pruned - webhook.position
        webhook.position = feed.pruned
    payloads = []
    for event in batch.events:
        if not webhook.takes(event.type, event.playlist_id):
            continue
        content = discord.message_for(webhook, batch, names, event) if is_for_discord else batch.published(event)
        if content:
            payloads.append(Payload(event.number, event.id, event.type, msgspec.json.encode(content)))
    return [*payloads, Payload(batch.last.number if batch.last else feed.numbered)]


def url_for(webhook: Webhook) -> str:
    if webhook.format == Webhook.Format.DISCORD:
        return discord.request_url(webhook.url)
    return webhook.url


def headers_for(webhook: Webhook, payload: Payload) -> dict[str, str]:
    headers = {"Content-Type": "application/json", "User-Agent": "Ladderkeep"}
    now = int(time.time())
    if webhook.format == Webhook.Format.DISCORD:
        return headers | {"User-Agent": discord.user_agent()}
    signed = f"{payload.id}.{now}.".encode() + payload.body
    keys = [webhook.secret]
    if webhook.old_secret_until > now * SECOND:
        keys.append(webhook.old_secret)
    digests = (hmac.digest(b64decode(key.removeprefix("whsec_")), signed, "sha256") for key in keys)
    signatures = " ".join(f"v1,{b64encode(digest).decode()}" for digest in digests)
    return headers | {"webhook-id": payload.id, "webhook-timestamp": str(now), "webhook-signature": signatures}


def _test_payload(webhook: Webhook) -> Payload:
    event = _TestEvent(f"test-{secrets.token_hex(8)}", int(time.time()), None, {})
    message = discord.as_message("This is a test from Ladderkeep. Results will appear here.")
    content = message if webhook.format == Webhook.Format.DISCORD else event
    return Payload(webhook.position, event.id, TEST, msgspec.json.encode(content))
