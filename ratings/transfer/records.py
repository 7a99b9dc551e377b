"""The lines of a history in JSON Lines. A line with no `kind` is a match, as is a spreadsheet's row."""

import time
from typing import Annotated, Any, ClassVar, Self

import msgspec
from msgspec import Meta
from msgspec.structs import asdict

from integrations.api.decoding import FieldProblem, one_of
from integrations.api.wire import MILLISECONDS_FROM, MatchId, PlayerKey, Shape, WithIds, text
from playlists.rules.base import RATING_BOUND, RatingValue
from ratings.filing.late_results import AHEAD_SECONDS
from ratings.filing.submissions import Lineup, Name, Seconds
from ratings.ledger.applying import Adjustment, Seed

Version = Annotated[int, Meta(ge=1, le=2**31)]
Count = Annotated[int, Meta(ge=0, le=100_000_000)]


class Note(WithIds, kw_only=True, omit_defaults=True):
    at: Seconds
    by: Annotated[str, text(200)] = "an import"
    reason: Annotated[str, text(5000)] = ""


class VoidCause(WithIds, omit_defaults=True):
    """Without a player, the entry is voided by its id."""

    player: PlayerKey | None = None
    # The cause is a ban of theirs that still stands.
    ban: bool = False


class RevisionNote(Note, kw_only=True):
    kind: Annotated[str, one_of("void", "restore", "amend")]
    result: Lineup | None = None
    moved_from: Seconds | None = None
    # The player for whom a void or restore was made, and whether another void still applies after a restore.
    player: PlayerKey | None = None
    still_voided: bool = False
    # All that voids the entry after this note. Without it, that follows from the notes so far.
    voided_for: list[VoidCause] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.kind == "amend") != (self.result is not None):
            raise FieldProblem("result", "goes with an amend, and with nothing else")


class MatchLine(Lineup, kw_only=True):
    match_id: MatchId | None = None
    played_at: Seconds
    rules_version: Version | None = None
    corrections: list[RevisionNote] = []

    def lineups(self) -> list[Lineup]:
        return [self, *(note.result for note in self.corrections if note.result)]

    def notes_and_causes(self) -> list[RevisionNote | VoidCause]:
        return [*self.corrections, *(cause for note in self.corrections for cause in note.voided_for or ())]


class CloseLine(Note, kw_only=True, tag_field="kind", tag="close"):
    rules_version: Version | None = None
    resets_only_after_matches: bool = False


class SeedFields(WithIds, kw_only=True, omit_defaults=True):
    """These are what a player brings from elsewhere, besides their rating."""

    deviation: (
        Annotated[float, Meta(ge=0, le=RATING_BOUND, description="By default it follows from `games`.")] | None
    ) = None
    games: Count | None = None
    wins: Count | None = None
    losses: Count | None = None
    draws: Count | None = None
    last_played: Annotated[Seconds, Meta(description="Unix seconds. By default it is now.")] | None = None
    volatility: Annotated[float, Meta(gt=0, le=1, description="Only `glicko2_team` uses this.")] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.games is not None and self.games < (self.wins or 0) + (self.losses or 0) + (self.draws or 0):
            raise FieldProblem("games", "must be at least the wins, losses and draws together")
        if self.last_played is not None and self.last_played > time.time() + AHEAD_SECONDS:
            raise FieldProblem("lastPlayed", "is in the future. It is in Unix seconds, not milliseconds")

    @classmethod
    def of(cls, seed: Seed) -> Self:
        return cls(**asdict(seed))

    def seed(self) -> Seed:
        last_played = None if self.last_played is None else int(self.last_played)
        return Seed(self.deviation, self.games, self.wins, self.losses, self.draws, last_played, self.volatility)


class AdjustmentLine(Note, kw_only=True, tag_field="kind", tag="adjustment"):
    player: PlayerKey
    name: Name | None = None
    delta: RatingValue | None = None
    rating: RatingValue | None = None
    seed: SeedFields | None = None
    rules_version: Version | None = None
    corrections: list[RevisionNote] = []

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(
            note.result or note.player or any(cause.player for cause in note.voided_for or ())
            for note in self.corrections
        ):
            raise FieldProblem("corrections", "of an adjustment can only void or restore it")
        if (self.delta is None) == (self.rating is None):
            raise FieldProblem("delta", "or rating is required, and not both")
        if self.seed and (self.rating is None or self.corrections):
            raise FieldProblem("seed", "needs a rating, and cannot have corrections")

    def adjustment(self, player_id: int) -> Adjustment:
        return Adjustment(player_id, self.delta, self.rating, self.seed.seed() if self.seed else None)


class FinalRow(WithIds, kw_only=True):
    player: PlayerKey
    rank: Annotated[int, Meta(ge=1, le=2**31 - 1)] | None
    score: Annotated[float, Meta(ge=-1e15, le=1e15)]
    rating: Annotated[float, Meta(ge=-1e15, le=1e15)]
    deviation: Annotated[float, Meta(ge=0, le=RATING_BOUND)]
    games: Count
    wins: Count
    losses: Count
    division: Annotated[str, text(32)]
    best_division: Annotated[str, text(32)]


FINAL_TIMES = ("previous_close", "opened_at", "closed_at", "at")


class FinalLine(Note, kw_only=True, tag_field="kind", tag="final"):
    season: Annotated[int, Meta(ge=1, le=10_000)]
    previous_close: Seconds | None = None
    opened_at: Seconds | None = None
    closed_at: Seconds
    rows: list[FinalRow]

    def __post_init__(self) -> None:
        super().__post_init__()
        for field, at in (("previousClose", self.previous_close), ("openedAt", self.opened_at)):
            if at is not None and at > self.closed_at:
                raise FieldProblem(field, "must not be after closedAt")


class StartLine(WithIds, tag_field="kind", tag="start"):
    player: PlayerKey
    at: Seconds
    lead: RatingValue
    deviation: Annotated[float, Meta(ge=0, le=RATING_BOUND)]


class RulesLine(Shape, tag_field="kind", tag="rules"):
    version: Version
    since: Seconds
    settings: dict[str, Any]


class ErasedLine(Shape, tag_field="kind", tag="erased"):
    """This line declares that a key is a placeholder for a player who was erased."""

    player: PlayerKey


class FlagLine(WithIds, tag_field="kind"):
    """This line sets the player's flag that its kind names. A file cannot clear a flag."""

    flag: ClassVar[str]
    player: PlayerKey


class HiddenLine(FlagLine, tag="hidden"):
    flag = "hidden"


class BannedLine(FlagLine, tag="banned", omit_defaults=True):
    flag = "banned"

    until: Annotated[float, Meta(gt=0, lt=MILLISECONDS_FROM)] | None = None


class MergeLine(Note, kw_only=True, tag_field="kind", tag="merge"):
    source: PlayerKey = msgspec.field(name="from")
    into: PlayerKey


Line = MatchLine | CloseLine | AdjustmentLine | RulesLine | ErasedLine | FlagLine | MergeLine | FinalLine | StartLine
# A record with its place in the file, such as "Row 3", for error messages.
LocatedRecord = tuple[str, Line]

KINDS: dict[str, type[Line]] = {
    "match": MatchLine,
    "close": CloseLine,
    "adjustment": AdjustmentLine,
    "rules": RulesLine,
    "erased": ErasedLine,
    "hidden": HiddenLine,
    "banned": BannedLine,
    "merge": MergeLine,
    "final": FinalLine,
    "start": StartLine,
}


def keys_in(record: Line) -> list[str]:
    match record:
        case MatchLine():
            listed = [key for lineup in record.lineups() for key in lineup.player_keys()]
            return listed + [about.player for about in record.notes_and_causes() if about.player]
        case AdjustmentLine() | FlagLine() | StartLine():
            return [record.player]
        case MergeLine():
            return [record.source, record.into]
        case FinalLine():
            return [row.player for row in record.rows]
    return []


def times_in(record: Line) -> dict[str, float]:
    match record:
        case MatchLine():
            notes = {f"corrections[{index}].at": note.at for index, note in enumerate(record.corrections)}
            moves = {
                f"corrections[{index}].movedFrom": note.moved_from
                for index, note in enumerate(record.corrections)
                if note.moved_from is not None
            }
            return {"playedAt": record.played_at, **notes, **moves}
        case RulesLine():
            return {"since": record.since}
        case FinalLine():
            return {"at": record.at, "closedAt": record.closed_at}
        case Note() | StartLine():
            return {"at": record.at}
    return {}
