"""The models that track a deviation share this score, and the scale and limits that DotMatchmaker expects."""

from ratings.engines.base import ContextT, Engine, RulesT

# This many rating points make one unit of log-odds. Constants are floats, because mixing in ints is slower.
SCALE = 173.7178
MIN_DEVIATION, MAX_DEVIATION = 30.0, 350.0
# Without this cap on one match's change, repeated free-for-alls among a few players overflow.
MAX_MOVE = 700.0


class UncertainEngine(Engine[RulesT, ContextT]):
    tracks_uncertainty = True

    def score(self, rating: float, deviation: float) -> float:
        return rating - 2.0 * deviation
