"""Fitting a model's settings to a history, by running the engine that rates under an optimizer."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import exp, fsum, log, sqrt
from typing import Any, NamedTuple

from msgspec.inspect import FloatType, StructType, type_info

from playlists.rules import Rules, with_settings
from ratings.engines import engine_for
from ratings.engines.tuning import Dial
from ratings.forecasts.calibration import Evidence, Pair, surprise
from ratings.forecasts.sample import Sample

# Each takes a walk, and one more for every dial.
MAX_STEPS = 10
# It stops when a step gains less than this share of the loss.
TOLERANCE = 3e-5
# The calibration's `a` is fitted alongside. A turn of one multiplies it by e to this power: little, or it
# would stand in for the scale of the settings, and they would not say what is true of the game.
CONFIDENCE_STEP = 0.1
# A setting is felt if the summed log loss is worse by this much without it: a likelihood ratio of about 55.
FELT_LOSS = 4.0
# The optimizer cannot leave a bound that it starts on.
START_INSIDE = 0.7

Walk = Callable[[Rules], Evidence]


class Fitted(NamedTuple):
    rules: Rules
    # The settings that the history clearly needs to be other than 0.
    felt: set[str]


class _Scale(NamedTuple):
    """Between a setting's value, and turns of its dial from the centre."""

    dial: Dial
    centre: float
    low: float
    high: float

    def value(self, turns: float) -> float:
        offset, step = self.dial.offset, self.dial.step
        value = self.centre + turns * step if offset is None else (self.centre + offset) * exp(turns * step) - offset
        return min(self.high, max(self.low, value))

    def turns(self, value: float) -> float:
        offset, step = self.dial.offset, self.dial.step
        return (value - self.centre if offset is None else log((value + offset) / (self.centre + offset))) / step


def most_walks(dials: int) -> int:
    return (MAX_STEPS + 1) * (dials + 1) + 1


def fit(base: Rules, sample: Sample, walk: Walk) -> Fitted:
    """Settings that the sample cannot speak of stay as they are in `base`."""
    scales = _scales(base, sample)
    if not walk(base).matches:
        return Fitted(base, set())
    # Only here: it takes tens of megabytes, which no process that serves requests should pay.
    from scipy.optimize import least_squares

    walk = lru_cache(maxsize=1)(walk)

    def rules_at(turns: Sequence[float]) -> Rules:
        turned = zip(scales.items(), turns[1:], strict=True)
        return with_settings(base, {name: scale.value(float(each)) for (name, scale), each in turned})

    def losses(rules: Rules, turns: Sequence[float]) -> list[float]:
        return _losses(walk(rules).matches, exp(CONFIDENCE_STEP * turns[0]))

    def residuals(turns: Any) -> list[float]:
        """The loss and a unit normal pull on each dial, as a sum of squares. Gauss-Newton then needs few walks."""
        return [*(sqrt(2 * loss) for loss in losses(rules_at(turns), turns)), *turns]

    low = [-20.0, *(scale.turns(scale.low) for scale in scales.values())]
    high = [20.0, *(scale.turns(scale.high) for scale in scales.values())]
    best = least_squares(
        residuals,
        [max(0.0, each + START_INSIDE) for each in low],
        bounds=(low, high),
        ftol=TOLERANCE,
        max_nfev=MAX_STEPS,
    ).x.tolist()

    exact = rules_at(best).settings()
    rules = with_settings(base, {name: round(float(f"{exact[name]:.3g}"), 3) for name in scales})
    clearly_worse = fsum(losses(rules, best)) + FELT_LOSS
    optional = (name for name, scale in scales.items() if scale.low <= 0)
    return Fitted(
        rules, {name for name in optional if fsum(losses(with_settings(rules, {name: 0}), best)) > clearly_worse}
    )


def _scales(rules: Rules, sample: Sample) -> dict[str, _Scale]:
    shape, dials, scales = type_info(type(rules)), engine_for(rules).dials, {}
    assert isinstance(shape, StructType)
    for field in shape.fields:
        dial = dials.get(field.encode_name)
        if dial and (dial.needs is None or dial.needs in sample.traits):
            assert isinstance(field.type, FloatType)
            low, high = field.type.ge or 0, field.type.le or 0
            centre = min(high, max(low, sample.usual_margin / 2)) if dial.is_a_margin else field.default
            scales[field.encode_name] = _Scale(dial, centre, low, high)
    return scales


def _losses(matches: Sequence[list[Pair]], confidence: float) -> list[float]:
    """Each pair's share of its match's log loss."""
    return [surprise(confidence * pair.log_odds) / len(match) for match in matches for pair in match]
