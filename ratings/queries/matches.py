"""One match in full: as filed, as corrected, and what it did to each player. Read it within a snapshot."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from integrations.refusal import Refusal
from playlists.models import Playlist
from ratings.engines.base import Result, Seat
from ratings.ledger.reading import entries_on_record
from ratings.ledger.results import decode_result
from ratings.ledger.rule_book import RuleBook
from ratings.models import Change, Entry, Player, Revision
from ratings.models.ledger import WAITING
from ratings.queries.history import changes_by

# What an engine leaves out of the stored figures, because it is the usual case.
USUAL_FIGURES: dict[str, Any] = {"participation": 1.0, "leaverRule": False, "guards": []}


def figures_of(change: Change) -> dict[str, Any]:
    stored: dict[str, Any] = msgspec.json.decode(change.figures)
    return stored if change.kind == Change.Kind.UNRATED else USUAL_FIGURES | stored


@dataclass(frozen=True)
class Part:
    """`player` is the key as it was filed, and `person` whom it stands for now."""

    seat: Seat
    player: Player
    change: Change | None

    @property
    def person(self) -> Player:
        return self.player.merged_into or self.player

    @property
    def rated(self) -> bool:
        return self.change is not None and self.change.kind != Change.Kind.UNRATED

    @cached_property
    def figures(self) -> dict[str, Any]:
        return figures_of(self.change) if self.change else {}


class MatchRecord:
    def __init__(self, playlist: Playlist, entry: Entry) -> None:
        self.entry = entry
        self.revisions: list[Revision] = list(
            Revision.objects.as_of(playlist.generation).filter(entry=entry).select_related("correction").order_by("id")
        )
        latest = self.revisions[-1] if self.revisions else Revision(voided=False)
        self.voided = latest.voided
        self.amended = bool(latest.body)
        self.as_filed = decode_result(entry.body)
        self.result = decode_result(latest.body or entry.body)
        self.rule_set = RuleBook.of(playlist.generation).rule_set_of(entry.rule_set_id)

        listed = {*self.as_filed.players(), *self.result.players()}
        self._players = Player.objects.select_related("merged_into").in_bulk(listed)
        changes = changes_by(playlist, entry, [player.person_id for player in self._players.values()])
        self.sides = self._parts(self.result, changes)
        self.season = next((change.season for change in changes.values()), None)

    @property
    def time_as_filed(self) -> int:
        return next((each.moved_from for each in self.revisions if each.moved_from is not None), self.entry.at)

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

    def _parts(self, result: Result, changes: dict[int, Change]) -> list[list[Part]]:
        players = self._players
        return [
            [Part(seat, players[seat.player], changes.get(players[seat.player].person_id)) for seat in side]
            for side in result.sides
        ]


def find_match(playlist: Playlist, match_id: str) -> Entry:
    entry = entries_on_record(playlist.generation).filter(match_id=match_id).first()
    if entry is None:
        raise Refusal(404, "no_match", "This playlist has no match with that matchId.")
    return entry
