"""A fact is the stored form of an event. It is compact, and refers to players and matches by id."""

from typing import Any

from msgspec import Struct

from integrations.database import RowWriter, as_json
from ratings.engines.base import Result
from ratings.models import Event

# A player's id, and their rating before and after if the match rated them.
Move = tuple[int, float | None, float | None]


class Milestone(Struct, array_like=True, gc=False):
    type: str
    player: int
    entry: int
    division_before: str | None
    division: str | None
    is_up: bool


class MatchRated(Struct, array_like=True, gc=False):
    entry: int
    sides: list[list[Move]]
    placements: list[int]
    scores: list[float] | None
    milestones: list[Milestone]
    is_late: bool
    # Each item is (player, participation, whether they left), for those who left or played only part of the match.
    partial: list[tuple[int, float, bool]] = []
    # The whole result is kept only if it has details that the fields above lack.
    details: Result | None = None
    # Each item is (player, rank points before, rank points after), if the rules have rank points.
    points: list[tuple[int, float, float]] | None = None


class CorrectionApplied(Struct, array_like=True):
    kind: str
    job: int
    entry: int | None = None
    player: int | None = None
    moved: int | None = None
    changed_from: int | None = None


class BanChanged(Struct, array_like=True):
    player: int
    job: int
    is_banned: bool
    until: int | None

    @property
    def type(self) -> str:
        return (Event.Type.BANNED if self.is_banned else Event.Type.UNBANNED).value


class SeasonClosed(Struct, array_like=True):
    number: int
    # Each item is (rank, player, rating, score).
    podium: list[tuple[int, int, float, float]]


class RulesTuned(Struct, array_like=True):
    version: int
    # Each setting's old and new value.
    changes: dict[str, tuple[Any, Any]]
    reason: str


Fact = MatchRated | Milestone | CorrectionApplied | BanChanged | SeasonClosed | RulesTuned
FACTS: dict[str, type[Fact]] = {
    Event.Type.MATCH: MatchRated,
    Event.Type.PLACED: Milestone,
    Event.Type.DIVISION: Milestone,
    Event.Type.BANNED: BanChanged,
    Event.Type.UNBANNED: BanChanged,
    Event.Type.CORRECTION: CorrectionApplied,
    Event.Type.SEASON: SeasonClosed,
    Event.Type.TUNED: RulesTuned,
}
_TYPES = {fact: str(name) for name, fact in FACTS.items()}


class EventRow(Struct, gc=False):
    owner_id: int
    playlist_id: int | None
    type: str
    at: int
    data: str


write_events = RowWriter(Event, EventRow)


def as_row(fact: Fact, owner_id: int, playlist_id: int | None, at: int) -> EventRow:
    name = fact.type if isinstance(fact, Milestone | BanChanged) else _TYPES[type(fact)]
    return EventRow(owner_id, playlist_id, name, at, as_json(fact))
