"""Convert TrueSkill's and OpenSkill's μ and σ, so that a duel keeps about the chance that they give it."""

from math import sqrt
from typing import Annotated, NamedTuple

from msgspec import Meta

from integrations.api.decoding import one_of
from playlists.rules import Rules
from ratings.engines import engine_for
from ratings.engines.base import Strength

SCALES = ("trueskill", "openskill")
ScaleName = Annotated[str, one_of(*SCALES)]
StartMu = Annotated[float, Meta(ge=0.01, le=10_000)]
# Both systems start a player here by default, and take β, the noise of one game, to be a sixth of it.
DEFAULT_START_MU = 25.0
BETA = DEFAULT_START_MU / 6
# A model without deviations cannot discount an uncertain rating, so every player is taken to have this σ.
USUAL_SIGMA = 2.25
# The logistic curve is nearest to the normal one when it is this much steeper.
LOG_ODDS_PER_NORMAL = 1.702


class Conversion(NamedTuple):
    """The two systems forecast a duel by the same formula, so one conversion serves both."""

    start_mu: float
    start_rating: float
    points_per_mu: float

    @classmethod
    def to(cls, rules: Rules, start_mu: float) -> "Conversion":
        engine = engine_for(rules)
        sigma = 0.0 if engine.tracks_uncertainty else USUAL_SIGMA
        log_odds_per_mu = LOG_ODDS_PER_NORMAL / sqrt(2 * BETA**2 + 2 * sigma**2)
        ahead, behind = Strength(rules.start + 100, 0, 1), Strength(rules.start, 0, 1)
        log_odds_per_point = engine.log_odds(ahead, behind) * engine.forecast_damping / 100
        return cls(start_mu, rules.start, log_odds_per_mu / log_odds_per_point * DEFAULT_START_MU / start_mu)

    def rating(self, mu: float) -> float:
        return self.start_rating + self.points_per_mu * (mu - self.start_mu)

    def in_words(self) -> str:
        start = f"A μ of {self.start_mu:g} becomes {self.start_rating:g}"
        return f"{start}, and each μ above or below that is {self.points_per_mu:.3g} points."

    def deviation(self, sigma: float | None) -> float | None:
        return None if sigma is None else self.points_per_mu * sigma
