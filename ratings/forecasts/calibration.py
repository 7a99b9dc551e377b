"""Calibration fits a model's raw forecasts to what really happened. It never changes a rating."""

from collections import deque
from collections.abc import Sequence
from math import exp, fsum, log1p
from typing import NamedTuple

from ratings.engines.base import logistic

# A normal prior with these standard deviations pulls the confidence toward 1, and the size advantage toward 0.
CONFIDENCE_PRIOR = 0.5
SIZE_ADVANTAGE_PRIOR = 1.0
# The earliest third of a history is left out, because ratings are still settling there.
RECENT_SHARE = 2 / 3
MAX_PAIRS = 100_000
REFIT_AFTER_MATCHES = 10
REFIT_AFTER_GROWTH = 0.05


class Pair(NamedTuple):
    """A pair compares two sides of a match, from the point of view of the side that finished ahead."""

    log_odds: float
    log_size_ratio: float


class Fit(NamedTuple):
    confidence: float = 1.0
    size_advantage: float = 0.0

    def log_odds(self, pair: Pair) -> float:
        return self.confidence * pair.log_odds + self.size_advantage * pair.log_size_ratio

    def log_loss(self, match: Sequence[Pair]) -> float:
        return fsum([surprise(self.log_odds(pair)) for pair in match]) / len(match)


RAW = Fit()


def next_refit(matches_at_last_fit: int) -> int:
    """Return the match count at which to refit. The gap grows, so total work is linear in the history's length."""
    return matches_at_last_fit + max(REFIT_AFTER_MATCHES, int(matches_at_last_fit * REFIT_AFTER_GROWTH))


class Evidence:
    """This collects the recent matches that a fit is made from. Each match is a list of its pairs."""

    def __init__(self, damping: float = 1.0) -> None:
        # A model that damps its forecasts may need a correction that many times larger, so its prior is wider.
        self._confidence_prior = CONFIDENCE_PRIOR * damping
        self.matches: deque[list[Pair]] = deque()
        self._seen = 0
        self._pairs = 0

    def add(self, match: list[Pair]) -> None:
        if not match:
            return
        self.matches.append(match)
        self._seen += 1
        self._pairs += len(match)
        while len(self.matches) > self._seen * RECENT_SHARE + 1 or self._pairs > MAX_PAIRS:
            self._pairs -= len(self.matches.popleft())

    def loss(self) -> float:
        """Return the mean log loss of these matches under their own fit. Settings are chosen by this number."""
        fit = self.fit()
        return fsum(map(fit.log_loss, self.matches)) / max(1, len(self.matches))

    def fit(self) -> Fit:
        """Fit the confidence `a` and the size advantage `b` by Newton's method. The loss is convex.

        It starts from a coin toss, where the loss curves most steeply. Each step therefore falls short of the optimum
        and does not overshoot, however wild the raw forecasts are.
        """
        a = b = 0.0
        for _ in range(50):
            slope_a, slope_b = (a - 1) / self._confidence_prior**2, b / SIZE_ADVANTAGE_PRIOR**2
            curve_aa, curve_bb, curve_ab = 1 / self._confidence_prior**2, 1 / SIZE_ADVANTAGE_PRIOR**2, 0.0
            for match in self.matches:
                # A match counts once, however many sides it had.
                weight = 1 / len(match)
                for x, size in match:
                    miss = logistic(-a * x - b * size)
                    pull, curve = weight * miss, weight * miss * (1 - miss)
                    slope_a -= pull * x
                    slope_b -= pull * size
                    curve_aa += curve * x * x
                    curve_bb += curve * size * size
                    curve_ab += curve * x * size
            determinant = curve_aa * curve_bb - curve_ab * curve_ab
            step_a = (curve_bb * slope_a - curve_ab * slope_b) / determinant
            step_b = (curve_aa * slope_b - curve_ab * slope_a) / determinant
            if a - step_a < 0:
                # The confidence may fall to 0, which ignores the ratings, but a negative one would invert them.
                step_a, step_b = a, slope_b / curve_bb
            a, b = a - step_a, b - step_b
            if abs(step_a) + abs(step_b) < 1e-4:
                break
        return Fit(a, b)


def surprise(log_odds: float) -> float:
    """Return −ln of the chance that the log-odds stand for, without overflow."""
    return log1p(exp(-log_odds)) if log_odds > 0 else log1p(exp(log_odds)) - log_odds
