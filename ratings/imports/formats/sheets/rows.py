"""A sheet's rows, as a layout reads them."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from ratings.imports.formats.sheets import cells
from ratings.imports.formats.sheets.dates import Dates, time_of_day
from ratings.imports.formats.sheets.grid import Grid
from ratings.imports.formats.sheets.layout import Layout
from ratings.imports.problems import BadFile, Problems, quoted

OF_THE_MATCH = ("time", "match_id", "label")

T = TypeVar("T")


class Sheet:
    def __init__(self, grid: Grid, layout: Layout, problems: Problems) -> None:
        self.grid, self.layout, self.problems = grid, layout, problems
        self.number = partial(cells.number, decimal_comma=grid.separator != ",")
        self.dates_filled_down = 0
        # Rows whose winner, as it is written, has the worse score.
        self.upsets: list[int] = []
        self._dates = Dates(layout.date_order or "dmy", layout.time_zone)
        try:
            self._last_date = self._dates.moment(layout.date) if layout.date else None
        except ValueError as error:
            raise BadFile(f"The date for all the rows: {error}.") from None

    def rows(self) -> Iterator["SheetRow"]:
        of_the_match = [index for each in OF_THE_MATCH for index in self.layout.columns.get(each, ())]
        above: list[str] = []
        for number, texts in self.grid.rows():
            row = SheetRow(self, number, texts)
            # Written once, on the match's first row.
            if (
                self.layout.is_per_player
                and above
                and not row["date"]
                and not any(texts[each] for each in of_the_match)
            ):
                for index in of_the_match:
                    texts[index] = above[index]
            above = texts
            with self.problems.gathering():
                if any(texts[len(self.grid.headers) :]):
                    cause = f"put quotes around a cell that holds {self.grid.separator!r}"
                    raise BadFile(f"Row {number} has more cells than the header; {cause}.")
                row.played_at = self._played_at(row)
            if row.played_at is not None:
                yield row

    def _played_at(self, row: "SheetRow") -> float:
        """People write an evening's date once, on its first row."""
        self._last_date = row.optional("date", self._dates.moment) or self._last_date
        if self._last_date is None:
            raise row.problem("date", "the cell is empty")
        self.dates_filled_down += not row["date"] and not self.layout.date
        return self._dates.seconds(self._last_date, row.optional("time", time_of_day))


@dataclass(slots=True)
class SheetRow:
    sheet: Sheet
    number: int
    texts: list[str]
    played_at: float | None = None

    def __getitem__(self, meaning: str) -> str:
        """The first such cell that is filled in."""
        return next(iter(self.all(meaning)), "")

    def all(self, meaning: str) -> list[str]:
        return [text for index in self.sheet.layout.columns.get(meaning, ()) if (text := self.texts[index])]

    def problem(self, meaning: str, message: str, index: int | None = None) -> BadFile:
        index = next(iter(self.sheet.layout.columns.get(meaning, ())), None) if index is None else index
        column = "" if index is None else f", column {quoted(self.sheet.grid.labels[index])}"
        return BadFile(f"Row {self.number}{column}: {message}.")

    def each(self, meaning: str, read: Callable[[str], T]) -> list[T]:
        values = []
        for index in self.sheet.layout.columns.get(meaning, ()):
            try:
                values += [read(self.texts[index])] if self.texts[index] else []
            except ValueError as error:
                raise self.problem(meaning, str(error), index) from None
        return values

    def optional(self, meaning: str, read: Callable[[str], T]) -> T | None:
        return next(iter(self.each(meaning, read)), None)

    def required(self, meaning: str, read: Callable[[str], T]) -> T:
        value = self.optional(meaning, read)
        if value is None:
            raise self.problem(meaning, "the cell is empty")
        return value

    def names(self, meaning: str) -> list[str]:
        def read(cell: str) -> list[str]:
            return list(map(cells.player, cells.parts(cell) if self.sheet.layout.joined else [cell]))

        return [name for names in self.each(meaning, read) for name in names if name not in ("-", "–", "N/A", "n/a")]

    @property
    def is_in_the_future(self) -> bool:
        return (self.played_at or 0) > time.time()
