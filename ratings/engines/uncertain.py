"""For models that track a deviation: their score, and the scale and limits that DotMatchmaker expects."""

from math import sqrt

from ratings.engines.base import ContextT, Engine, RulesT

# Rating points per unit of log-odds. Constants are floats, because mixing in ints is slower.
SCALE = 173.7178
MIN_DEVIATION, MAX_DEVIATION = 30.0, 350.0
# Without this cap on one match's change, repeated free-for-alls among a few players overflow.
MAX_MOVE = 700.0
# Added by a duel that is not quite even.
PRECISION_PER_GAME = 0.2 / SCALE**2
SETTLED_DEVIATION = 60.0


class UncertainEngine(Engine[RulesT, ContextT]):
    tracks_uncertainty = True

    def score(self, rating: float, deviation: float) -> float:
        return rating - 2.0 * deviation

    def seeded_deviation(self, deviation: float | None, games: int) -> float:
        if deviation is None:
            deviation = max(SETTLED_DEVIATION, 1 / sqrt(1 / self.start_deviation**2 + games * PRECISION_PER_GAME))
        return max(MIN_DEVIATION, min(self.start_deviation, deviation))
