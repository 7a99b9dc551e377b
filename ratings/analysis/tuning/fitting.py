"""Fit a model's settings to a history. A pass is one replay of the sample under some settings."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from math import exp, fsum, log, sqrt
from typing import Any, NamedTuple

from msgspec.inspect import DictType, FloatType, StructType, type_info
from msgspec.structs import replace
from scipy.optimize import least_squares

from playlists.rules import Rules, with_settings
from playlists.rules.adaptive_team import MAX_STAT_WEIGHT, AdaptiveTeamRules
from ratings.analysis.forecasts.calibration import surprise
from ratings.analysis.forecasts.evidence import Evidence
from ratings.analysis.tuning.sample import Sample
from ratings.analysis.tuning.stat_shares import as_shares
from ratings.engines import engine_for
from ratings.engines.parameters import Parameter, Trait
from ratings.ledger.entries import LedgerEntry

# Each step of the optimizer takes one pass, and one more for every parameter.
MAX_STEPS = 10
# A fit without one setting starts from the fit with it, and so has less far to go.
MAX_REFIT_STEPS = 4
# The optimizer stops when a step gains less than this share of the loss, or less than this much of it.
TOLERANCE = 3e-5
NEGLIGIBLE_LOSS = 0.25
# The calibration's confidence is fitted too. One unit multiplies it by e to this power. The step is small, or the
# confidence would stand in for the scale of the settings, and they would no longer describe the game.
CONFIDENCE_STEP = 0.1
# A setting is significant if the summed log loss is this much worse without it: a likelihood ratio of about 55.
CLEAR_LOSS = 4.0
# If it is this much worse, no other setting could make up for it.
OBVIOUS_LOSS = 40.0
# If it is this much better without a setting, the setting does harm.
HARMFUL_LOSS = 2.0
# The optimizer cannot leave a bound that it starts on.
START_INSIDE = 0.7

Pass = Callable[[Rules], Evidence]
Replay = Callable[[Rules, Iterable[LedgerEntry]], Evidence]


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

    def gain_over(self, evidence: Evidence) -> float:
        return fsum(_losses(evidence, self.confidence_units)) - self.loss


def most_passes(base: Rules, sample: Sample) -> int:
    assert isinstance(base, AdaptiveTeamRules)
    parameters = [scale.parameter for scale in _scales(base, sample, _stat_candidates(base, sample)[0]).values()]
    refits = len([parameter for parameter in parameters if parameter.needs_evidence])
    return (MAX_STEPS + refits * MAX_REFIT_STEPS + 1) * (len(parameters) + 1) + 3 * refits + 4


def fit(base: Rules, sample: Sample, replay: Replay) -> Fitted:
    """Return the settings that suit the sample best. Those that it has no evidence on keep their value in `base`."""
    run_pass = lru_cache(maxsize=1)(lambda rules: replay(rules, sample.entries))
    if not run_pass(base).matches:
        return Fitted(base, set())
    assert isinstance(base, AdaptiveTeamRules)
    if Trait.MANY_SIDES in sample.traits and "fieldDamping" not in base.kept_settings:
        # A number here forecasts no better, and makes the deviations too small.
        base = replace(base, field_damping=None)
    scales = _scales(base, sample, _best_stat_shares(base, sample, run_pass))
    best = _optimize(base, scales, run_pass, _start(base, scales), MAX_STEPS)

    significant = set()
    for name in [name for name, scale in scales.items() if scale.parameter.needs_evidence]:
        others = _all_but(name, scales)
        turned_off = {other: base.settings()[other] for other in scales.keys() - others} | {
            name: scales[name].setting(0)
        }
        without = _without(best, turned_off, others, run_pass)
        gain = without.loss - best.loss
        if name == "marginWeight" and gain > _least_gain(base, name):
            # Even random margins move ratings faster, which can help. The real ones must tell more than that.
            gain = min(gain, best.gain_over(replay(best.rules, sample.with_average_margins())))
        if gain > CLEAR_LOSS:
            significant.add(name)
        elif gain <= _least_gain(base, name):
            best, scales = without, others

    if (
        "sizeAdvantage" in scales
        and best.gain_over(run_pass(with_settings(best.rules, {"sizeAdvantage": 0}))) > CLEAR_LOSS
    ):
        significant.add("sizeAdvantage")
    return Fitted(best.rules, significant)


def refit(rules: Rules, sample: Sample, replay: Replay) -> Rules:
    """Adjust fitted settings to a larger sample. A setting that the fit left off stays off."""
    assert isinstance(rules, AdaptiveTeamRules)
    settings = rules.settings()
    scales = _scales(rules, sample, as_shares(rules.stat_weights))
    for name in [name for name, scale in scales.items() if scale.parameter.needs_evidence and not settings[name]]:
        scales = _all_but(name, scales)
    run_pass = lru_cache(maxsize=1)(lambda tried: replay(tried, sample.entries))
    return _optimize(rules, scales, run_pass, _units_of(rules, scales, 0.0), MAX_REFIT_STEPS).rules


def _all_but(name: str, scales: dict[str, _Scale]) -> dict[str, _Scale]:
    """Leave out a setting, and those that only qualify it."""
    trait = scales[name].parameter.needs
    return {
        other: scale
        for other, scale in scales.items()
        if other != name and (not trait or scale.parameter.needs != trait)
    }


def _units_of(rules: Rules, scales: dict[str, _Scale], confidence_units: float) -> list[float]:
    settings = rules.settings()
    return [confidence_units, *(scale.units_of(settings[name]) for name, scale in scales.items())]


def _least_gain(base: AdaptiveTeamRules, name: str) -> float:
    """Return how much a setting must lower the loss to be kept.

    Tuning asks for less, since it then tests the settings on later matches. It drops one that is in use only if that
    does harm, or the setting would come and go. The same goes for the margin: it helps in most games, but so little
    in each match that it would take thousands of them to pass the test by itself.
    """
    if not base.auto_tune:
        return CLEAR_LOSS
    if base.settings()[name] or name == "marginWeight":
        return -HARMFUL_LOSS
    return 0.0


def _without(best: _Optimum, turned_off: dict[str, Any], others: dict[str, _Scale], run_pass: Pass) -> _Optimum:
    """Fit the others again, or a setting that only stands in for one of them would pass for an effect."""
    rules = with_settings(best.rules, turned_off)
    loss = fsum(_losses(run_pass(rules), best.confidence_units))
    if loss > best.loss + OBVIOUS_LOSS:
        return _Optimum(rules, best.confidence_units, loss)
    return _optimize(rules, others, run_pass, _units_of(rules, others, best.confidence_units), MAX_REFIT_STEPS)


def _start(base: AdaptiveTeamRules, scales: dict[str, _Scale]) -> list[float]:
    """Set out from the priors' centres, or from the last tuning, which is nearer."""
    settings = base.settings()
    start = [0.0]
    for name, scale in scales.items():
        is_off = scale.parameter.needs == Trait.MARGINS and not base.margin_weight
        units = scale.units_of(settings[name]) if base.auto_tune and settings[name] and not is_off else 0.0
        start.append(min(max(units, scale.units(scale.low) + START_INSIDE), scale.units(scale.high) - 0.01))
    return start


def _stat_candidates(base: AdaptiveTeamRules, sample: Sample) -> list[dict[str, float]]:
    """Return the shares that are worth trying. A stat that the ratings already use no longer looks clear."""
    used = as_shares({name: weight for name, weight in base.stat_weights.items() if sample.has_stat(name)})
    found = sample.stat_shares
    if not (used and found) or "statWeights" in base.kept_settings:
        return [used or ({} if "statWeights" in base.kept_settings else found)]
    return [used, found, as_shares({name: used.get(name, 0) + found.get(name, 0) for name in used | found})]


def _best_stat_shares(base: AdaptiveTeamRules, sample: Sample, run_pass: Pass) -> dict[str, float]:
    def loss(shares: dict[str, float]) -> float:
        total = fsum(map(abs, base.stat_weights.values()))
        weights = {name: max(-MAX_STAT_WEIGHT, min(MAX_STAT_WEIGHT, total * share)) for name, share in shares.items()}
        return fsum(_losses(run_pass(replace(base, stat_weights=weights)), 0.0))

    tried = _stat_candidates(base, sample)
    return min(tried, key=loss) if len(tried) > 1 else tried[0]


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
    tolerance = max(TOLERANCE, 2 * NEGLIGIBLE_LOSS / fsum(residual**2 for residual in residuals(start)))
    best = least_squares(residuals, start, bounds=(low, high), ftol=tolerance, max_nfev=steps).x.tolist()
    rules = with_settings(base, {name: scales[name].rounded_setting(value) for name, value in values_at(best).items()})
    return _Optimum(rules, best[0], fsum(_losses(run_pass(rules), best[0])))


def _scales(rules: AdaptiveTeamRules, sample: Sample, stat_shares: dict[str, float]) -> dict[str, _Scale]:
    shape = type_info(type(rules))
    parameters = engine_for(rules).parameters_to_fit()
    traits = sample.traits | {Trait.STATS} if stat_shares else sample.traits
    scales = {}
    assert isinstance(shape, StructType)
    for field in shape.fields:
        parameter = parameters.get(field.encode_name)
        if not parameter or (parameter.needs and parameter.needs not in traits):
            continue
        if parameter.needs == Trait.STARTS and not rules.starts_from:
            continue
        if rules.auto_tune and parameter.in_games:
            parameter = parameter._replace(**parameter.in_games._asdict())
        if isinstance(field.type, DictType):
            assert isinstance(field.type.value_type, FloatType)
            high = field.type.value_type.le or 0
            scales[field.encode_name] = _Scale(parameter, parameter.centre or 0, 0, high, stat_shares)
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
