"""How well a playlist's rules forecast its own matches, and whether other rules would do better."""

from collections.abc import Iterator
from copy import copy
from statistics import fmean
from typing import Any

from integrations import database
from playlists.lookup import playlists
from playlists.models import Playlist
from playlists.rules import MODELS, Rules, read_rules
from ratings.engines import engine_for
from ratings.forecasts.calibration import Pair
from ratings.forecasts.candidates import candidates, tuned_settings
from ratings.forecasts.hindsight import raw_forecasts
from ratings.forecasts.scoring import BATCHES, Scores, margin_of_error, score, training_loss
from ratings.jobs.leases import Lease
from ratings.ledger.reading import Ledger
from ratings.ledger.replay import ENTRIES_A_REPORT, MATCH, Progress, no_progress
from ratings.ledger.results import decode_result
from ratings.ledger.rule_book import RuleBook


def run_evaluation(lease: Lease) -> None:
    [job] = lease.jobs
    lease.results[job.pk] = evaluate(playlists().get(pk=job.arguments["playlist"]), lease.report)


def evaluate(playlist: Playlist, progress: Progress = no_progress) -> dict[str, Any]:
    """The report that `evaluate --json` prints, and that the admin shows."""
    while True:
        trial = _Trial(playlist, progress)
        own = score(trial.forecasts(playlist.rules), trial.matches)
        # Each model's settings, and then the model, are chosen without a look at the matches they are scored on.
        best = [
            min(
                ((training_loss(trial.forecasts(rules), trial.matches), rules) for rules in group),
                key=lambda each: each[0],
            )
            for group in trial.groups
        ]
        best.sort(key=lambda each: each[0])
        alternatives = [_alternative(rules, score(trial.forecasts(rules), trial.matches), own) for _, rules in best]
        if not trial.ledger.later_moves().exists():
            break

    scored = len(own.raw.losses)
    leader = alternatives[0] if alternatives else None
    clear_win = leader is not None and leader["interval"] is not None and leader["interval"][1] < 0
    return {
        "playlist": playlist.slug,
        "matches": trial.matches,
        "scored": scored,
        **_summary(playlist.rules, own),
        "calibration": {"confidence": own.last_fit.confidence, "sizeAdvantage": own.last_fit.size_advantage},
        "reliability": {"raw": own.raw.reliability(), "calibrated": own.calibrated.reliability()},
        "alternatives": alternatives,
        "winner": leader["rules"] if leader and clear_win else None,
        "verdict": _verdict(playlist.rules, scored, leader),
    }


class _Trial:
    """One history, to be walked under many rules."""

    def __init__(self, playlist: Playlist, progress: Progress) -> None:
        self.ledger = Ledger.frozen(playlist)
        self._now = database.clock()
        self._progress = progress
        self.matches = 0
        fitting = {name: engine_for(rules()) for name, rules in MODELS.items() if playlist.teams <= rules.max_sides}
        has_stats = False
        for entry in self.ledger.entries(through=self._now):
            if entry.kind == MATCH:
                self.matches += 1
                result = decode_result(entry.body)
                has_stats = has_stats or any(seat.stats for side in result.sides for seat in side)
                fitting = {name: engine for name, engine in fitting.items() if not engine.objection(result)}
        self.groups = [candidates(playlist.rules, model, has_stats=has_stats) for model in fitting]
        self._walks = 1 + sum(len(group) + 1 for group in self.groups)
        self._walked = 0

    def forecasts(self, rules: Rules) -> Iterator[list[Pair]]:
        """As if these had always been the rules. That goes for the playlist's own too, which may be new."""
        ledger = copy(self.ledger)
        ledger.rule_book = RuleBook.supposing(rules)
        self._walked += 1
        for index, pairs in enumerate(raw_forecasts(ledger, self._now)):
            if not index % ENTRIES_A_REPORT:
                self._progress((self._walked - 1 + index / self.matches) / self._walks)
            yield pairs


def _summary(rules: Rules, scores: Scores) -> dict[str, Any]:
    totals = {"raw": scores.raw, "calibrated": scores.calibrated}
    return {
        "model": rules.model,
        "settings": tuned_settings(rules),
        "logLoss": {name: each.log_loss for name, each in totals.items()},
        "brier": {name: each.mean(each.squared_error) for name, each in totals.items()},
        "accuracy": {name: each.mean(each.right) for name, each in totals.items()},
        "marginOfError": margin_of_error(scores.calibrated.losses),
    }


def _alternative(rules: Rules, scores: Scores, own: Scores) -> dict[str, Any]:
    """`difference` is its calibrated log loss less the playlist's own, match by match: below 0 is better."""
    gaps = [scores.by_match[index] - loss for index, loss in own.by_match.items() if index in scores.by_match]
    difference, margin = fmean(gaps) if gaps else None, margin_of_error(gaps)
    interval = None if difference is None or margin is None else [difference - margin, difference + margin]
    return {**_summary(rules, scores), "rules": rules.settings(), "difference": difference, "interval": interval}


def _verdict(own: Rules, scored: int, leader: dict[str, Any] | None) -> str:
    if not own.ranked:
        return "The playlist is unranked, so it has no forecasts to score."
    if leader is None:
        return "No model can rate all of these matches, so there is nothing to compare with."
    if leader["interval"] is None:
        return f"There are too few matches to tell rules apart: {scored} could be scored, and {BATCHES} is the least."
    settings = ", ".join(f"{name} {value:g}" for name, value in leader["settings"].items())
    name = f"{leader['model']} with {settings}"
    low, high = leader["interval"]
    if high < 0:
        return f"{name} forecasts these matches better than the playlist's own rules."
    if low > 0 or read_rules(leader["rules"]) == own:
        return "The playlist's own rules are the best that the search found. Keep them."
    return f"There are too few matches to tell the playlist's own rules from the best alternative, {name}."
