"""Fit a model's settings to a history. A pass is one replay of the sample under some settings."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from math import exp, fsum, log, sqrt
from typing import Any, NamedTuple

from msgspec.inspect import DictType, FloatType, StructType, type_info
from scipy.optimize import least_squares

from playlists.rules import Rules, with_settings
from ratings.analysis.forecasts.calibration import surprise
from ratings.analysis.forecasts.evidence import Evidence
from ratings.analysis.tuning.sample import Sample
from ratings.engines import engine_for
from ratings.engines.parameters import Parameter, Trait
from ratings.ledger.entries import LedgerEntry

# Each step of the optimizer takes one pass, and one more for every parameter.
MAX_STEPS = 10
# A fit without one setting starts from the fit with it, and so has less far to go.
MAX_REFIT_STEPS = 4
# The optimizer stops when a step gains less than this share of the loss.
TOLERANCE = 3e-5
# The calibration's confidence is fitted too. One unit multiplies it by e to this power. The step is small, or the
# confidence would stand in for the scale of the settings, and they would no longer describe the game.
CONFIDENCE_STEP = 0.1
# A setting is significant if the summed log loss is this much worse without it: a likelihood ratio of about 55.
CLEAR_LOSS = 4.0
# The optimizer cannot leave a bound that it starts on.
START_INSIDE = 0.7

Pass = Callable[[Rules], Evidence]


class Fitted(NamedTuple):
    rules: Rules
    # The history clearly needs these settings to be other than 0.
    significant: set[str]


class _Scale(NamedTuple):
    parameter: Parameter
    centre: float
    low: float
    high: float
    # For a setting that has a number for each name, the parameter sets their total and these are their shares of it.
    shares: dict[str, float] | None = None

    def setting(self, value: float) -> float | dict[str, float]:
        if self.shares is None:
            return value
        return {name: share * value for name, share in self.shares.items() if value}

    def rounded_setting(self, value: float) -> float | dict[str, float]:
        setting = self.setting(value)
        if isinstance(setting, dict):
            return {name: _rounded(part) for name, part in setting.items()}
        return _rounded(setting)

    def units_of(self, setting: float | dict[str, float]) -> float:
        value = fsum(map(abs, setting.values())) if isinstance(setting, dict) else setting
        return self.units(min(self.high, value))

    def value(self, units: float) -> float:
        offset = self.parameter.offset
        distance = units * self.parameter.step
        value = self.centre + distance if offset is None else (self.centre + offset) * exp(distance) - offset
        return min(self.high, max(self.low, value))

    def units(self, value: float) -> float:
        offset = self.parameter.offset
        distance = value - self.centre if offset is None else log((value + offset) / (self.centre + offset))
        return distance / self.parameter.step


class _Optimum(NamedTuple):
    rules: Rules
    confidence_units: float
    # Log loss, summed over the matches.
    loss: float

    def clearly_beats(self, evidence: Evidence) -> bool:
        return fsum(_losses(evidence, self.confidence_units)) > self.loss + CLEAR_LOSS


def most_passes(base: Rules, sample: Sample) -> int:
    parameters = [scale.parameter for scale in _scales(base, sample).values()]
    refits = len([parameter for parameter in parameters if parameter.needs_evidence])
    return (MAX_STEPS + refits * MAX_REFIT_STEPS + 1) * (len(parameters) + 1) + 2 * refits + 2


def fit(base: Rules, sample: Sample, replay: Callable[[Rules, Iterable[LedgerEntry]], Evidence]) -> Fitted:
    """Return the settings that suit the sample best. Those that it has no evidence on keep their value in `base`."""
    scales = _scales(base, sample)
    run_pass = lru_cache(maxsize=1)(lambda rules: replay(rules, sample.entries))
    if not run_pass(base).matches:
        return Fitted(base, set())
    start = [0.0, *(max(0.0, scale.units(scale.low) + START_INSIDE) for scale in scales.values())]
    best = _optimize(base, scales, run_pass, start, MAX_STEPS)

    significant = set()
    for name in [name for name, scale in scales.items() if scale.parameter.needs_evidence]:
        # The others are fitted again, or a setting that only stands in for one of them would pass for an effect.
        others = {other: scale for other, scale in scales.items() if other != name}
        settings = best.rules.settings()
        start = [best.confidence_units, *(scale.units_of(settings[other]) for other, scale in others.items())]
        without = _optimize(
            with_settings(best.rules, {name: scales[name].setting(0)}), others, run_pass, start, MAX_REFIT_STEPS
        )
        is_needed = without.loss > best.loss + CLEAR_LOSS
        if is_needed and scales[name].parameter.needs == Trait.MARGINS:
            # Even random margins move ratings faster, which can help. The real ones must tell more than that.
            is_needed = best.clearly_beats(replay(best.rules, sample.with_average_margins()))
        if is_needed:
            significant.add(name)
        else:
            best, scales = without, others

    for name, scale in scales.items():
        is_untested = scale.low <= 0 and not scale.parameter.needs_evidence
        if is_untested and best.clearly_beats(run_pass(with_settings(best.rules, {name: 0}))):
            significant.add(name)
    return Fitted(best.rules, significant)


def _optimize(base: Rules, scales: dict[str, _Scale], run_pass: Pass, start: list[float], steps: int) -> _Optimum:
    """Fit the settings in `scales`. `start` is in units: first the confidence, then each setting."""

    def values_at(units: Sequence[float]) -> dict[str, float]:
        return {name: scale.value(float(own)) for (name, scale), own in zip(scales.items(), units[1:], strict=True)}

    def residuals(units: Any) -> list[float]:
        """Express the loss and the unit normal priors as a sum of squares, so Gauss-Newton needs few passes."""
        settings = {name: scales[name].setting(value) for name, value in values_at(units).items()}
        losses = _losses(run_pass(with_settings(base, settings)), units[0])
        return [*(sqrt(2 * loss) for loss in losses), *units]

    low = [-20.0, *(scale.units(scale.low) for scale in scales.values())]
    high = [20.0, *(scale.units(scale.high) for scale in scales.values())]
    best = least_squares(residuals, start, bounds=(low, high), ftol=TOLERANCE, max_nfev=steps).x.tolist()
    rules = with_settings(base, {name: scales[name].rounded_setting(value) for name, value in values_at(best).items()})
    return _Optimum(rules, best[0], fsum(_losses(run_pass(rules), best[0])))


def _scales(rules: Rules, sample: Sample) -> dict[str, _Scale]:
    shape = type_info(type(rules))
    parameters = engine_for(rules).parameters
    scales = {}
    assert isinstance(shape, StructType)
    for field in shape.fields:
        parameter = parameters.get(field.encode_name)
        if not parameter or (parameter.needs and parameter.needs not in sample.traits):
            continue
        if isinstance(field.type, DictType):
            assert isinstance(field.type.value_type, FloatType)
            high = field.type.value_type.le or 0
            scales[field.encode_name] = _Scale(parameter, parameter.centre or 0, 0, high, sample.stat_shares)
        else:
            assert isinstance(field.type, FloatType)
            low, high = field.type.ge or 0, field.type.le or 0
            if parameter.is_a_margin:
                centre = min(high, max(low, sample.usual_margin / 2))
            else:
                centre = field.default if parameter.centre is None else parameter.centre
            scales[field.encode_name] = _Scale(parameter, centre, low, high)
    return scales


def _rounded(value: float) -> float:
    return round(float(f"{value:.3g}"), 3)


def _losses(evidence: Evidence, confidence_units: float) -> list[float]:
    confidence = exp(CONFIDENCE_STEP * confidence_units)
    return [
        surprise(confidence * pair.log_odds + pair.advantage) / len(match)
        for match in evidence.matches
        for pair in match
    ]
