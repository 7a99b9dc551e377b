"""Say why a rating moved. Include a clause only if the figures on the page support it."""

from typing import NamedTuple

from ratings.engines import AnyEngine
from ratings.engines.base import DRAW, LOSS, WIN
from ratings.ledger.applying import TOO_LITTLE_PLAYED
from ratings.models.standings import ChangeRow
from ratings.queries.matches import figures_of
from ratings.queries.points import shown_change, whole_points
from ratings.ui.numbers import counted, percent

VERBS = {WIN: "Won", LOSS: "Lost", DRAW: "Drew"}
UNSETTLED_DEVIATION = 110
QUICK_MOVE = 15
NOTABLE_AGING = 10
NOTABLE_GAP = 25
AT_THE_FLOOR = "the rating floor stopped the fall"
GUARDS = {
    "minimumChange": "a decided match always moves a rating by at least one point",
    "moveCap": "one match can move a rating by 700 at most",
    "firstPlace": "the result fell short of what was expected, but coming first never costs rating",
    "lastPlace": "a close score or practice can outweigh a defeat, but coming last never gains rating",
}


class Side(NamedTuple):
    """What the page shows about a player's side. The player's sentence must agree with it."""

    place: int
    other_places: list[int]
    chance: float
    is_evenly_manned: bool
    # The other side's average rating, if the model judges each player against it and not by the chance.
    measure: float | None
    # Whether the chance and the measure also allow for roles or parties.
    has_advantages: bool


def why(engine: AnyEngine, change: ChangeRow, side: Side) -> str:
    figures = figures_of(change)
    if "unrated" in figures:
        return why_unrated(engine, change)
    if figures["leaverRule"]:
        result = (
            "Left early, which counts as coming last"
            if len(side.other_places) > 1
            else _left_early(change).capitalize()
        )
    else:
        result = result_in_words(change, side)
    reasons = "; ".join(_reasons(engine, change, side) + _exceptions(change))
    movement = f"{_movement(engine, change)}: {reasons}" if reasons else _movement(engine, change)
    return f"{result}, and {movement}. {_score_note(engine, change)}".strip()


def result_in_words(change: ChangeRow, side: Side, expectation: float | None = None) -> str:
    if len(side.other_places) > 1:
        return _finish(side, figures_of(change)["expectation"] if expectation is None else expectation)
    return f"{VERBS[change.kind]} {_opposition(side)}"


def why_unrated(engine: AnyEngine, change: ChangeRow) -> str:
    reason = figures_of(change)["unrated"]
    if reason == TOO_LITTLE_PLAYED:
        return f"Not rated: playing under {percent(engine.rules.min_participation)} of a match does not count."
    return f"Not rated: {reason[0].lower()}{reason[1:]}"


def remark(engine: AnyEngine, change: ChangeRow) -> str:
    """Return a note for a line of a player's log, or "" if nothing about the change was unusual."""
    figures = figures_of(change)
    if "unrated" in figures:
        return why_unrated(engine, change)
    notes = "; ".join([_left_early(change), *_exceptions(change)] if figures["leaverRule"] else _exceptions(change))
    sentence = f"{notes[0].upper()}{notes[1:]}." if notes else ""
    return f"{sentence} {_score_note(engine, change)}".strip()


def _left_early(change: ChangeRow) -> str:
    is_in_full = shown_change(change.rating_before, change.rating) < 0 and not figures_of(change)["guards"]
    return f"left early, which counts as a {'full loss' if is_in_full else 'loss'}"


def _opposition(side: Side) -> str:
    lead = round(side.chance * 100) - 50
    if abs(lead) <= 5:
        return "an even match" if side.is_evenly_manned else "a match with about even chances"
    # The chance then rests on more than the ratings, so it does not say who was stronger.
    if side.has_advantages or not side.is_evenly_manned:
        return "as the favourite" if lead > 0 else "as the underdog"
    strength = "weaker" if lead > 0 else "stronger"
    return f"against much {strength} opposition" if abs(lead) >= 25 else f"against {strength} opposition"


def _finish(side: Side, expectation: float) -> str:
    rivals = len(side.other_places)
    ahead = sum(other > side.place for other in side.other_places)
    level = side.other_places.count(side.place)
    parts = {"ahead of": ahead, "level with": level, "behind": rivals - ahead - level}
    said = [f"{words} {count}" for words, count in parts.items() if count]
    listed = " and ".join(filter(None, [", ".join(said[:-1]), said[-1]]))
    ties = ", with a tie as half" if level else ""
    return f"Of {rivals} rivals, finished {listed} (expected: ahead of {expectation * rivals:.1f}{ties})"


def _movement(engine: AnyEngine, change: ChangeRow) -> str:
    if moved := shown_change(change.rating_before, change.rating):
        if engine.rules.rank_points:
            return f"the rating {'rose' if moved > 0 else 'fell'} by {abs(moved)}"
        return f"{'gained' if moved > 0 else 'dropped'} {counted(abs(moved), 'point')}"
    return "the rating stood still" if change.rating == change.rating_before else "moved by less than a point"


def _reasons(engine: AnyEngine, change: ChangeRow, side: Side) -> list[str]:
    figures = figures_of(change)
    moved = abs(shown_change(change.rating_before, change.rating))
    # If a limit decided the size of the change, no other reason applies.
    if not moved or {"ratingFloor", *GUARDS} & set(figures["guards"]):
        return []
    reasons = []
    gap = 0 if side.measure is None else round(change.rating_before - side.measure)
    if abs(gap) >= NOTABLE_GAP:
        where, stakes = ("above", "less to gain and more") if gap > 0 else ("below", "more to gain and less")
        average = "the other side's average"
        if side.has_advantages:
            average += ", allowing for parties,"
        reasons.append(f"each player is judged alone, and at {abs(gap)} {where} {average} they had {stakes} to lose")
    if figures.get("deviation", 0) > UNSETTLED_DEVIATION and moved >= QUICK_MOVE:
        reasons.append(f"a rating this uncertain (±{figures['deviation']:.0f}) moves quickly")
    return reasons + engine.reasons(figures)


def _exceptions(change: ChangeRow) -> list[str]:
    figures = figures_of(change)
    if "ratingFloor" in figures["guards"]:
        return [AT_THE_FLOOR]
    if limits := [GUARDS[guard] for guard in figures["guards"] if guard in GUARDS]:
        return limits
    share = figures["participation"]
    if share < 0.995 and change.rating != change.rating_before:
        return [f"playing {percent(share)} of the match made it count for less"]
    return []


def _score_note(engine: AnyEngine, change: ChangeRow) -> str:
    """Return a sentence if the score, which orders the board, did not move with the rating. Otherwise return ""."""
    if engine.rules.rank_points:
        return ""
    before = whole_points(change.score_before)
    after = whole_points(change.score)
    aging = figures_of(change).get("deviation", 0) - change.deviation_before
    moved = shown_change(change.rating_before, change.rating)
    went = f"from {before} to {after}"
    is_due_to_aging = aging >= (1 if moved >= 0 else NOTABLE_AGING)
    if after < before and is_due_to_aging:
        return f"Time away had made the rating less certain, and the board score fell {went}."
    if after < before and moved > 0:
        return f"The board score still fell {went}, as so likely a result left the rating no more certain."
    if after > before and moved < 0:
        return f"The board score still rose {went}, as the rating became more certain."
    return ""
