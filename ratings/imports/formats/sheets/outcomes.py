"""What a sheet says of one match, whichever its layout."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ratings.engines.scores import ranked
from ratings.imports.formats.sheets.rows import SheetRow


class SheetMatch(NamedTuple):
    rows: list[SheetRow]
    # Participants as `rating/submit` spells them. One with no `player` is known by name alone.
    sides: list[list[dict[str, Any]]]
    # Empty for a match that was abandoned or is yet to be played.
    placements: list[int]
    scores: list[float] | None = None


def as_placements(places: Sequence[float]) -> list[int]:
    return list(map(int, places)) if not any(place % 1 for place in places) else ranked(places, lowest_first=True)
