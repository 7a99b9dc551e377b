"""Score forecasts on the last 30% of some matches, both raw and as they would have been calibrated at the time."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse, pairwise
from math import fsum, isnan, nan, sqrt
from operator import sub
from statistics import fmean, stdev

from ratings.analysis.forecasts.calibration import RAW, Fit, Pair, next_refit
from ratings.analysis.forecasts.evidence import Evidence
from ratings.engines.base import logistic

TRAINING_SHARE = 0.7
RELIABILITY_BINS = 10
BATCHES = 30
# Student's t for a 95% interval with 29 degrees of freedom.
T_95 = 2.045


def training_length(matches: int) -> int:
    return int(matches * TRAINING_SHARE)


@dataclass
class Totals:
    """Summed scores of forecasts. Each match has a weight of 1, which its pairs share equally."""

    losses: "array[float]" = field(default_factory=lambda: array("d"))
    squared_error: float = 0.0
    right: float = 0.0
    # Each band of the favourite's chance has three sums: the weight, the forecast chances, and the wins.
    bins: list[list[float]] = field(default_factory=lambda: [[0.0] * 3 for _ in range(RELIABILITY_BINS)])

    def add(self, match: Sequence[Pair], fit: Fit) -> None:
        self.losses.append(fit.log_loss(match))
        weight = 1 / len(match)
        for pair in match:
            chance = logistic(fit.log_odds(pair))
            favourite = max(chance, 1 - chance)
            favourite_won = 1.0 if chance > 0.5 else 0.0
            if chance == 0.5:
                favourite_won = 0.5
            self.squared_error += weight * (1 - chance) ** 2
            self.right += weight * favourite_won
            band = self.bins[min(RELIABILITY_BINS - 1, int((favourite - 0.5) * 2 * RELIABILITY_BINS))]
            band[0] += weight
            band[1] += weight * favourite
            band[2] += weight * favourite_won

    def mean(self, total: float) -> float | None:
        return total / len(self.losses) if self.losses else None

    @property
    def log_loss(self) -> float | None:
        return self.mean(fsum(self.losses))

    def reliability(self) -> list[dict[str, float]]:
        return [
            {"forecast": chances / weight, "observed": wins / weight, "matches": weight}
            for weight, chances, wins in self.bins
            if weight
        ]


@dataclass
class Scores:
    raw: Totals = field(default_factory=Totals)
    calibrated: Totals = field(default_factory=Totals)
    last_fit: Fit = RAW
    # Each match's calibrated loss, or NaN if it was not scored. Two models may skip different matches.
    by_match: "array[float]" = field(default_factory=lambda: array("d"))

    def gaps_to(self, other: "Scores") -> "array[float]":
        return array("d", filterfalse(isnan, map(sub, self.by_match, other.by_match)))


def with_fits(
    forecasts: Iterable[list[Pair]], start: int = 0, damping: float = 1.0
) -> Iterator[tuple[list[Pair], Fit]]:
    """Yield each match from `start` on, with a fit that was made from earlier matches alone."""
    evidence = Evidence(damping)
    fit = RAW
    due = start
    for index, match in enumerate(forecasts):
        if index == due:
            fit = evidence.fit()
            due = next_refit(index)
        if index >= start:
            yield match, fit
        evidence.add(match)


def score(forecasts: Iterable[list[Pair]], matches: int, damping: float = 1.0) -> Scores:
    scores = Scores()
    for match, fit in with_fits(forecasts, training_length(matches), damping):
        if match:
            scores.raw.add(match, RAW)
            scores.calibrated.add(match, fit)
            scores.last_fit = fit
        scores.by_match.append(scores.calibrated.losses[-1] if match else nan)
    return scores


def margin_of_error(values: Sequence[float], t: float = T_95) -> float | None:
    """Return half the width of a 95% interval for the mean, or None if there are too few values.

    Neighbouring matches share players, so the spread is taken between the means of consecutive batches.
    """
    if len(values) < BATCHES:
        return None
    edges = [len(values) * batch // BATCHES for batch in range(BATCHES + 1)]
    means = [fmean(values[start:end]) for start, end in pairwise(edges)]
    return t * stdev(means) / sqrt(BATCHES)
