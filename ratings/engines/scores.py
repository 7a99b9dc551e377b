"""These functions turn scores into places, in the same way for forms, spreadsheets, pages and messages."""

from collections.abc import Sequence


def places_by_value(values: Sequence[float], *, lowest_first: bool) -> list[int]:
    """Return the place of each value. Equal values share a place, and the next place is skipped: 1, 1, 3."""
    best_first = sorted(values, reverse=not lowest_first)
    return [best_first.index(value) + 1 for value in values]


def match_score(sets: Sequence[Sequence[float]]) -> list[float] | None:
    """Return the score of the only set. If there are several sets, return how many each of the two sides won."""
    if len(sets) < 2:
        return list(sets[0]) if sets else None
    first_won = [first for first, second in sets if first > second]
    second_won = [second for first, second in sets if second > first]
    return [float(len(first_won)), float(len(second_won))]
