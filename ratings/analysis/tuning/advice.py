"""Put an evaluation into words. The advice and the table both use `_judge`, so they always agree."""

from enum import StrEnum
from math import inf, log
from typing import Any, NamedTuple

from playlists.rules import MODELS
from ratings.analysis.tuning.scoring import BATCHES

COIN_TOSS = log(2)
# Differences in log loss. A gain below the first is not worth changing ratings for, however certain it is.
WORTH_A_CHANGE = 0.002
WORTH_A_MENTION = 0.005

TERMS = {
    "Called rightly": "This is how often in a hundred the favourite won. With many sides, each pair of rivals counts.",
    "Log loss": "This is how far the chances were from what happened. Lower is better, and a coin toss scores 0.6931. "
    "The advice goes by this: it also tells a sure forecast from a lucky one, which is what makes teams fair.",
    "Against yours": "This is the difference in log loss, with the range that holds it 95 times in 100. "
    "If that range takes in 0, luck could explain it: a large difference is then “perhaps” better or worse, and a "
    "small one “about equal”.",
    "Calibrated": "Forecasts are corrected for being too bold or too timid, from earlier matches alone. "
    "All chances in this report are, as are those that matchmakers get. The ladder pages show them uncorrected.",
}

# A whole report or one of its alternatives. Both have the same keys for their scores.
Scored = dict[str, Any]


class Judgement(StrEnum):
    YOURS = "your rules"
    BETTER = "better"
    PERHAPS_BETTER = "perhaps better"
    EQUAL = "about equal"
    PERHAPS_WORSE = "perhaps worse"
    WORSE = "worse"
    UNKNOWN = "too few matches"


class ComparedRules(NamedTuple):
    model: str
    name: str
    settings: dict[str, Any]
    called_rightly: str
    log_loss: str
    judgement: Judgement
    difference: str


def by_merit(scored: Scored) -> float:
    loss: float | None = scored["logLoss"]["calibrated"]
    return inf if loss is None else loss


def table(report: Scored) -> list[ComparedRules]:
    """Return the rows of the comparison, best first. The playlist's own rules appear only once."""
    rows = []
    for scored in sorted([report, *others(report)], key=by_merit):
        loss = scored["logLoss"]["calibrated"]
        right = scored["accuracy"]["calibrated"]
        figures = ("–", "–") if loss is None else (f"{100 * right:.1f}", f"{loss:.4f}")
        interval = scored.get("interval")
        difference = "{:+.4f} ({:+.4f} to {:+.4f})".format(scored["difference"], *interval) if interval else ""
        name = _name(scored, report)
        rows.append(ComparedRules(scored["model"], name, scored["settings"], *figures, _judge(scored), difference))
    return rows


def others(report: Scored) -> list[Scored]:
    own = (report["model"], report["settings"])
    return [other for other in report["alternatives"] if (other["model"], other["settings"]) != own]


def winner(report: Scored) -> Scored | None:
    return min((other for other in others(report) if _judge(other) == Judgement.BETTER), key=by_merit, default=None)


def method(report: Scored) -> str:
    return (
        f"Of {report['matches']:,} matches, {report['fittedOn']:,} were used to choose settings. The figures come from "
        f"the {report['scored']:,} decided ones after those, each forecast before it was rated."
    )


def verdict(report: Scored, *, ranked: bool, many_sides: bool) -> str:
    if not ranked:
        return "The playlist is unranked, so it has no forecasts to score."
    if not report["alternatives"]:
        return "Keep your rules. No model can rate all of these matches, so there is nothing to compare with."
    if report["scored"] < BATCHES:
        return (
            f"Keep your rules for now. There are too few matches to tell rules apart: {report['scored']} could be "
            f"scored, and {BATCHES} is the least. That takes about 100 matches that are not draws."
        )
    leader = min(others(report), key=by_merit, default=None)
    if leader and (best := winner(report)):
        unsure = ""
        if leader is not best:
            unsure = f" {_name(leader, report)} scored a little better still, but that could be luck."
        gain = _gain(best, report, many_sides)
        return f"Switch to {_name(best, report)}. {gain}{_accuracy_note(best, report)}{unsure}"
    if not any(map(_beats_a_coin, [report, *others(report)])):
        return (
            "Keep your rules. Neither they nor any others forecast these matches clearly better than a coin toss: "
            "the sides are evenly matched, or luck decides, or it will take more matches to show."
        )
    if leader and _judge(leader) == Judgement.PERHAPS_BETTER:
        return (
            f"Keep your rules for now. {_name(leader, report)} gave chances closer to what happened, but on "
            f"{report['scored']:,} scored matches that could be luck. Evaluate again when there are twice as many."
            f"{_accuracy_note(leader, report)}"
        )
    if leader and _judge(leader) == Judgement.EQUAL:
        return f"Keep your rules. The best alternative, {_name(leader, report)}, is about equal."
    if any(_judge(other) != Judgement.WORSE for other in others(report)):
        return (
            "Keep your rules. They scored better than any others that were tried, but against some of those "
            "that could be luck."
        )
    return "Keep your rules. They forecast these matches better than any others that were tried."


def _judge(scored: Scored) -> Judgement:
    if "interval" not in scored:
        return Judgement.YOURS
    if scored["interval"] is None:
        return Judgement.UNKNOWN
    low, high = scored["interval"]
    difference = scored["difference"]
    if high < 0 and difference <= -WORTH_A_CHANGE and _beats_a_coin(scored):
        return Judgement.BETTER
    if low > 0 and difference >= WORTH_A_CHANGE:
        return Judgement.WORSE
    if abs(difference) < WORTH_A_MENTION:
        return Judgement.EQUAL
    return Judgement.PERHAPS_BETTER if difference < 0 else Judgement.PERHAPS_WORSE


def _beats_a_coin(scored: Scored) -> bool:
    return scored["marginOfError"] is not None and by_merit(scored) + scored["marginOfError"] < COIN_TOSS


def _name(scored: Scored, report: Scored) -> str:
    title = MODELS[scored["model"]].title
    return f"{title} with other settings" if scored is not report and scored["model"] == report["model"] else title


def _accuracy_note(named: Scored, report: Scored) -> str:
    top = max([named, *others(report)], key=lambda scored: round(scored["accuracy"]["calibrated"], 3))
    if top is named:
        return ""
    return f" {_name(top, report)} picked more winners, but the advice goes by the chances given, not only the pick."


def _gain(best: Scored, own: Scored, many_sides: bool) -> str:
    now, then = (round(100 * scored["accuracy"]["calibrated"], 1) for scored in (own, best))
    unit = "pairs of rivals" if many_sides else "matches"
    figures = f"{then:.1f} against {now:.1f}"
    if then > now:
        return (
            f"It calls {then - now:.1f} more {unit} in a hundred rightly than your rules do ({figures}), and the "
            "chances that it gives are closer to what happens, by more than luck would explain."
        )
    return (
        f"It calls no more {unit} in a hundred rightly than your rules do ({figures}), but the chances that it gives "
        "are closer to what happens, by more than luck would explain. That makes for fairer matches."
    )
