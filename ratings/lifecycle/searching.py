"""The slow part of an erasure: find the files, match ids and tags that name a player.

The search runs first without a lock, so that it holds up no filing. Under the lock, it reads only what has come since.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import msgspec
from django.db.models import Max, QuerySet

from integrations import database
from integrations.database import as_json
from integrations.models import Owner
from ratings.corrections.kinds import Amend
from ratings.events.facts import MatchRated
from ratings.ledger.results import decode_result, encode_result, players_in
from ratings.lifecycle.traces import Traces
from ratings.models import Correction, Entry, Event, Upload
from ratings.queries.mentions import mention_of
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.mentions import mentions_player

# Any JSON with a tag holds this, whatever else it holds. It spares the search from decoding every match.
TEXT_IN_AN_OBJECT = '":"'


class Searched(NamedTuple):
    """How far a search has read."""

    last_entry: int = 0
    last_event: int = 0
    uploads: frozenset[int] = frozenset()

    @classmethod
    def up_to_now(cls, owner: Owner) -> Self:
        # Under the lock, no filing of this owner is about to commit a lower id.
        with database.owner_transaction(owner.pk, exclusive=True):
            return cls(
                Entry.objects.aggregate(last=Max("id", default=0))["last"],
                Event.objects.aggregate(last=Max("id", default=0))["last"],
                frozenset(Upload.objects.filter(correction__owner=owner).values_list("pk", flat=True)),
            )


class Found(NamedTuple):
    uploads: list[int]
    entries_by_match_id: list[int]
    entries_by_tag: list[int]
    events: list[int]

    def joined(self, other: "Found") -> "Found":
        return Found(*(ids + more for ids, more in zip(self, other, strict=True)))


def search(owner: Owner, traces: Traces, skipped: Searched) -> Found:
    uploads = Upload.objects.filter(correction__owner=owner).exclude(pk__in=skipped.uploads)
    entries = Entry.objects.filter(playlist__in=list(owner.playlists.values_list("id", flat=True)))
    events = Event.objects.filter(owner=owner, type=Event.Type.MATCH)
    if skipped.last_entry:
        # These are read by their ids, and not by the indexes that have all of the owner's rows.
        entries = entries.filter(id__range=(skipped.last_entry + 1, Searched.up_to_now(owner).last_entry))
        events = events.filter(id__gt=skipped.last_event)
    return Found(
        [
            upload.pk
            for upload in uploads.iterator(1)
            if mentions_player(HistoryFile.from_upload(upload), owner.key_scope, traces.keys, traces.names)
        ],
        list(_named_after(entries, traces)),
        [pk for pk, _ in scrubbed_bodies(entries, traces)],
        [pk for pk, _ in scrubbed_events(events, traces)],
    )


def scrubbed_bodies(rows: QuerySet[Any], traces: Traces) -> Iterator[tuple[int, str]]:
    for pk, body in rows.filter(body__contains=TEXT_IN_AN_OBJECT).values_list("pk", "body").iterator():
        if traces.tags(result := decode_result(body)):
            yield pk, encode_result(result)


def scrubbed_events(events: QuerySet[Event], traces: Traces) -> Iterator[tuple[int, str]]:
    for pk, data in events.filter(data__contains=TEXT_IN_AN_OBJECT).values_list("pk", "data").iterator():
        fact = msgspec.json.decode(data, type=MatchRated)
        if traces.tags(fact.details):
            yield pk, as_json(fact)


def ever_listed_in(entry: Entry) -> set[int]:
    """Return the players of an entry as it was filed, as it has been amended, and as a waiting amendment has it."""
    bodies = [entry.body, *entry.revisions.exclude(body="").values_list("body", flat=True)]
    players = {player for body in bodies for player in players_in(entry.kind, body)}
    for amendment in Correction.objects.filter(entry=entry, kind=Amend.name):
        players |= Amend.read(amendment).players(amendment)
    return players


def _named_after(entries: QuerySet[Entry], traces: Traces) -> Iterator[int]:
    """Find the matches whose id holds one of the player's keys.

    In the id of somebody else's match, a key has to stand apart: "player-1" is not meant by "player-12".
    """
    for key in traces.unmistakable_keys:
        stands_apart = mention_of([key])
        for entry in entries.filter(match_id__contains=key):
            # SQLite's search ignores letter case.
            match_id = entry.match_id or ""
            if key in match_id and (stands_apart.search(match_id) or traces.players & ever_listed_in(entry)):
                yield entry.pk
