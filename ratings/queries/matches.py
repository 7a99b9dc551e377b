"""Matches as filed, as corrected, and with each player's change. Read them within a snapshot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
from django.db.models import QuerySet

from integrations.refusal import Refusal
from playlists.models import Playlist, RuleSet
from ratings.engines.base import Result, Seat
from ratings.ledger.entries import entries_on_record, live_matches
from ratings.ledger.results import decode_result
from ratings.ledger.revisions import revisions_by_entry
from ratings.ledger.rule_book import RuleBook
from ratings.models import Change, Correction, Entry, Player, Revision
from ratings.models.ledger import IS_A_MATCH, WAITING
from ratings.models.standings import ChangeRow
from ratings.queries.history import changes_by, match_changes_of, page_of

# The defaults. An engine does not store a figure that has its default value.
USUAL_FIGURES: dict[str, Any] = {"participation": 1.0, "leaverRule": False, "guards": []}


def figures_of(change: ChangeRow) -> dict[str, Any]:
    stored: dict[str, Any] = msgspec.json.decode(change.figures)
    return stored if change.kind == Change.Kind.UNRATED else USUAL_FIGURES | stored


@dataclass(frozen=True)
class Part:
    """One player's part in a match. `player` is who was filed, and `person` is who that is after merges."""

    seat: Seat
    player: Player
    change: Change | None

    @property
    def person(self) -> Player:
        return self.player.person

    @property
    def rated(self) -> bool:
        return self.change is not None and self.change.kind != Change.Kind.UNRATED

    @cached_property
    def figures(self) -> dict[str, Any]:
        return figures_of(self.change) if self.change else {}


class MatchRecord:
    """A match with its revisions. Build it with `match_records`, which sets `players` and `changes`."""

    players: Mapping[int, Player]
    changes: Mapping[int, Change]

    def __init__(self, entry: Entry, revisions: list[Revision], rule_set: RuleSet) -> None:
        self.entry = entry
        self.revisions = [revision for revision in revisions if revision.action != Revision.REORDER]
        self.rule_set = rule_set
        amended_body = revisions[-1].body if revisions else ""
        self.causes = revisions[-1].causes if revisions else frozenset()
        self.voided = bool(self.causes)
        self.amended = bool(amended_body)
        self.as_filed = decode_result(entry.body)
        self.result = decode_result(amended_body) if amended_body else self.as_filed

    @cached_property
    def sides(self) -> list[list[Part]]:
        return self._parts(self.result, self.changes)

    @cached_property
    def listed_players(self) -> set[int]:
        return {*self.as_filed.players(), *self.result.players()}

    @property
    def season(self) -> int | None:
        return next((change.season for change in self.changes.values()), None)

    @property
    def time_as_filed(self) -> int:
        return next((row.moved_from for row in self.revisions if row.moved_from is not None), self.entry.at)

    @property
    def sides_as_filed(self) -> list[list[Part]]:
        return self._parts(self.as_filed, {})

    @property
    def why_unrated(self) -> str | None:
        parts = [part for side in self.sides for part in side]
        if any(part.rated for part in parts):
            return None
        if self.entry.added == WAITING:
            return "The match is a late result, and waits to be rated."
        return "The match is voided." if self.voided else str(parts[0].figures["unrated"])

    def _parts(self, result: Result, changes: Mapping[int, Change]) -> list[list[Part]]:
        players = self.players
        return [
            [Part(seat, players[seat.player], changes.get(players[seat.player].person_id)) for seat in side]
            for side in result.sides
        ]


def records_without_players(playlist: Playlist, entries: Sequence[Entry]) -> list[MatchRecord]:
    rule_book = RuleBook.of(playlist.generation)
    revisions = revisions_by_entry(playlist.generation, [entry.pk for entry in entries])
    return [MatchRecord(entry, revisions[entry.pk], rule_book.rule_set_of(entry.rule_set_id)) for entry in entries]


def match_records(playlist: Playlist, entries: Sequence[Entry]) -> list[MatchRecord]:
    """Return a record for each entry. The number of queries does not depend on the number of entries."""
    records = records_without_players(playlist, entries)
    listed = {player for record in records for player in record.listed_players}
    players = {player.pk: player for player in Player.objects.select_related("merged_into").filter(pk__in=listed)}
    people = {record.entry: [players[player].person_id for player in record.result.players()] for record in records}
    changes = changes_by(playlist, people)
    for record in records:
        record.players = players
        record.changes = changes[record.entry.pk]
    return records


def match_record(playlist: Playlist, entry: Entry) -> MatchRecord:
    return match_records(playlist, [entry])[0]


def latest_matches(
    playlist: Playlist, cursor: str | None, limit: int, *, with_voided: bool = False, since: int | None = None
) -> tuple[list[MatchRecord], str | None]:
    matches = live_matches(playlist.generation)
    if with_voided:
        matches = Entry.objects.as_of(playlist.generation).filter(IS_A_MATCH)
    entries, next_cursor = page_of(matches, cursor, limit, entry_field="id", since=since)
    return match_records(playlist, entries), next_cursor


def latest_matches_of(
    playlist: Playlist, person_id: int, cursor: str | None, limit: int, *, since: int | None = None
) -> tuple[list[MatchRecord], str | None]:
    changes, next_cursor = page_of(match_changes_of(playlist, person_id), cursor, limit, since=since)
    entries = Entry.objects.in_bulk([change.entry_id for change in changes])
    return match_records(playlist, [entries[change.entry_id] for change in changes]), next_cursor


def find_match(playlist: Playlist, match_id: str) -> Entry:
    entry = entries_on_record(playlist.generation).filter(match_id=match_id).first()
    if entry is None:
        raise Refusal(404, "no_match", "This playlist has no match with that matchId.")
    return entry


def entries_of(correction: Correction) -> QuerySet[Entry]:
    """Return the entries that an adjustment or a seeding made. There are none until it has been applied."""
    entries: QuerySet[Entry] = Entry.objects.published().filter(correction=correction, match_id=None)
    return entries
