"""This module prepares events for callers. It looks up keys, names and match ids on reading, so erasures apply."""

from collections.abc import Collection, Iterator
from itertools import chain
from typing import Annotated, Any, NamedTuple

import msgspec
from django.db.models import QuerySet
from msgspec import Meta

from integrations import database
from integrations.api.wire import Shape
from integrations.refusal import Refusal
from playlists.models import Playlist
from ratings.events.facts import FACTS, BanChanged, CorrectionApplied, Fact, MatchRated, Milestone, SeasonClosed
from ratings.events.numbering import DAYS_KEPT, feed_of, number_events
from ratings.models import Entry, Event
from ratings.models.players import stand_in
from ratings.models.times import SECOND

CURSOR_PATTERN = r"^[0-9]{1,18}-[0-9]{1,18}$(?!\n)"

# This finds who each player is after merges. It is raw SQL because the ORM would take a third of a delivery's time.
_COLUMNS = "player.id, person.key, person.public_id, person.name, person.hidden"
_PEOPLE = database.Statement(
    f"""
    SELECT {_COLUMNS} FROM json_array_elements_text($1::json) listed,
        LATERAL (SELECT * FROM ratings_player WHERE id = listed.value::bigint LIMIT 1) player,
        LATERAL (SELECT * FROM ratings_player WHERE id = coalesce(player.merged_into_id, player.id) LIMIT 1) person
    """,
    sqlite=f"""
    SELECT {_COLUMNS} FROM json_each($1) listed CROSS JOIN ratings_player player ON player.id = listed.value
    CROSS JOIN ratings_player person ON person.id = coalesce(player.merged_into_id, player.id)
    """,
    by_index=True,
)


class FeedEvent(Shape):
    id: Annotated[str, Meta(description="Also a cursor, for the events after this one.")]
    type: str
    at: int
    playlist: Annotated[str, Meta(description="Null for a correction to all of the owner's playlists.")] | None
    data: dict[str, Any]


class StoredEvent(NamedTuple):
    number: int
    at: int
    playlist_id: int | None
    type: str
    fact: Fact

    @property
    def id(self) -> str:
        return f"{self.number}-{self.at}"


class Batch:
    """A batch holds an owner's next events, and everything that they refer to. Create it within a snapshot."""

    def __init__(self, owner_id: int, after: int, limit: int) -> None:
        rows: QuerySet[Any] = Event.objects.filter(owner=owner_id, number__gt=after).order_by("number")[:limit]
        events = [
            StoredEvent(number, at, playlist, name, msgspec.json.decode(data, type=FACTS[name]))
            for number, at, playlist, name, data in rows.values_list("number", "at", "playlist", "type", "data")
        ]
        self.last = events[-1] if events else None
        playlist_ids = {event.playlist_id for event in events if event.playlist_id}
        self.playlists = Playlist.objects.filter(being_deleted=False).in_bulk(playlist_ids)
        self.events = [event for event in events if event.playlist_id is None or event.playlist_id in self.playlists]
        self.player_ids = {player for event in self.events for player in _players_in(event.fact)}
        self._players = _describe(self.player_ids)
        facts = [event.fact for event in self.events]
        entries = {fact.entry for fact in facts if not isinstance(fact, SeasonClosed | BanChanged) and fact.entry}
        self._match_ids = dict(Entry.objects.filter(id__in=entries).values_list("id", "match_id"))

    def published(self, event: StoredEvent) -> FeedEvent:
        slug = self.playlists[event.playlist_id].slug if event.playlist_id else None
        return FeedEvent(event.id, event.type, event.at // SECOND, slug, self._data(event.fact))

    def _data(self, fact: Fact) -> dict[str, Any]:
        match fact:
            case MatchRated():
                return self._match_data(fact)
            case Milestone():
                moved = {"from": fact.division_before, "to": fact.division}
                return self._players[fact.player] | moved | {"matchId": self._match_ids.get(fact.entry)}
            case CorrectionApplied():
                player = self._players[fact.player]["player"] if fact.player in self._players else None
                match_id = self._match_ids.get(fact.entry) if fact.entry else None
                applied = {"kind": fact.kind, "job": fact.job, "moved": fact.moved}
                return applied | _present(matchId=match_id, player=player)
            case BanChanged():
                ending = {"until": fact.until and fact.until // SECOND} if fact.is_banned else {}
                return self._players[fact.player] | {"job": fact.job} | ending
            case SeasonClosed():
                podium = [
                    {"rank": rank} | self._players[player] | {"rating": rating, "score": score}
                    for rank, player, rating, score in fact.podium
                ]
                return {"number": fact.number, "podium": podium}

    def _match_data(self, fact: MatchRated) -> dict[str, Any]:
        sides = [
            [self._players[player] | {"before": before, "after": after} for player, before, after in side]
            for side in fact.sides
        ]
        data = {
            "matchId": self._match_ids.get(fact.entry),
            "sides": sides,
            "placements": fact.placements,
            "scores": fact.scores,
            "late": fact.is_late,
        }
        if details := fact.details:
            data |= _present(sets=details.sets, map=details.map, roles=details.roles, tags=details.tags)
            for shown, seat in zip(chain(*sides), chain(*details.sides), strict=True):
                shown |= _present(party=seat.party, stats=seat.stats and seat.stats.named())
        return data


def read_feed(owner_id: int, cursor: str | None, limit: int) -> tuple[list[FeedEvent], str]:
    """Return the events after a cursor, and the cursor for the next request."""
    number_events(owner_id)
    with database.snapshot():
        feed = feed_of(owner_id)
        cursor = cursor or f"{feed.pruned}-0"
        after, at = map(int, cursor.split("-"))
        if after < feed.pruned:
            raise _gone(f"Events after this cursor were over {DAYS_KEPT} days old, and have been deleted.")
        # A restored backup gives the same numbers to other events.
        others = Event.objects.filter(owner=owner_id, number=after).exclude(at=at)
        if after > feed.numbered or (at and others.exists()):
            raise _gone("This cursor is not from this feed, or is from after the backup that was restored.")
        batch = Batch(owner_id, after, limit)
    return list(map(batch.published, batch.events)), batch.last.id if batch.last else cursor


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _gone(cause: str) -> Refusal:
    return Refusal(410, "cursor_gone", f"{cause} Read the ratings afresh, and ask again without it.")


def _describe(players: Collection[int]) -> dict[int, dict[str, Any]]:
    return {
        pk: {"player": key or stand_in(public_id), "name": None if hidden else name or None, "hidden": bool(hidden)}
        for pk, key, public_id, name, hidden in _PEOPLE(database.as_json(players))
    }


def _players_in(fact: Fact) -> Iterator[int]:
    match fact:
        case MatchRated():
            yield from (seat[0] for side in fact.sides for seat in side)
        case SeasonClosed():
            yield from (place[1] for place in fact.podium)
        case _ if fact.player:
            yield fact.player
