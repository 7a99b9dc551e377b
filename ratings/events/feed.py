"""Prepare events for callers. Keys, names and match ids are looked up on reading, so erasures apply."""

from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any, NamedTuple

import msgspec
from django.db.models import QuerySet
from msgspec import UNSET

from integrations import database
from integrations.refusal import Refusal
from integrations.times import EARLIEST_SECONDS, SECOND
from playlists.models import Playlist
from playlists.rule_text import value_in_words
from ratings.events import shapes
from ratings.events.facts import (
    FACTS,
    BanChanged,
    CorrectionApplied,
    Fact,
    MatchRated,
    Milestone,
    RulesTuned,
    SeasonClosed,
)
from ratings.events.numbering import DAYS_KEPT, feed_of, number_events
from ratings.events.shapes import FeedEvent
from ratings.models import Entry, Event
from ratings.models.players import stand_in

CURSOR_PATTERN = r"^[0-9]{1,18}-[0-9]{1,18}$(?!\n)"

# Who each player is after merges. Raw SQL, because the ORM would take a third of a delivery's time.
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


class _Person(NamedTuple):
    key: str
    name: str | None
    hidden: bool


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
    """An owner's next events, and everything that they refer to. Create it within a snapshot."""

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
        entries = {
            fact.entry for fact in facts if not isinstance(fact, SeasonClosed | BanChanged | RulesTuned) and fact.entry
        }
        found = Entry.objects.filter(id__in=entries).values_list("id", "match_id", "at")
        self._match_ids = {pk: match_id for pk, match_id, _ in found}
        self._times = {pk: at // SECOND for pk, _, at in found}

    def published(self, event: StoredEvent) -> FeedEvent:
        slug = self.playlists[event.playlist_id].slug if event.playlist_id else None
        head = event.id, event.at // SECOND, slug
        match fact := event.fact:
            case MatchRated():
                return shapes.MatchRatedEvent(*head, self._match_data(fact))
            case Milestone():
                move = fact.division_before, fact.division, self._match_ids.get(fact.entry)
                shape = shapes.PlayerPlacedEvent if fact.type == Event.Type.PLACED else shapes.DivisionChangedEvent
                return shape(*head, shapes.DivisionData(*self._players[fact.player], *move))
            case CorrectionApplied():
                return shapes.CorrectionAppliedEvent(*head, self._correction_data(fact))
            case BanChanged():
                player = self._players[fact.player]
                if not fact.is_banned:
                    return shapes.PlayerUnbannedEvent(*head, shapes.UnbanData(*player, fact.job))
                until = None if fact.until is None else fact.until // SECOND
                return shapes.PlayerBannedEvent(*head, shapes.BanData(*player, fact.job, until))
            case RulesTuned():
                changes = [
                    shapes.SettingChange(name, *map(value_in_words, both)) for name, both in fact.changes.items()
                ]
                return shapes.RulesTunedEvent(*head, shapes.TuningData(fact.version, changes, fact.reason))
            case SeasonClosed():
                podium = [
                    shapes.PodiumPlace(*self._players[player], rank, rating, score)
                    for rank, player, rating, score in fact.podium
                ]
                return shapes.SeasonClosedEvent(*head, shapes.SeasonData(fact.number, podium))

    def _correction_data(self, fact: CorrectionApplied) -> shapes.CorrectionData:
        changed_from = None if fact.changed_from is None else max(EARLIEST_SECONDS, fact.changed_from // SECOND)
        data = shapes.CorrectionData(fact.kind, fact.job, fact.moved, changed_from)
        if fact.entry:
            data.match_id = self._match_ids.get(fact.entry) or UNSET
        if fact.player in self._players:
            data.player = self._players[fact.player].key
        return data

    def _match_data(self, fact: MatchRated) -> shapes.MatchData:
        sides = [
            [shapes.RatedPlayer(*self._players[player], before, after) for player, before, after in side]
            for side in fact.sides
        ]
        data = shapes.MatchData(self._match_ids.get(fact.entry), sides, fact.placements, fact.scores, fact.is_late)
        if fact.is_late:
            data.played_at = self._times.get(fact.entry, UNSET)
        if fact.points:
            seats = {player: shown for (player, _, _), shown in zip(chain(*fact.sides), chain(*sides), strict=True)}
            for player, before, after in fact.points:
                seats[player].score_before = before
                seats[player].score = after
        if details := fact.details:
            data.sets = details.sets or UNSET
            data.map = details.map or UNSET
            data.roles = details.roles or UNSET
            data.tags = details.tags or UNSET
            for shown, seat in zip(chain(*sides), chain(*details.sides), strict=True):
                shown.party = seat.party or UNSET
                shown.character = seat.character or UNSET
                shown.stats = (seat.stats.named() if seat.stats else {}) or UNSET
        return data


def read_feed(owner_id: int, cursor: str | None, limit: int) -> tuple[list[FeedEvent], str]:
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


def _gone(cause: str) -> Refusal:
    return Refusal(410, "cursor_gone", f"{cause} Read the ratings afresh, and ask again without it.")


def _describe(players: Collection[int]) -> dict[int, _Person]:
    return {
        pk: _Person(key or stand_in(public_id), None if hidden else name or None, bool(hidden))
        for pk, key, public_id, name, hidden in _PEOPLE(database.as_json(players))
    }


def _players_in(fact: Fact) -> Iterator[int]:
    match fact:
        case MatchRated():
            yield from (player for side in fact.sides for player, _, _ in side)
        case SeasonClosed():
            yield from (player for _, player, _, _ in fact.podium)
        case Milestone() | CorrectionApplied() | BanChanged() if fact.player:
            yield fact.player
