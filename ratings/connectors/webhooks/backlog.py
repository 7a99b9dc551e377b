import msgspec
from django.db.models import Count, Q

from integrations import database
from playlists.lookup import playlists
from ratings.connectors import discord
from ratings.events.facts import CorrectionApplied
from ratings.events.numbering import feed_of
from ratings.models import Event, Webhook


def count_waiting(webhook: Webhook) -> int:
    """Return how many deliveries are still to be made. An event that the webhook will pass over is not counted."""
    is_for_discord = webhook.format == Webhook.Format.DISCORD
    with database.snapshot():
        done = max(webhook.position, feed_of(webhook.owner_id).pruned)
        events = Event.objects.filter(
            Q(number=None) | Q(number__gt=done),
            Q(playlist=None) | Q(playlist__in=playlists().filter(owner=webhook.owner_id)),
            owner=webhook.owner_id,
        )
        waiting = 0
        for event_type, playlist_id, count in events.values_list("type", "playlist").annotate(Count("id")):
            if not webhook.takes(event_type, playlist_id):
                continue
            if is_for_discord and event_type == Event.Type.CORRECTION:
                stored = events.filter(type=event_type, playlist=playlist_id).values_list("data", flat=True)
                corrections = (msgspec.json.decode(data, type=CorrectionApplied) for data in stored)
                waiting += sum(map(discord.announces, corrections))
            elif not (is_for_discord and discord.is_told_with_its_match(webhook, event_type, playlist_id)):
                waiting += count
    return waiting
