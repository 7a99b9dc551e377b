"""From scores to places, the same for a form, a spreadsheet, a page and a message."""

from collections.abc import Sequence


def ranked(values: Sequence[float], *, lowest_first: bool) -> list[int]:
    """Those who are level share a place, and the next is skipped: 1, 1, 3."""
    return [1 + sum(other < each if lowest_first else other > each for other in values) for each in values]


def match_score(sets: Sequence[Sequence[float]]) -> list[float] | None:
    """That of the only set, or of several, how many each of two sides won."""
    if len(sets) < 2:
        return list(sets[0]) if sets else None
    return [float(sum(one > other for one, other in sets)), float(sum(other > one for one, other in sets))]
