from statistics import fmean
from typing import Any

from integrations import database
from playlists.models import Playlist
from playlists.rules import MODELS, Rules, under_model
from ratings.analysis.tuning import advice
from ratings.analysis.tuning.candidates import tuned_settings
from ratings.analysis.tuning.findings import findings
from ratings.analysis.tuning.scoring import Scores, margin_of_error
from ratings.analysis.tuning.trial import Trial
from ratings.engines.parameters import Trait
from ratings.ledger.entries import Ledger
from ratings.ledger.replay import Progress, no_progress


def evaluate(playlist: Playlist, progress: Progress = no_progress) -> dict[str, Any]:
    """Compare the playlist's rules with others. `evaluate --json` prints this report, and the admin shows it."""
    # Seasons, leavers and placements are the operator's policy, and stay as they are.
    bases = [under_model(playlist.rules, name) for name, rules in MODELS.items() if playlist.teams <= rules.max_sides]
    # Start again if a correction has moved a match to another time while the trial was reading the ledger.
    while True:
        ledger = Ledger.frozen(playlist)
        ledger.load_starts()
        trial = Trial(ledger, database.clock(), playlist.rules, bases, progress)
        own = trial.score(playlist.rules)
        alternatives = []
        learned = []
        for fitted in map(trial.tune, trial.bases):
            scores = own if fitted.rules == playlist.rules else trial.score(fitted.rules)
            # Advantages have a test of their own, so those that are reported and adopted use every match.
            rules, found = trial.with_advantages(fitted.rules)
            alternatives.append(_alternative(rules, scores, own))
            learned += findings(fitted, found, trial, scores, playlist.rules)
        if not ledger.later_moves().exists():
            break

    report = {
        "playlist": playlist.slug,
        "matches": trial.all_matches,
        "scored": len(own.raw.losses),
        **_summary(playlist.rules, own),
        "calibration": {"confidence": own.last_fit.confidence, "sizeAdvantage": own.last_fit.size_advantage},
        "reliability": {"raw": own.raw.reliability(), "calibrated": own.calibrated.reliability()},
        "alternatives": sorted(alternatives, key=advice.by_merit),
        "fittedOn": trial.sample.matches,
        "learned": learned,
    }
    winner = advice.winner(report)
    verdict = advice.verdict(report, ranked=playlist.rules.ranked, many_sides=Trait.MANY_SIDES in trial.sample.traits)
    return report | {"winner": winner["rules"] if winner else None, "verdict": verdict}


def _summary(rules: Rules, scores: Scores) -> dict[str, Any]:
    by_name = {"raw": scores.raw, "calibrated": scores.calibrated}
    return {
        "model": rules.model,
        "settings": tuned_settings(rules),
        "logLoss": {name: totals.log_loss for name, totals in by_name.items()},
        "brier": {name: totals.mean(totals.squared_error) for name, totals in by_name.items()},
        "accuracy": {name: totals.mean(totals.right) for name, totals in by_name.items()},
        "marginOfError": margin_of_error(scores.calibrated.losses),
    }


def _alternative(rules: Rules, scores: Scores, own: Scores) -> dict[str, Any]:
    """Summarize other rules. `difference` is their calibrated log loss minus the playlist's, so below 0 is better."""
    gaps = scores.gaps_to(own)
    difference = fmean(gaps) if gaps else None
    margin = margin_of_error(gaps)
    interval = None if difference is None or margin is None else [difference - margin, difference + margin]
    return {**_summary(rules, scores), "rules": rules.settings(), "difference": difference, "interval": interval}
