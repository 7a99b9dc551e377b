from functools import cache
from typing import Annotated, Any, ClassVar
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from msgspec import Meta, Struct

from integrations.api.decoding import FieldProblem, one_of
from integrations.api.wire import text

RATING_BOUND = 100_000
RatingValue = Annotated[float, Meta(ge=-RATING_BOUND, le=RATING_BOUND)]
Band = Annotated[tuple[RatingValue, ...], Meta(min_length=2, max_length=2)]
Label = Annotated[str, text(64, 1)]
MAX_ADVANTAGE = 1000
Advantage = Annotated[float, Meta(ge=-MAX_ADVANTAGE, le=MAX_ADVANTAGE)]
PARTY_HELP = (
    "A side that queued as one party counts as this many points stronger. A side with smaller parties gets the share "
    "of its pairs of team-mates who came together."
)
SeasonLength = Annotated[str, one_of("manual", "monthly", "quarterly")]
SeasonReset = Annotated[str, one_of("none", "soft", "squish")]


@cache
def time_zone_names() -> frozenset[str]:
    # "localtime" would mean something else on each server.
    return frozenset(available_timezones() - {"localtime", "Factory"})


class Division(Struct, frozen=True):
    name: Annotated[str, text(32, 1)]
    start: RatingValue = msgspec.field(name="from")

    @property
    def takes_everybody(self) -> bool:
        return self.start == -RATING_BOUND


Divisions = Annotated[tuple[Division, ...], Meta(max_length=32)]


class Rules(Struct, frozen=True, kw_only=True, rename="camel"):
    model: ClassVar[str]
    title: ClassVar[str]
    suits: ClassVar[str]
    max_sides: ClassVar[int] = 2
    # Shown in the admin's forms and at /api/docs. A subclass lists only the settings that it adds.
    help: ClassVar[dict[str, str]] = {
        "ranked": "An unranked playlist records results and rates nobody.",
        "placementGames": "A player with fewer rated games is provisional, and has no rank.",
        "inactiveAfterDays": "A player has no rank if their last match is over this many days before the playlist's "
        "latest. At 0, nobody counts as inactive.",
        "minParticipation": "A player who was there for less of a match is not rated for it.",
        "leaverTakesLoss": "A leaver is rated in full, as if their side came last.",
        "rankPoints": "Players get rank points, which a win always raises. The points are then the score, which orders "
        "the board and sets the division. Matchmakers still read the rating. Only a re-rating can change this.",
        "pointsPerWin": "An even match pays this many rank points for a win, and costs as many for a loss.",
        "leaverPenalty": "A leaver loses this many rank points more than a defeat costs.",
        "leaverRelief": "A leaver's team-mates lose only this share of what their defeat costs in rank points, "
        "unless they came in the leaver's party.",
        "showSkill": "The ladder pages show each player's rating beside their rank points.",
        "divisions": "Divisions are named bands of the board. Each starts from a score.",
        "demotionMargin": "A player keeps a division until their score is this many points below its start.",
        "seasonLength": "Monthly and quarterly seasons end by the calendar of the time zone.",
        "seasonReset": "At a close, a soft reset moves every rating toward the start. The squish rescales the "
        "ratings of those who played to the season band. With rank points, a reset moves only the points.",
        "seasonCarry": "In a soft reset, a rating keeps this share of its distance from the start. 0 is a full reset.",
        "seasonPlacementGames": "From the second season on, a player needs this many games in a season to get a rank.",
        "seasonBand": "The squish moves the weakest regular to the first number, and the strongest to the second.",
        "regularGames": "A player with this many rated games in a season is a regular.",
        "timeZone": "This sets the calendar of seasons, the times on the ladder pages, and the default for imports.",
    }

    ranked: bool = True
    placement_games: Annotated[int, Meta(ge=0, le=1000)] = 10
    inactive_after_days: Annotated[int, Meta(ge=0, le=36_500)] = 90
    min_participation: Annotated[float, Meta(ge=0, le=1)] = 0.25
    leaver_takes_loss: bool = True
    rank_points: bool = False
    points_per_win: Annotated[int, Meta(ge=1, le=1000)] = 20
    leaver_penalty: Annotated[int, Meta(ge=0, le=1000)] = 10
    leaver_relief: Annotated[float, Meta(ge=0, le=1)] = 0.5
    show_skill: bool = False
    divisions: Divisions = ()
    demotion_margin: Annotated[float, Meta(ge=0, le=10_000)] = 0.0
    season_length: SeasonLength = "manual"
    season_reset: SeasonReset = "none"
    season_carry: Annotated[float, Meta(ge=0, le=1)] = 0.5
    season_placement_games: Annotated[int, Meta(ge=0, le=1000)] = 0
    season_band: Band | None = None
    regular_games: Annotated[int, Meta(ge=1, le=1000)] = 5
    time_zone: Annotated[str, text(64)] = "UTC"

    def __post_init__(self) -> None:
        low, high = self.band
        if low >= high:
            raise FieldProblem("seasonBand", "must be [low, high], with low below high")
        if len({division.start for division in self.divisions}) < len(self.divisions):
            raise FieldProblem("divisions", "must each start from a different number")
        if self.time_zone != "UTC" and self.time_zone not in time_zone_names():
            raise FieldProblem("timeZone", "must be an IANA name, spelled like Europe/Paris")

    def __hash__(self) -> int:
        # Some settings are mappings, which cannot be hashed.
        return hash((self.model, self.placement_games, self.time_zone))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def start(self) -> float:
        return 1500.0

    @property
    def band(self) -> tuple[float, ...]:
        return self.season_band or (self.start - 250, self.start + 250)

    @property
    def headline(self) -> str:
        """The field of a standing that players follow from match to match."""
        return "score" if self.rank_points else "rating"

    @property
    def hides_skill(self) -> bool:
        return self.rank_points and not self.show_skill

    def awaits_points(self, score: float) -> bool:
        """Rank points begin when the placement games end, and are never 0 after that."""
        return self.rank_points and not score

    def division_at(self, score: float, held: float | None = None) -> Division | None:
        """`held` is the start of a division that the player keeps although their score is below it."""
        if not self.divisions or self.awaits_points(score):
            return None
        level = score if held is None else max(score, held)
        reached = [division for division in self.divisions if level >= division.start]
        return max(reached, key=lambda division: division.start, default=None)

    def division(self, score: float, held: float | None = None) -> str | None:
        division = self.division_at(score, held)
        return division.name if division else None

    def held_after(self, had: Division | None, score: float, margin: float) -> float | None:
        """Return the start of the division that a player keeps only by this margin, now that they have this score."""
        if had is None or score >= had.start:
            return None
        kept = [division.start for division in self.divisions if score < division.start <= had.start]
        return max((start for start in kept if score > start - margin), default=None)

    @classmethod
    def help_for(cls, setting: str) -> str:
        return (Rules.help | cls.help)[setting]

    def settings(self) -> dict[str, Any]:
        """The model and its settings, under their names in `rating/define`."""
        return {"model": self.model, **msgspec.json.decode(msgspec.json.encode(self))}

    def as_json(self) -> str:
        return msgspec.json.encode(self.settings()).decode()
