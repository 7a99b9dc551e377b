"""A match as a lobby or a file sends it (`Lineup`), and its conversion to and from what is stored (`Result`).

`Lineup.result` and `Lineup.of` are the only conversions. A new field of a match goes into both, or into
`Participant.seat` and `Participant.of` if it belongs to a player. A test fails until it survives the round trip.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from msgspec import Meta
from msgspec.structs import asdict

from integrations.api.decoding import FieldProblem, convert_entry
from integrations.api.wire import MILLISECONDS_FROM, Body, MatchId, PlayerKey, PlaylistId, Shape, player_key, text
from integrations.refusal import invalid
from integrations.times import EARLIEST_SECONDS
from ratings.engines import AnyEngine
from ratings.engines.base import ELO_STATS, Result, Seat, Stats
from ratings.engines.scores import totals
from ratings.models import Player

MAX_PLAYERS = 128
MAX_SETS = 15
MAX_STATS = 16
MAX_TAGS = 8
MAX_LABEL = 64
MAX_SCORE = 1_000_000

Name = Annotated[str, text(64)]
EloStat = Annotated[float, Meta(ge=0, le=1_000_000)]
Stat = Annotated[float, Meta(ge=-1_000_000_000, le=1_000_000_000)]
Score = Annotated[float, Meta(ge=-MAX_SCORE, le=MAX_SCORE)]
Placement = Annotated[int, Meta(ge=0, le=10_000)]
Reason = Annotated[str, text(500, 1)]
# Times start in the year 2. The upper bound is high so that a time in milliseconds gets its own error message.
Seconds = Annotated[float, Meta(ge=EARLIEST_SECONDS, le=1e15)]
PlayedAt = Annotated[Seconds, Meta(description="Unix seconds. The match takes its place in the ledger at this time.")]
SIDE_SIZE = Meta(min_length=1, max_length=64)
SIDE_COUNT = Meta(min_length=2, max_length=64)
Label = Annotated[str, text(MAX_LABEL)]
SideScores = Annotated[list[Score], Meta(max_length=64, description="There is one for each side.")]
MapName = Annotated[Label, Meta(description="This is the map, the arena or the surface.")]
Roles = Annotated[list[Label], Meta(max_length=64, description="There is one for each side, such as home or away.")]
Party = Annotated[Label | int, Meta(description="Team-mates who queued together have the same one. It is renumbered.")]
# `convert_entry` validates the values of these two, so that an error can name the stat or the tag.
NamedStats = Annotated[
    dict[Annotated[str, text(MAX_LABEL, 1)], Any],
    Meta(max_length=MAX_STATS, extra_json_schema={"additionalProperties": {"type": ["number", "null"]}}),
]
Tags = Annotated[
    dict[Annotated[str, text(MAX_LABEL, 1)], Any],
    Meta(
        max_length=MAX_TAGS,
        description="These are your own labels, such as the region. No model reads them.",
        extra_json_schema={"additionalProperties": {"type": "string", "maxLength": MAX_LABEL}},
    ),
]


class Participant(Shape, omit_defaults=True):
    player: PlayerKey
    participation: Annotated[float, Meta(ge=0, le=1)] = 1.0
    leaver: bool = False
    name: Name | None = None
    stats: NamedStats | None = None
    party: Party | None = None
    character: Annotated[Label, Meta(description="This is the hero, the class or the deck that they chose.")] | None = (
        None
    )

    def __post_init__(self) -> None:
        self.player = player_key("player", self.player)
        if self.character is not None:
            self.character = self.character.strip() or None
        if self.stats:
            self.stats = {
                name: convert_entry("stats", name, value, EloStat if name in ELO_STATS else Stat)
                for name, value in self.stats.items()
                if value is not None
            }

    @classmethod
    def of(cls, seat: Seat, key: str, name: str | None) -> Self:
        stats = seat.stats.named() if seat.stats else None
        return cls(key, seat.participation, seat.leaver, name, stats, seat.party, seat.character)

    def seat(self, player_id: int) -> Seat:
        # The lineup has numbered its parties.
        assert not isinstance(self.party, str)
        stats = None if self.stats is None else Stats.of(self.stats)
        return Seat(player_id, self.participation, self.leaver, stats, self.party, self.character)


class Lineup(Body, kw_only=True, omit_defaults=True):
    """A lineup says who played in a match, in what setting, and how the match ended."""

    sides: Annotated[list[Annotated[list[Participant], SIDE_SIZE]], SIDE_COUNT]
    placements: Annotated[
        list[Placement], Meta(max_length=64, description="There is one for each side. Lower is better.")
    ]
    scores: SideScores | None = None
    sets: (
        Annotated[list[SideScores], Meta(max_length=MAX_SETS, description="`scores` defaults to their totals.")] | None
    ) = None
    map: MapName | None = None
    roles: Roles | None = None
    tags: Tags | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        by_side = {"placements": self.placements, "scores": self.scores, "roles": self.roles}
        by_side |= {f"sets[{index}]": points for index, points in enumerate(self.sets or ())}
        for field, values in by_side.items():
            if values is not None and len(values) != len(self.sides):
                raise FieldProblem(field, "must have one entry for each side")
        check_roster([[participant.player for participant in side] for side in self.sides], ".player")
        if self.sets and self.scores is None:
            self.scores = totals(self.sets)
            if max(map(abs, self.scores)) > MAX_SCORE:
                raise FieldProblem("sets", f"must add up to at most {MAX_SCORE} for each side")
        self.sets = self.sets or None
        self.map, self.roles = tidy_setting(self.map, self.roles)
        tags = {name: convert_entry("tags", name, value, Label) for name, value in (self.tags or {}).items()}
        self.tags = tags or None
        self._number_the_parties()

    def _number_the_parties(self) -> None:
        """Replace each party's label by 1, 2 and so on. A label may be an account id, which must never be stored."""
        numbers: dict[tuple[int, str], int] = {}
        for index, side in enumerate(self.sides):
            for participant in side:
                if participant.party is not None:
                    label = str(participant.party).strip()
                    participant.party = numbers.setdefault((index, label), len(numbers) + 1) if label else None

    @classmethod
    def of(cls, result: Result, players: Mapping[int, Player], *, with_names: bool = False, **fields: Any) -> Self:
        """Convert a stored result to a lineup. `players` is keyed by id, and `fields` are those of a subclass."""

        def participant(seat: Seat) -> Participant:
            player = players[seat.player]
            name = player.person.name if with_names else ""
            return Participant.of(seat, player.handle, name or None)

        sides = [[participant(seat) for seat in side] for side in result.sides]
        stored: dict[str, Any] = asdict(result) | {"sides": sides}
        return cls(**stored, **fields)

    def result(self, ids: Mapping[str, int]) -> Result:
        """Convert this lineup to the result that is stored. `ids` maps each player's key to their id."""
        sides = [[participant.seat(ids[participant.player]) for participant in side] for side in self.sides]
        return Result(sides, self.placements, self.scores, self.sets, self.map, self.roles, self.tags)

    def player_keys(self) -> list[str]:
        return [participant.player for side in self.sides for participant in side]

    def names(self) -> dict[str, str]:
        names = {seat.player: seat.name.strip() for side in self.sides for seat in side if seat.name}
        return {key: name for key, name in names.items() if name}


class Submission(Lineup, kw_only=True):
    playlist: Annotated[PlaylistId, Meta(description="This is the id that you gave to `rating/define`.")]
    match_id: Annotated[MatchId, Meta(description="You choose this id. Never use it for another match.")]
    played_at: PlayedAt | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.played_at is not None and self.played_at >= MILLISECONDS_FROM:
            raise FieldProblem("playedAt", "looks like milliseconds; send Unix seconds")


def tidy_setting(map_name: str | None, roles: list[str] | None) -> tuple[str | None, list[str] | None]:
    """Trim a map and its roles. Empty text means that there is none."""
    roles = [role.strip() for role in roles or ()]
    return (map_name or "").strip() or None, roles if any(roles) else None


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
