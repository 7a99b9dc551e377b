"""A match as a lobby or a file sends it (`Lineup`), and its conversion to and from what is stored (`Result`).

`Lineup.result` and `Lineup.of` are the only conversions. A new field of a match goes into both, or into
`Participant.seat` and `Participant.of` if it belongs to a player. A test fails until it survives the round trip.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from msgspec import Meta
from msgspec.structs import astuple

from integrations.api.decoding import FieldProblem
from integrations.api.wire import MILLISECONDS_FROM, Body, MatchId, PlayerKey, PlaylistId, Shape, player_key, text
from integrations.refusal import invalid
from ratings.engines import AnyEngine
from ratings.engines.base import Result, Seat, Stats
from ratings.models import Player

MAX_PLAYERS = 128

Name = Annotated[str, text(64)]
Stat = Annotated[float, Meta(ge=0, le=1_000_000)]
Score = Annotated[float, Meta(ge=-1_000_000, le=1_000_000)]
Placement = Annotated[int, Meta(ge=0, le=10_000)]
Reason = Annotated[str, text(500, 1)]
# Times start in the year 2. The upper bound is high so that a time in milliseconds gets its own error message.
Seconds = Annotated[float, Meta(ge=-62_100_000_000, le=1e15)]
PlayedAt = Annotated[Seconds, Meta(description="Unix seconds. The match takes its place in the ledger at this time.")]
SIDE_SIZE = Meta(min_length=1, max_length=64)
SIDE_COUNT = Meta(min_length=2, max_length=64)


class PlayerStats(Shape, omit_defaults=True):
    kills: Stat | None = None
    deaths: Stat | None = None
    adr: Stat | None = None


class Participant(Shape, omit_defaults=True):
    player: PlayerKey
    participation: Annotated[float, Meta(ge=0, le=1)] = 1.0
    leaver: bool = False
    name: Name | None = None
    stats: PlayerStats | None = None

    def __post_init__(self) -> None:
        self.player = player_key("player", self.player)

    @classmethod
    def of(cls, seat: Seat, key: str, name: str | None) -> Self:
        stats = PlayerStats(*astuple(seat.stats)) if seat.stats else None
        return cls(key, seat.participation, seat.leaver, name, stats)

    def seat(self, player_id: int) -> Seat:
        stats = Stats(*astuple(self.stats)) if self.stats else None
        return Seat(player_id, self.participation, self.leaver, stats)


class Lineup(Body, kw_only=True, omit_defaults=True):
    """A lineup says who played in a match, and how the match ended."""

    sides: Annotated[list[Annotated[list[Participant], SIDE_SIZE]], SIDE_COUNT]
    placements: Annotated[
        list[Placement], Meta(max_length=64, description="There is one for each side. Lower is better.")
    ]
    scores: Annotated[list[Score], Meta(max_length=64, description="There is one for each side.")] | None = None

    def __post_init__(self) -> None:
        if len(self.placements) != len(self.sides):
            raise FieldProblem("placements", "must have one entry for each side")
        if self.scores is not None and len(self.scores) != len(self.sides):
            raise FieldProblem("scores", "must have one entry for each side")
        check_roster([[participant.player for participant in side] for side in self.sides], ".player")

    @classmethod
    def of(cls, result: Result, players: Mapping[int, Player], *, with_names: bool = False, **fields: Any) -> Self:
        """Convert a stored result to a lineup. `players` is keyed by id, and `fields` are those of a subclass."""

        def participant(seat: Seat) -> Participant:
            player = players[seat.player]
            name = player.person.name if with_names else ""
            return Participant.of(seat, player.handle, name or None)

        sides = [[participant(seat) for seat in side] for side in result.sides]
        return cls(sides=sides, placements=result.placements, scores=result.scores, **fields)

    def result(self, ids: Mapping[str, int]) -> Result:
        """Convert this lineup to the result that is stored. `ids` maps each player's key to their id."""
        sides = [[participant.seat(ids[participant.player]) for participant in side] for side in self.sides]
        return Result(sides, self.placements, self.scores)

    def player_keys(self) -> list[str]:
        return [participant.player for side in self.sides for participant in side]

    def names(self) -> dict[str, str]:
        names = {seat.player: seat.name.strip() for side in self.sides for seat in side if seat.name}
        return {key: name for key, name in names.items() if name}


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
    if reason := engine.why_unsuitable(result):
        raise invalid(*reason)
