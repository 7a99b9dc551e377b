"""Find and scrub the tags that name a player. A match's tags are its sender's own text."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import msgspec
from django.db.models import Q, QuerySet

from integrations import database
from integrations.database import as_json
from integrations.models import Owner
from ratings.corrections.kinds import Amend
from ratings.engines.base import Result
from ratings.events.facts import MatchRated
from ratings.filing.submissions import MAX_LABEL
from ratings.ledger.results import decode_result, encode_result
from ratings.models import Correction, Entry, Event, Revision
from ratings.transfer.imports.erased import ERASED

# Any JSON with a tag holds this, whatever else it holds. It spares the search from decoding every match.
TEXT_IN_AN_OBJECT = '":"'


class Mention(NamedTuple):
    """What to take out of tags: anything of the player's in their own matches, and less in any other."""

    players: Collection[int]
    in_their_matches: re.Pattern[str]
    in_any_match: re.Pattern[str]

    def scrub(self, result: Result | None) -> bool:
        if not (result and result.tags):
            return False
        is_theirs = any(player in self.players for player in result.players())
        pattern = self.in_their_matches if is_theirs else self.in_any_match
        before = result.tags
        result.tags = {_without(pattern, name): _without(pattern, value) for name, value in before.items()}
        return result.tags != before


class Tagged(NamedTuple):
    entries: list[int]
    revisions: list[int]
    events: list[int]


def find_tagged(owner: Owner, mention: Mention) -> Tagged:
    """Search the owner's matches and events. This reads the whole ledger, so call it before taking any lock."""
    playlists = list(owner.playlists.values_list("id", flat=True))
    has_tags = Q(body__contains=TEXT_IN_AN_OBJECT)
    with database.snapshot(), database.no_query_time_limit():
        events = Event.objects.filter(owner=owner, type=Event.Type.MATCH, data__contains=TEXT_IN_AN_OBJECT)
        return Tagged(
            [pk for pk, _ in _scrubbed_bodies(Entry.objects.filter(has_tags, playlist__in=playlists), mention)],
            [pk for pk, _ in _scrubbed_bodies(Revision.objects.filter(has_tags, playlist__in=playlists), mention)],
            [pk for pk, _ in _scrubbed_events(events, mention)],
        )


def scrub_tags(owner: Owner, found: Tagged, mention: Mention) -> None:
    for rows, ids in ((Entry.objects.all(), found.entries), (Revision.objects.all(), found.revisions)):
        for batch in database.in_batches(ids):
            for pk, body in list(_scrubbed_bodies(rows.filter(pk__in=batch), mention)):
                rows.filter(pk=pk).update(body=body)
    for batch in database.in_batches(found.events):
        for pk, data in list(_scrubbed_events(Event.objects.filter(pk__in=batch), mention)):
            Event.objects.filter(pk=pk).update(data=data)
    for correction in Correction.objects.filter(owner=owner, kind=Amend.name, arguments__has_key="body"):
        amend = Amend.read(correction)
        if mention.scrub(result := decode_result(amend.body)):
            amend.body = encode_result(result)
            Correction.objects.filter(pk=correction.pk).update(arguments=amend.arguments())


def _scrubbed_bodies(rows: QuerySet[Any], mention: Mention) -> Iterator[tuple[int, str]]:
    for pk, body in rows.values_list("pk", "body").iterator():
        if mention.scrub(result := decode_result(body)):
            yield pk, encode_result(result)


def _scrubbed_events(events: QuerySet[Event], mention: Mention) -> Iterator[tuple[int, str]]:
    for pk, data in events.values_list("pk", "data").iterator():
        fact = msgspec.json.decode(data, type=MatchRated)
        if mention.scrub(fact.details):
            yield pk, as_json(fact)


def _without(pattern: re.Pattern[str], text: str) -> str:
    scrubbed = pattern.sub(ERASED, text)
    return scrubbed if len(scrubbed) <= MAX_LABEL else ERASED
