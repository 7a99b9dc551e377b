"""The settings of each rating model, with their bounds and defaults. Nothing here needs Django."""

from functools import cache
from typing import Annotated, Any, ClassVar
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from msgspec import Meta, Struct

from integrations.api.wire import FieldProblem, convert, one_of, text

RATING_BOUND = 100_000
RatingValue = Annotated[float, Meta(ge=-RATING_BOUND, le=RATING_BOUND)]
WholeRating = Annotated[int, Meta(ge=0, le=RATING_BOUND)]
Band = Annotated[tuple[RatingValue, ...], Meta(min_length=2, max_length=2)]
SeasonLength = Annotated[str, one_of("manual", "monthly", "quarterly")]
SeasonReset = Annotated[str, one_of("none", "squish")]


@cache
def time_zone_names() -> frozenset[str]:
    # "localtime" would mean something else on each server.
    return frozenset(available_timezones() - {"localtime", "Factory"})


class Division(Struct, frozen=True):
    name: Annotated[str, text(32, 1)]
    start: RatingValue = msgspec.field(name="from")


Divisions = Annotated[tuple[Division, ...], Meta(max_length=32)]


class Rules(Struct, frozen=True, kw_only=True, rename="camel"):
    model: ClassVar[str]
    title: ClassVar[str]
    suits: ClassVar[str]
    max_sides: ClassVar[int] = 2

    ranked: bool = True
    placement_games: Annotated[int, Meta(ge=0, le=1000)] = 10
    inactive_after_days: Annotated[int, Meta(ge=0, le=36_500)] = 90
    min_participation: Annotated[float, Meta(ge=0, le=1)] = 0.25
    leaver_takes_loss: bool = True
    divisions: Divisions = ()
    season_length: SeasonLength = "manual"
    season_reset: SeasonReset = "none"
    season_band: Band | None = None
    regular_games: Annotated[int, Meta(ge=1, le=1000)] = 5
    time_zone: Annotated[str, text(64)] = "UTC"

    def __post_init__(self) -> None:
        if self.band[0] >= self.band[1]:
            raise FieldProblem("seasonBand", "must be [low, high], with low below high")
        if len({division.start for division in self.divisions}) < len(self.divisions):
            raise FieldProblem("divisions", "must each start from a different number")
        if self.time_zone != "UTC" and self.time_zone not in time_zone_names():
            raise FieldProblem("timeZone", "must be an IANA name, spelled like Europe/Paris")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def start(self) -> float:
        """A newcomer's rating."""
        return 1500.0

    @property
    def band(self) -> tuple[float, ...]:
        return self.season_band or (self.start - 250, self.start + 250)

    def division(self, score: float) -> str | None:
        best = None
        for division in self.divisions:
            if score >= division.start and (best is None or division.start > best.start):
                best = division
        return best.name if best else None

    def settings(self) -> dict[str, Any]:
        """As `rating/define` spells them."""
        return {"model": self.model, **msgspec.json.decode(msgspec.json.encode(self))}

    def as_json(self) -> str:
        return msgspec.json.encode(self.settings()).decode()


class Glicko2TeamRules(Rules, frozen=True, kw_only=True):
    model = "glicko2_team"
    title, suits = "Glicko-2", "teams and free-for-alls, and the same as DotMatchmaker"
    max_sides = 64

    tau: Annotated[float, Meta(gt=0, le=3)] = 0.5
    rating_period_days: Annotated[float, Meta(gt=0, le=3650)] = 14.0


class EloPerformanceRules(Rules, frozen=True, kw_only=True):
    model = "elo_performance"
    title, suits = "Elo", "one whole number that anybody can explain"

    start_rating: WholeRating = 1000
    rating_floor: WholeRating = 100
    k_factor: Annotated[float, Meta(gt=0, le=400)] = 32.0
    performance_weight: Annotated[float, Meta(ge=0, le=1)] = 0.25
    divisions: Divisions = (
        Division("I", 2400.0),
        Division("II", 2000.0),
        Division("III", 1600.0),
        Division("IV", 1200.0),
        Division("V", 0.0),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rating_floor > self.start_rating:
            raise FieldProblem("ratingFloor", "must not be above startRating")

    @property
    def start(self) -> float:
        return float(self.start_rating)


class MarginLeagueRules(Rules, frozen=True, kw_only=True):
    model = "margin_league"
    title, suits = "League", "the margin counts, and the field is drawn together each month"

    # Much above this, a wide upset overshoots by more than the gap it corrects, and ratings swing without bound.
    k_factor: Annotated[float, Meta(gt=0, le=1.5)] = 0.33
    season_length: SeasonLength = "monthly"
    season_reset: SeasonReset = "squish"

    @property
    def band(self) -> tuple[float, ...]:
        return self.season_band or (1500.0, 2500.0)


MODELS: dict[str, type[Rules]] = {
    rules.model: rules for rules in (Glicko2TeamRules, EloPerformanceRules, MarginLeagueRules)
}
SHARED_SETTINGS = {field.encode_name for field in msgspec.structs.fields(Rules)}
DEFAULT_MODEL = Glicko2TeamRules.model
ModelName = Annotated[str, one_of(*MODELS)]


class _Choice(Struct):
    model: ModelName = DEFAULT_MODEL


def read_rules(settings: dict[str, Any], *, within: str = "") -> Rules:
    """Validate settings as `rating/define` spells them. Those of other models are ignored."""
    return convert(settings, MODELS[convert(settings, _Choice, within=within).model], within=within)


def under_model(rules: Rules, model: str) -> Rules:
    """The same placements, seasons and so on. Divisions that were only the old model's default give way to the new."""
    if model == rules.model:
        return rules
    kept = SHARED_SETTINGS - ({"divisions"} if rules.divisions == type(rules)().divisions else set())
    return read_rules({name: value for name, value in rules.settings().items() if name in kept} | {"model": model})


# For the admin's forms and /api/docs, by the names that `rating/define` uses.
HELP = {
    "ranked": "An unranked playlist records results and rates nobody.",
    "placementGames": "A player with fewer rated games is provisional, and has no rank.",
    "inactiveAfterDays": "A player who has missed more than this, up to the latest match, has no rank. 0 is never.",
    "minParticipation": "A player who was there for less of a match is not rated for it.",
    "leaverTakesLoss": "A leaver is rated in full, as if their side came last.",
    "divisions": "Named bands of the board, each with the score that it starts from.",
    "seasonLength": "Monthly and quarterly seasons end by the calendar of the time zone.",
    "seasonReset": "The squish draws the field together at the end of a season.",
    "seasonBand": "Where the squish puts the weakest and the strongest regular.",
    "regularGames": "Rated games in a season that make a regular.",
    "timeZone": "Sets the calendar of seasons, the times on the ladder pages, and the default for imports.",
    "tau": "How fast a player's volatility may change.",
    "ratingPeriodDays": "The shorter, the faster an idle player's rating grows uncertain.",
    "startRating": "A newcomer's rating.",
    "ratingFloor": "No loss takes a rating below this.",
    "kFactor": "How far one match moves a rating.",
    "performanceWeight": "How much kills, deaths and damage add to or take from the result.",
}
