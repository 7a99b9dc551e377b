"""Why a rating moved as it did, in plain words, from the figures stored with the change."""

from typing import Any

from ratings.engines.base import DRAW, LOSS, WIN, points

VERBS = {WIN: "Won", LOSS: "Lost", DRAW: "Drew"}
UNSETTLED_DEVIATION = 110
GUARDS = {
    "ratingFloor": "the rating floor stopped the fall",
    "minimumChange": "a decided match always moves a rating by at least one point",
    "moveCap": "one match can move a rating by 700 at most",
}


def amount(change: float) -> str:
    """Whole points, with a decimal for the small changes that would otherwise read as nothing."""
    size = abs(change)
    if 0 < size < 0.05:
        return "0.0"
    return f"{size:.1f}".removesuffix(".0") if size < 10 else f"{size:.0f}"


def why(outcome: str, delta: float, figures: dict[str, Any], place: int, other_places: list[int]) -> str:
    """One sentence."""
    if "unrated" in figures:
        return remark(figures)
    expectation = figures["expectation"]
    if figures.get("leaverRule"):
        result = "Left early, which counts as a full loss"
    elif len(other_places) > 1:
        ahead = sum(points(place, other) for other in other_places)
        result = (
            f"Finished ahead of {ahead:g} of {len(other_places)} rivals, "
            f"where the ratings expected {expectation * len(other_places):.1f}"
        )
    else:
        result = f"{VERBS[outcome]} {_standing(expectation)}"
    reasons = _reasons(figures)
    return f"{result}, and {_movement(delta)}{': ' if reasons else ''}{'; '.join(reasons)}."


def remark(figures: dict[str, Any]) -> str:
    """Only what is out of the ordinary, for a line of a player's log."""
    if "unrated" in figures:
        return f"Not rated: {figures['unrated'][0].lower()}{figures['unrated'][1:]}"
    notes = ["left early, which counts as a full loss"] * bool(figures.get("leaverRule")) + _exceptions(figures)
    text = "; ".join(notes)
    return f"{text[0].upper()}{text[1:]}." if text else ""


def _standing(expectation: float) -> str:
    for least, words in (
        (0.75, "against much weaker opposition"),
        (0.55, "against weaker opposition"),
        (0.45, "an even match"),
        (0.25, "against stronger opposition"),
    ):
        if expectation >= least:
            return words
    return "against much stronger opposition"


def _movement(delta: float) -> str:
    if not delta:
        return "the rating stood still"
    verb, size = "gained" if delta > 0 else "dropped", amount(delta)
    return f"{verb} next to nothing" if size == "0.0" else f"{verb} {size} point{'s' * (size != '1')}"


def _reasons(figures: dict[str, Any]) -> list[str]:
    reasons = []
    if figures.get("deviation", 0) > UNSETTLED_DEVIATION:
        reasons.append(f"a rating this uncertain (±{figures['deviation']:.0f}) moves quickly")
    if figures.get("settling"):
        reasons.append(f"a newcomer's rating moves faster (K {figures['k']:.3g})")
    if abs(bonus := figures.get("performanceBonus", 0)) >= 0.5:
        reasons.append(
            f"playing above the match's average was worth {amount(bonus)}"
            if bonus > 0
            else f"playing below the match's average cost {amount(bonus)}"
        )
    if sizes := figures.get("sizes"):
        reasons.append(f"by time played it was {round(sizes[0], 1):g} against {round(sizes[1], 1):g}")
    if figures.get("margin", 1) >= 1.005:
        reasons.append(f"the margin made it count {figures['margin'] - 1:.0%} more")
    return reasons + _exceptions(figures)


def _exceptions(figures: dict[str, Any]) -> list[str]:
    share = figures.get("participation", 1)
    partial = [f"playing {share:.0%} of the match made it count for less"] if share < 1 else []
    return partial + [GUARDS[guard] for guard in figures.get("guards", ()) if guard in GUARDS]
