"""Decide what a playlist that tunes itself should adopt. Nothing here writes."""

from collections.abc import Iterable, Iterator
from operator import sub
from statistics import fmean
from typing import Any, NamedTuple

from playlists.rules import Rules
from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.analysis.tuning.candidates import ADVANTAGE_SETTINGS
from ratings.analysis.tuning.findings import findings
from ratings.analysis.tuning.sample import MAX_WORK
from ratings.analysis.tuning.scoring import margin_of_error
from ratings.analysis.tuning.trial import Trial
from ratings.ledger.entries import Ledger
from ratings.ledger.replay import Progress, no_progress
from ratings.models.standings import Standing
from ratings.queries.points_level import levelled

# Student's t for 95% on one side, with 29 degrees of freedom.
T_CLEARLY_BETTER = 1.7
# A smaller change of every advantage is not worth a new version of the rules.
NOTABLE_ADVANTAGE = 20


class Tuned(NamedTuple):
    rules: Rules
    reason: str
    learned: list[str]
    matches: int


def tuned_rules(
    ledger: Ledger, own: AdaptiveTeamRules, standings: Iterable[Standing], now: int, progress: Progress = no_progress
) -> Tuned:
    rules, why_levelled = levelled(own, standings, now)
    fitted = _fitted(ledger, rules, now, progress)
    if not why_levelled:
        return fitted
    return fitted._replace(reason=why_levelled if fitted.rules == rules else f"{fitted.reason} {why_levelled}")


def _fitted(ledger: Ledger, own: AdaptiveTeamRules, now: int, progress: Progress) -> Tuned:
    trial = Trial(ledger, now, own, [own], progress, MAX_WORK // 2)
    fitted = trial.tune(own)
    # Raw forecasts are compared, because a matchmaker reads the ratings and not the calibration.
    before, after = trial.score(own), trial.score(fitted.rules)
    gaps = list(map(sub, after.raw.losses, before.raw.losses))
    margin = margin_of_error(gaps, T_CLEARLY_BETTER)
    if margin is None:
        return Tuned(own, "There are too few matches to tell settings apart.", [], trial.all_matches)
    compared = f"the latest {len(gaps):,} matches, which the fit had not seen"
    figures = f"Their log loss is {after.raw.log_loss:.4f}, against {before.raw.log_loss:.4f}."
    is_clearly_better = fmean(gaps) + margin < 0
    # The fit has proved such stats already, so the later matches need only agree. Each match without them says little.
    has_found_stats = "statWeights" in fitted.significant and not own.stat_weights
    if is_clearly_better or (has_found_stats and fmean(gaps) < 0):
        rules, found = trial.with_advantages(trial.brought_up_to_date(fitted.rules))
        gain = "gave clearly better chances" if is_clearly_better else "count the stats, and gave better chances"
        reason = f"New settings {gain} for {compared}. {figures} They were then adjusted to those matches too."
        learned = findings(fitted._replace(rules=rules), found, trial, after, own)
        return Tuned(rules, reason, learned, trial.all_matches)
    rules, _ = trial.with_advantages(own)
    if max(_advantage_changes(own, rules), default=0) >= NOTABLE_ADVANTAGE:
        reason = f"The latest {trial.matches:,} matches show that roles or parties are worth other points than before."
        return Tuned(rules, reason, [], trial.all_matches)
    return Tuned(
        own,
        f"The present settings stay, as no others gave clearly better chances for {compared}.",
        [],
        trial.all_matches,
    )


def _advantage_changes(old: Rules, new: Rules) -> Iterator[float]:
    def changes(before: Any, after: Any) -> Iterator[float]:
        if isinstance(before, dict) or isinstance(after, dict):
            for name in {*(before or ()), *(after or ())}:
                yield from changes((before or {}).get(name, 0), (after or {}).get(name, 0))
        else:
            yield abs(after - before)

    for name in ADVANTAGE_SETTINGS:
        yield from changes(old.settings()[name], new.settings()[name])
