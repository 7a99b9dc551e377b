"""Convert another system's numbers, so that a match keeps about the chance that it had there."""

from math import sqrt
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from integrations.api.decoding import FieldProblem, one_of
from playlists.models import Playlist
from playlists.rules import Rules
from ratings.engines import AnyEngine, engine_for
from ratings.engines.base import Skill, Strength
from ratings.engines.uncertain import SCALE

SCALES = {
    "as_is": "Ratings, to take as they are",
    "shift": "Ratings, to shift to this playlist's start",
    "stretch": "Ratings, to shift and to stretch",
    "trueskill": "TrueSkill's μ and σ",
    "openskill": "OpenSkill's μ and σ",
    "glicko2": "Glicko-2's rating, deviation and volatility",
}
WITH_MU = ("trueskill", "openskill")
USUAL_START_MU = 25.0
# The noise of one game. The usual libraries keep it at this, whatever the starting μ is.
USUAL_BETA = 25 / 6
# Where the model cannot be as uncertain as the other system, every player is taken to have this σ, in units of β.
USUAL_SIGMA = 0.54
# The logistic curve is nearest to the normal one when it is this much steeper.
LOG_ODDS_PER_NORMAL = 1.702
GLICKO_START = 1500.0
# The standard deviation of the ratings in a typical game, in log-odds.
USUAL_SPREAD = 1.4

ScaleName = Annotated[str, one_of(*SCALES)]
Positive = Annotated[float, Meta(ge=0.000_001, le=100_000)]


class Scale(Struct, kw_only=True):
    """What the user has said of a table's numbers."""

    scale: str | None = None
    # These two go with μ and σ.
    start_mu: float | None = None
    beta: float | None = None
    # The table's rating that becomes the playlist's start, and the points here for each one there.
    start_rating: float | None = None
    stretch: float | None = None


class Conversion(NamedTuple):
    start_there: float
    start_here: float
    points_per_unit: float = 1.0
    points_per_sigma: float = 1.0
    # The largest distance from the start that is likely, in the table's units.
    reach: float = float("inf")

    @classmethod
    def of(cls, given: Scale, playlist: Playlist) -> "Conversion":
        """Raise a FieldProblem if the scale needs a number that is not given."""
        rules = playlist.rules
        if given.scale in WITH_MU:
            start_mu = given.start_mu or USUAL_START_MU
            if given.beta is None and start_mu != USUAL_START_MU:
                likely = f"Most libraries keep it at {USUAL_BETA:.4g}, unless you set it, such as to {start_mu / 6:.4g}"
                raise FieldProblem("beta", f"is required if a new player's μ is not 25. {likely}")
            return cls.from_mu(rules, given.scale, playlist.team_size, start_mu, given.beta or USUAL_BETA)
        if given.scale == "glicko2":
            start = GLICKO_START if given.start_rating is None else given.start_rating
            # Glicko-2's own paper works with ratings around 0, in log-odds.
            points = points_per_log_odds(engine_for(rules)) / (SCALE if start else 1)
            return cls(start, rules.start, points, points)
        if given.scale not in ("shift", "stretch"):
            return cls(rules.start, rules.start)
        if given.start_rating is None:
            raise FieldProblem("startRating", f"is required to {given.scale} ratings")
        if given.scale == "shift":
            return cls(given.start_rating, rules.start)
        if given.stretch is None:
            raise FieldProblem("stretch", "is required to stretch ratings")
        return cls(given.start_rating, rules.start, given.stretch, given.stretch)

    @classmethod
    def from_mu(cls, rules: Rules, system: str, team_size: int, start_mu: float, beta: float) -> "Conversion":
        """Both systems add up a team's μ. TrueSkill adds noise for each player, and OpenSkill for each team."""
        engine = engine_for(rules)
        noise = 2 * beta**2 * (team_size if system == "trueskill" else 1)
        # A team's deviation here, if each of its players has one of 100.
        team_deviation = engine.strength([Skill(rules.start, 100, 0)] * team_size, 0).deviation or 100
        points_per_normal = points_per_log_odds(engine) * LOG_ODDS_PER_NORMAL
        points_per_sigma = points_per_normal * sqrt(team_size / noise) * 100 / team_deviation
        sigma = USUAL_SIGMA * beta
        if engine.tracks_uncertainty and points_per_sigma * sigma <= engine.start_deviation:
            points_per_mu = points_per_normal * team_size / sqrt(noise)
        else:
            most_uncertain = engine.start_deviation * team_deviation / 100 if engine.tracks_uncertainty else 0
            points = points_per_log_odds(engine, most_uncertain, team_size)
            points_per_mu = points * LOG_ODDS_PER_NORMAL * team_size / sqrt(noise + 2 * team_size * sigma**2)
        return cls(start_mu, rules.start, points_per_mu, points_per_sigma, reach=24 * beta)

    def rating(self, number: float) -> float:
        if (self.start_there, self.points_per_unit) == (self.start_here, 1):
            return number
        return self.start_here + self.points_per_unit * (number - self.start_there)

    def deviation(self, sigma: float | None) -> float | None:
        return None if sigma is None else self.points_per_sigma * sigma

    def in_words(self) -> str:
        if (self.start_there, self.points_per_unit) == (self.start_here, 1):
            return "The ratings are taken as they are."
        start = f"{self.start_there:g} in the table becomes {self.start_here:g}"
        return f"{start}, and each 1 above or below that is {self.points_per_unit:.3g} here."


def points_per_log_odds(engine: AnyEngine, deviation: float = 0.0, team_size: int = 1) -> float:
    """`deviation` is that of a team."""
    ahead, behind = (Strength(engine.rules.start + lead, deviation, team_size) for lead in (100, 0))
    return round(100 / (engine.log_odds(ahead, behind) * engine.forecast_damping), 4)
