from collections.abc import Sequence
from math import fsum


def places_by_value(values: Sequence[float], *, lowest_first: bool) -> list[int]:
    """Equal values share a place, and the next place is skipped: 1, 1, 3."""
    best_first = sorted(values, reverse=not lowest_first)
    return [best_first.index(value) + 1 for value in values]


def totals(sets: Sequence[Sequence[float]]) -> list[float]:
    return [fsum(points) for points in zip(*sets, strict=True)]


def sets_won(sets: Sequence[Sequence[float]]) -> list[float]:
    """A tied set counts for nobody."""
    winners = [points.index(max(points)) for points in sets if points.count(max(points)) == 1]
    return [float(winners.count(side)) for side in range(len(sets[0]))]


def match_score(sets: Sequence[Sequence[float]]) -> list[float] | None:
    """The score that decides who won: that of the only set, or else how many sets each side won."""
    if len(sets) < 2:
        return list(sets[0]) if sets else None
    return sets_won(sets)


def score_text(scores: Sequence[float] | None, sets: Sequence[Sequence[float]] | None, order: Sequence[int]) -> str:
    rows = sets or ([scores] if scores else [])
    return ", ".join("–".join(points_text(row[side]) for side in order) for row in rows)


def points_text(points: float) -> str:
    return f"{round(points, 2):.15g}".replace("-", "−")
