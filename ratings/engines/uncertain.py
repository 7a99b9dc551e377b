"""What the models that track a deviation share: the scale and limits that DotMatchmaker expects, and their score."""

from ratings.engines.base import Engine, FieldT, RulesT

# Points to one log-odds. Constants are floats throughout: Python is quickest when both operands are.
SCALE = 173.7178
MIN_DEVIATION, MAX_DEVIATION = 30.0, 350.0
# Without it, repeated free-for-alls among a small pool overflow.
MAX_MOVE = 700.0


class UncertainEngine(Engine[RulesT, FieldT]):
    tracks_uncertainty = True

    def score(self, rating: float, deviation: float) -> float:
        return rating - 2.0 * deviation
