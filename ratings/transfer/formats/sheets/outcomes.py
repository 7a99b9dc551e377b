"""What a sheet says of one match, whichever its layout."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ratings.transfer.formats.sheets.rows import Row


class SheetMatch(NamedTuple):
    rows: list[Row]
    # Participants as `rating/submit` spells them. One with no `player` is known by name alone.
    sides: list[list[dict[str, Any]]]
    # Empty for a match that was abandoned or is yet to be played.
    placements: list[int]
    scores: list[float] | None = None


def ranked(values: Sequence[float], *, lowest_first: bool) -> list[int]:
    return [1 + sum(other < each if lowest_first else other > each for other in values) for each in values]


def as_placements(places: Sequence[float]) -> list[int]:
    return list(map(int, places)) if not any(place % 1 for place in places) else ranked(places, lowest_first=True)
