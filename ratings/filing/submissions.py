"""A match as a lobby or a file spells it, and as the ledger keeps it."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

from integrations.api.wire import (
    MILLISECONDS_FROM,
    Body,
    FieldProblem,
    MatchId,
    PlayerKey,
    PlaylistId,
    Shape,
    player_key,
    text,
)
from integrations.refusal import invalid
from ratings.engines import AnyEngine
from ratings.engines.base import Result, Seat, Stats

MAX_PLAYERS = 128

Name = Annotated[str, text(64)]
Stat = Annotated[float, Meta(ge=0, le=1_000_000)]
Score = Annotated[float, Meta(ge=-1_000_000, le=1_000_000)]
Placement = Annotated[int, Meta(ge=0, le=10_000)]
Reason = Annotated[str, text(500, 1)]
# From the year 2 on. The upper bound is wide so that milliseconds reach the check that says what they are.
Seconds = Annotated[float, Meta(ge=-62_100_000_000, le=1e15)]
PlayedAt = Annotated[Seconds, Meta(description="Unix seconds. The match takes its place in the ledger at this time.")]
SIDE_SIZE = Meta(min_length=1, max_length=64)
SIDE_COUNT = Meta(min_length=2, max_length=64)


class PlayerStats(Shape, omit_defaults=True):
    kills: Stat | None = None
    deaths: Stat | None = None
    adr: Stat | None = None

    @classmethod
    def of(cls, seat: Seat) -> "PlayerStats | None":
        return cls(seat.stats.kills, seat.stats.deaths, seat.stats.adr) if seat.stats else None


class Participant(Shape, omit_defaults=True):
    player: PlayerKey
    participation: Annotated[float, Meta(ge=0, le=1)] = 1.0
    leaver: bool = False
    name: Name | None = None
    stats: PlayerStats | None = None

    def __post_init__(self) -> None:
        self.player = player_key("player", self.player)


class Lineup(Body, kw_only=True, omit_defaults=True):
    """Who played, and how it ended."""

    sides: Annotated[list[Annotated[list[Participant], SIDE_SIZE]], SIDE_COUNT]
    placements: Annotated[list[Placement], Meta(max_length=64, description="One a side. Lower is better.")]
    scores: Annotated[list[Score], Meta(max_length=64, description="One a side.")] | None = None

    def __post_init__(self) -> None:
        if len(self.placements) != len(self.sides):
            raise FieldProblem("placements", "must have one entry for each side")
        if self.scores is not None and len(self.scores) != len(self.sides):
            raise FieldProblem("scores", "must have one entry for each side")
        check_roster([[each.player for each in side] for side in self.sides], ".player")

    def player_keys(self) -> list[str]:
        return [each.player for side in self.sides for each in side]

    def names(self) -> dict[str, str]:
        return {each.player: name for side in self.sides for each in side if each.name and (name := each.name.strip())}

    def result(self, ids: Mapping[str, int]) -> Result:
        sides = [
            [
                Seat(
                    ids[each.player],
                    each.participation,
                    each.leaver,
                    Stats(each.stats.kills, each.stats.deaths, each.stats.adr) if each.stats else None,
                )
                for each in side
            ]
            for side in self.sides
        ]
        return Result(sides, self.placements, self.scores)


class Submission(Lineup, kw_only=True):
    playlist: PlaylistId
    match_id: MatchId
    played_at: PlayedAt | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.playlist = self.playlist.strip()
        self.match_id = self.match_id.strip()
        if self.played_at is not None and self.played_at >= MILLISECONDS_FROM:
            raise FieldProblem("playedAt", "looks like milliseconds; send Unix seconds")


def check_roster(sides: list[list[str]], field: str = "") -> None:
    seen: set[str] = set()
    for side_index, side in enumerate(sides):
        for index, key in enumerate(side):
            if key in seen:
                raise FieldProblem(f"sides[{side_index}][{index}]{field}", "is listed twice in this match")
            seen.add(key)
    if len(seen) > MAX_PLAYERS:
        raise FieldProblem("sides", f"must have at most {MAX_PLAYERS} players in all")


def check_suits(engine: AnyEngine, result: Result) -> None:
    if objection := engine.objection(result):
        raise invalid(*objection)
