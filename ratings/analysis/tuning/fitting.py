"""An optimizer fits a model's settings to a history. Each replay of the sample under some settings is a "walk"."""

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
from ratings.engines.parameters import Dial, Trait
from ratings.ledger.entries import LedgerEntry

# Each step of the optimizer takes one walk, and one more for every dial.
MAX_STEPS = 10
# A fit without one setting starts from the fit with it, and so has less far to go.
MAX_REFIT_STEPS = 4
# The optimizer stops when a step gains less than this share of the loss.
TOLERANCE = 3e-5
# The calibration's confidence is fitted too. One turn multiplies it by e to this power. The step is small, or the
# confidence would stand in for the scale of the settings, and they would no longer describe the game.
CONFIDENCE_STEP = 0.1
# A setting is significant if the summed log loss is this much worse without it: a likelihood ratio of about 55.
CLEAR_LOSS = 4.0
# The optimizer cannot leave a bound that it starts on.
START_INSIDE = 0.7

Walk = Callable[[Rules], Evidence]


class Fitted(NamedTuple):
    rules: Rules
    # The history clearly needs these settings to be other than 0.
    significant: set[str]


class _Scale(NamedTuple):
    """A scale converts between a setting's value and the turns of its dial away from the centre."""

    dial: Dial
    centre: float
    low: float
    high: float
    # For a setting that has a number for each name, the dial sets their total and these are their shares of it.
    shares: dict[str, float] | None = None

    def setting(self, value: float) -> float | dict[str, float]:
        if self.shares is None:
            return value
        return {name: share * value for name, share in self.shares.items() if value}

    def rounded_setting(self, value: float) -> float | dict[str, float]:
        setting = self.setting(value)
        return (
            {name: _rounded(part) for name, part in setting.items()} if isinstance(setting, dict) else _rounded(setting)
        )

    def turns_of(self, setting: float | dict[str, float]) -> float:
        value = fsum(map(abs, setting.values())) if isinstance(setting, dict) else setting
        return self.turns(min(self.high, value))

    def value(self, turns: float) -> float:
        offset, step = self.dial.offset, self.dial.step
        value = self.centre + turns * step if offset is None else (self.centre + offset) * exp(turns * step) - offset
        return min(self.high, max(self.low, value))

    def turns(self, value: float) -> float:
        offset, step = self.dial.offset, self.dial.step
        return (value - self.centre if offset is None else log((value + offset) / (self.centre + offset))) / step


class _Optimum(NamedTuple):
    """This is where one run of the optimizer ended."""

    rules: Rules
    confidence_turns: float
    # This is the log loss, summed over the matches.
    loss: float

    def clearly_beats(self, evidence: Evidence) -> bool:
        return fsum(_losses(evidence, self.confidence_turns)) > self.loss + CLEAR_LOSS


def most_walks(base: Rules, sample: Sample) -> int:
    """Return an upper bound on how many times `fit` walks the sample."""
    dials = [scale.dial for scale in _scales(base, sample).values()]
    refits = len([dial for dial in dials if dial.needs_evidence])
    return (MAX_STEPS + refits * MAX_REFIT_STEPS + 1) * (len(dials) + 1) + 2 * refits + 2


def fit(base: Rules, sample: Sample, walk_entries: Callable[[Rules, Iterable[LedgerEntry]], Evidence]) -> Fitted:
    """Return the settings that suit the sample best. Those that it has no evidence on keep their value in `base`."""
    scales = _scales(base, sample)
    walk = lru_cache(maxsize=1)(lambda rules: walk_entries(rules, sample.entries))
    if not walk(base).matches:
        return Fitted(base, set())
    start = [0.0, *(max(0.0, scale.turns(scale.low) + START_INSIDE) for scale in scales.values())]
    best = _optimize(base, scales, walk, start, MAX_STEPS)

    significant = set()
    for name in [name for name, scale in scales.items() if scale.dial.needs_evidence]:
        # The others are fitted again, or a setting that only stands in for one of them would pass for an effect.
        others = {other: scale for other, scale in scales.items() if other != name}
        settings = best.rules.settings()
        start = [best.confidence_turns, *(scale.turns_of(settings[other]) for other, scale in others.items())]
        without = _optimize(
            with_settings(best.rules, {name: scales[name].setting(0)}), others, walk, start, MAX_REFIT_STEPS
        )
        is_needed = without.loss > best.loss + CLEAR_LOSS
        if is_needed and scales[name].dial.needs == Trait.MARGINS:
            # Even random margins move ratings faster, which can help. The real ones must tell more than that.
            is_needed = best.clearly_beats(walk_entries(best.rules, sample.with_average_margins()))
        if is_needed:
            significant.add(name)
        else:
            best, scales = without, others

    for name, scale in scales.items():
        is_untested = scale.low <= 0 and not scale.dial.needs_evidence
        if is_untested and best.clearly_beats(walk(with_settings(best.rules, {name: 0}))):
            significant.add(name)
    return Fitted(best.rules, significant)


def _optimize(base: Rules, scales: dict[str, _Scale], walk: Walk, start: list[float], steps: int) -> _Optimum:
    """Fit the settings in `scales`. `start` has the turns of the confidence, and then those of each setting."""

    def values_at(turns: Sequence[float]) -> dict[str, float]:
        return {name: scale.value(float(turn)) for (name, scale), turn in zip(scales.items(), turns[1:], strict=True)}

    def residuals(turns: Any) -> list[float]:
        """Express the loss and each dial's unit normal prior as a sum of squares, so Gauss-Newton needs few walks."""
        settings = {name: scales[name].setting(value) for name, value in values_at(turns).items()}
        losses = _losses(walk(with_settings(base, settings)), turns[0])
        return [*(sqrt(2 * loss) for loss in losses), *turns]

    low = [-20.0, *(scale.turns(scale.low) for scale in scales.values())]
    high = [20.0, *(scale.turns(scale.high) for scale in scales.values())]
    best = least_squares(residuals, start, bounds=(low, high), ftol=TOLERANCE, max_nfev=steps).x.tolist()
    rules = with_settings(base, {name: scales[name].rounded_setting(value) for name, value in values_at(best).items()})
    return _Optimum(rules, best[0], fsum(_losses(walk(rules), best[0])))


def _scales(rules: Rules, sample: Sample) -> dict[str, _Scale]:
    shape = type_info(type(rules))
    dials = engine_for(rules).dials
    scales = {}
    assert isinstance(shape, StructType)
    for field in shape.fields:
        dial = dials.get(field.encode_name)
        if not dial or (dial.needs and dial.needs not in sample.traits):
            continue
        if isinstance(field.type, DictType):
            assert isinstance(field.type.value_type, FloatType)
            high = field.type.value_type.le or 0
            scales[field.encode_name] = _Scale(dial, dial.centre or 0, 0, high, sample.stat_shares)
        else:
            assert isinstance(field.type, FloatType)
            low, high = field.type.ge or 0, field.type.le or 0
            if dial.is_a_margin:
                centre = min(high, max(low, sample.usual_margin / 2))
            else:
                centre = field.default if dial.centre is None else dial.centre
            scales[field.encode_name] = _Scale(dial, centre, low, high)
    return scales


def _rounded(value: float) -> float:
    return round(float(f"{value:.3g}"), 3)


def _losses(evidence: Evidence, confidence_turns: float) -> list[float]:
    """Return each pair's share of its match's log loss."""
    confidence = exp(CONFIDENCE_STEP * confidence_turns)
    return [
        surprise(confidence * pair.log_odds + pair.advantage) / len(match)
        for match in evidence.matches
        for pair in match
    ]
