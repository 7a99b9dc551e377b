"""These classes read a sheet's rows by its layout, and hold the matches that the rows describe."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ratings.engines.scores import places_by_value
from ratings.imports.formats.sheets import cells
from ratings.imports.formats.sheets.dates import Dates, time_of_day
from ratings.imports.formats.sheets.grid import Grid
from ratings.imports.formats.sheets.layout import Layout
from ratings.imports.problems import BadFile, Problems, quoted

T = TypeVar("T")


class Sheet:
    def __init__(self, grid: Grid, layout: Layout, problems: Problems) -> None:
        self.grid, self.layout, self.problems = grid, layout, problems
        self.number = partial(cells.number, decimal_comma=grid.separator != ",")
        self.dates_filled_down = 0
        # These are the numbers of the rows whose stated winner has the worse score.
        self.upsets: list[int] = []
        # These are the numbers of the rows whose match was abandoned or is yet to be played.
        self.left_out: list[int] = []
        self._dates = Dates(layout.date_order or "dmy", layout.time_zone)
        try:
            self._last_date = self._dates.moment(layout.date) if layout.date else None
        except ValueError as error:
            raise BadFile(f"The date for all the rows: {error}.") from None

    def rows(self) -> Iterator["SheetRow"]:
        match_columns = self.layout.indexes("time", "match_id", "label")
        above: list[str] = []
        for number, texts in self.grid.rows():
            row = SheetRow(self, number, texts)
            # A match's time and id may be written only on its first row.
            continues_a_match = above and not row["date"] and not any(texts[index] for index in match_columns)
            if self.layout.is_per_player and continues_a_match:
                for index in match_columns:
                    texts[index] = above[index]
            above = texts
            with self.problems.collect():
                if any(texts[len(self.grid.headers) :]):
                    cause = f"put quotes around a cell that holds {self.grid.separator!r}"
                    raise BadFile(f"Row {number} has more cells than the header; {cause}.")
                row.played_at = self._played_at(row)
                yield row

    def _played_at(self, row: "SheetRow") -> float:
        """Return the row's time. A row with no date takes the one above, as people write an evening's date once."""
        self._last_date = row.optional("date", self._dates.moment) or self._last_date
        if self._last_date is None:
            raise row.problem("date", "the cell is empty")
        if not row["date"] and not self.layout.date:
            self.dates_filled_down += 1
        return self._dates.timestamp(self._last_date, row.optional("time", time_of_day))


@dataclass(slots=True)
class SheetRow:
    sheet: Sheet
    number: int
    texts: list[str]
    played_at: float = 0

    def __getitem__(self, meaning: str) -> str:
        """Return the first cell with this meaning that is not empty, or an empty string."""
        return next(iter(self.all(meaning)), "")

    def all(self, *meanings: str) -> list[str]:
        return [text for index in self.sheet.layout.indexes(*meanings) if (text := self.texts[index])]

    def problem(self, meaning: str, message: str, index: int | None = None) -> BadFile:
        if index is None:
            index = next(iter(self.sheet.layout.indexes(meaning)), None)
        column = "" if index is None else f", column {quoted(self.sheet.grid.labels[index])}"
        return BadFile(f"Row {self.number}{column}: {message}.")

    def read_all(self, meaning: str, read: Callable[[str], T]) -> list[T]:
        values = []
        for index in self.sheet.layout.indexes(meaning):
            try:
                if self.texts[index]:
                    values.append(read(self.texts[index]))
            except ValueError as error:
                raise self.problem(meaning, str(error), index) from None
        return values

    def optional(self, meaning: str, read: Callable[[str], T]) -> T | None:
        return next(iter(self.read_all(meaning, read)), None)

    def required(self, meaning: str, read: Callable[[str], T]) -> T:
        value = self.optional(meaning, read)
        if value is None:
            raise self.problem(meaning, "the cell is empty")
        return value

    def names(self, meaning: str) -> list[str]:
        def read(cell: str) -> list[str]:
            return list(map(cells.player, cells.parts(cell) if self.sheet.layout.joined else [cell]))

        return [
            name for names in self.read_all(meaning, read) for name in names if name not in ("-", "–", "N/A", "n/a")
        ]

    @property
    def is_in_the_future(self) -> bool:
        return self.played_at > time.time()


class SheetMatch(NamedTuple):
    rows: list[SheetRow]
    # Participants have the fields of `rating/submit`. One with no `player` is known only by name.
    sides: list[list[dict[str, Any]]]
    placements: list[int]
    scores: list[float] | None


def as_placements(places: Sequence[float]) -> list[int]:
    return places_by_value(places, lowest_first=True) if any(place % 1 for place in places) else list(map(int, places))
