"""What a webhook is to send next, and its headers. The signature is that of Standard Webhooks 1.0."""

import hmac
import secrets
import time
from base64 import b64decode, b64encode
from typing import NamedTuple

import msgspec

from integrations import database
from ratings.events.numbering import feed_of
from ratings.events.reading import Batch, FeedEvent
from ratings.models import Webhook
from ratings.models.times import SECOND
from ratings.webhooks import discord

TEST = "webhook.test"


class Parcel(NamedTuple):
    # The webhook's position once it is delivered.
    number: int
    id: str = ""
    type: str = ""
    # Empty where events are only passed over.
    body: bytes = b""


def next_parcels(webhook: Webhook, limit: int) -> list[Parcel]:
    """Also moves it past events that are no longer kept."""
    if webhook.wants_test:
        return [_test(webhook)]
    is_for_discord = webhook.format == Webhook.Format.DISCORD
    with database.snapshot():
        feed = feed_of(webhook.owner_id)
        batch = Batch(webhook.owner_id, max(webhook.position, feed.pruned), limit)
        names = discord.names_in(batch) if is_for_discord else {}
    if feed.pruned > webhook.position:
        webhook.missed, webhook.position = webhook.missed + feed.pruned - webhook.position, feed.pruned
    parcels = []
    for event in (each for each in batch.events if webhook.takes(each.type, each.playlist_id)):
        if content := discord.message_for(webhook, batch, names, event) if is_for_discord else batch.published(event):
            parcels.append(Parcel(event.number, event.id, event.type, msgspec.json.encode(content)))
    return [*parcels, Parcel(batch.last.number if batch.last else feed.numbered)]


def headers_for(webhook: Webhook, parcel: Parcel) -> dict[str, str]:
    headers, now = {"Content-Type": "application/json", "User-Agent": "Ladderkeep"}, int(time.time())
    if webhook.format == Webhook.Format.DISCORD:
        return headers
    signed = f"{parcel.id}.{now}.".encode() + parcel.body
    keys = [webhook.secret, *[webhook.old_secret] * (webhook.old_secret_until > now * SECOND)]
    digests = (hmac.digest(b64decode(key.removeprefix("whsec_")), signed, "sha256") for key in keys)
    signatures = " ".join(f"v1,{b64encode(digest).decode()}" for digest in digests)
    return headers | {"webhook-id": parcel.id, "webhook-timestamp": str(now), "webhook-signature": signatures}


def _test(webhook: Webhook) -> Parcel:
    event = FeedEvent(f"test-{secrets.token_hex(8)}", TEST, int(time.time()), None, {})
    message = discord.as_message("This is a test from Ladderkeep. Results will appear here.")
    content = message if webhook.format == Webhook.Format.DISCORD else event
    return Parcel(webhook.position, event.id, TEST, msgspec.json.encode(content))
