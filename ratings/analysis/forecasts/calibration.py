"""Calibration fits a model's raw forecasts to what really happened. It never changes a rating."""

from collections.abc import Sequence
from math import exp, fsum, log1p
from typing import NamedTuple

from msgspec.structs import replace

from ratings.engines import AnyEngine
from ratings.engines.advantages import NO_ADVANTAGES, PLAIN, Advantages, Situation
from ratings.engines.base import Strength

REFIT_AFTER_MATCHES = 10
REFIT_AFTER_GROWTH = 0.05


class Pair(NamedTuple):
    """Two sides of a match, seen from the one that finished ahead."""

    # The model's forecast from the ratings alone.
    log_odds: float
    log_size_ratio: float
    # The rules add this many log-odds for the two sides' situations. The confidence does not scale them.
    advantage: float = 0.0
    ahead: Situation = PLAIN
    behind: Situation = PLAIN

    @classmethod
    def of(cls, engine: AnyEngine, ahead: Strength, behind: Strength, log_size_ratio: float) -> "Pair":
        log_odds = by_ratings = engine.log_odds(ahead, behind)
        if ahead.advantage != behind.advantage:
            by_ratings = engine.log_odds(replace(ahead, advantage=0.0), replace(behind, advantage=0.0))
        return cls(by_ratings, log_size_ratio, log_odds - by_ratings, ahead.situation, behind.situation)


class Fit(NamedTuple):
    confidence: float = 1.0
    size_advantage: float = 0.0
    # In log-odds, on top of what the rules already give.
    advantages: Advantages = NO_ADVANTAGES

    def log_odds(self, pair: Pair) -> float:
        log_odds = self.confidence * pair.log_odds + self.size_advantage * pair.log_size_ratio
        if pair.ahead is pair.behind:
            return log_odds
        return log_odds + pair.advantage + self.advantages.of(pair.ahead) - self.advantages.of(pair.behind)

    def log_loss(self, match: Sequence[Pair]) -> float:
        return fsum([surprise(self.log_odds(pair)) for pair in match]) / len(match)


RAW = Fit()


def next_refit(matches_at_last_fit: int) -> int:
    """Return the match count at which to refit. The gap grows, so total work is linear in the history's length."""
    return matches_at_last_fit + max(REFIT_AFTER_MATCHES, int(matches_at_last_fit * REFIT_AFTER_GROWTH))


def surprise(log_odds: float) -> float:
    """−ln of the chance that the log-odds stand for, without overflow."""
    return log1p(exp(-log_odds)) if log_odds > 0 else log1p(exp(log_odds)) - log_odds
