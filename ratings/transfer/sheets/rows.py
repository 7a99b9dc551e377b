import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ratings.engines.scores import places_by_value
from ratings.transfer.problems import BadFile, Problems, quoted
from ratings.transfer.sheets import cells
from ratings.transfer.sheets.dates import Dates, time_of_day
from ratings.transfer.sheets.grid import Grid
from ratings.transfer.sheets.layout import Layout
from ratings.transfer.sheets.words import Words, word_in

T = TypeVar("T")


class Sheet:
    def __init__(self, grid: Grid, layout: Layout, problems: Problems, used_options: set[str], words: Words) -> None:
        self.grid = grid
        self.words = words
        # Given a name and the names in its row, returns the one of those that the user has said it means.
        self.respell: Callable[[str, Iterable[str]], str] = lambda name, _: name
        self.layout = layout
        self.problems = problems
        # Whatever reads the sheet adds the name of each option that it finds a use for.
        self.used_options = used_options
        self.number = partial(cells.number, decimal_comma=grid.separator != ",")
        self.dates_filled_down = 0
        # Rows whose stated winner does not have the better score.
        self.upsets: list[int] = []
        # By row number, the problem of each row that states a winner but whose score cannot be read.
        self.unscored: dict[int, str] = {}
        self.notes: list[str] = []
        # Rows whose match was abandoned or is yet to be played.
        self.left_out: list[int] = []
        self._dates = Dates(layout.date_order or "dmy", layout.time_zone, used_options)
        if layout.date:
            used_options.add("date")
            try:
                self._dates.moment(layout.date)
            except ValueError as error:
                raise BadFile(f"The date for all the rows: {error}.") from None

    def rows(self) -> Iterator["SheetRow"]:
        """Yield every row. One that has too many cells or a bad time is reported, and has `is_readable` false."""
        match_columns = self.layout.indexes("time", "match_id", "label")
        above: list[str] = []
        date = self.layout.date
        for number, texts in self.grid.rows():
            row = SheetRow(self, number, texts)
            # A match's time and id may be written only on its first row.
            continues_a_match = above and not row["date"] and not any(texts[index] for index in match_columns)
            if self.layout.is_per_player and continues_a_match:
                for index in match_columns:
                    texts[index] = above[index]
            above = texts
            # A row with no date takes the one above, even a bad one, as people write an evening's date once.
            row.date = date = row["date"] or date
            with self.problems.collect():
                if any(texts[len(self.grid.headers) :]):
                    cause = f"put quotes around a cell that holds {self.grid.separator!r}"
                    raise BadFile(f"Row {number} has more cells than the header; {cause}.")
                row.played_at = self._played_at(row)
                row.is_readable = True
            yield row

    def _played_at(self, row: "SheetRow") -> float:
        if not row.date:
            raise row.problem("date", "the cell is empty")
        try:
            moment = self._dates.moment(row.date)
        except ValueError as error:
            raise row.problem("date", str(error) if row["date"] else f"it takes the date above, and {error}") from None
        if not row["date"] and not self.layout.date:
            self.dates_filled_down += 1
        return self._dates.timestamp(moment, row.optional("time", time_of_day))

    def places_by_score(self, scores: Sequence[float]) -> list[int]:
        self.used_options.add("lowest_wins")
        return places_by_value(scores, lowest_first=self.layout.lowest_wins)

    def names_in(self, cell: str) -> list[str]:
        names = cells.parts(cell, surname_first=self.layout.surname_first)
        if len(names) > 1:
            self.used_options.add("joined")
        return names if self.layout.joined else [cell]


@dataclass(slots=True)
class SheetRow:
    sheet: Sheet
    number: int
    texts: list[str]
    # The row's own date, or the one that it takes from above.
    date: str = ""
    played_at: float = 0
    is_readable: bool = False

    def __getitem__(self, meaning: str) -> str:
        """Return the first cell with this meaning that is not empty, or an empty string."""
        return next(iter(self.all(meaning)), "")

    def all(self, *meanings: str) -> list[str]:
        return [text for index in self.sheet.layout.indexes(*meanings) if (text := self.texts[index])]

    def problem(self, meaning: str, message: str, index: int | None = None) -> BadFile:
        if index is None:
            index = next(iter(self.sheet.layout.indexes(meaning)), None)
        column = "" if index is None else f", column {quoted(self.sheet.grid.labels[index])}"
        return BadFile(f"{self.place}{column}: {message}.")

    def meaning_of_word(self, index: int) -> str:
        try:
            return self.sheet.words.meaning_of(word_in(self.texts[index]), self.number)
        except ValueError as error:
            raise self.problem("", str(error), index) from None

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

    def by_header(self, meaning: str, read: Callable[[str], T]) -> dict[str, T]:
        """Read the cells with this meaning that are not empty, each under the header of its column."""
        grid = self.sheet.grid
        names = [grid.labels[index] for index in self.sheet.layout.indexes(meaning) if self.texts[index]]
        return dict(zip(map(str.lower, names), self.read_all(meaning, read), strict=True))

    def names(self, meaning: str) -> list[str]:
        def read(cell: str) -> list[str]:
            return list(map(cells.player, self.sheet.names_in(cell)))

        return [
            name for names in self.read_all(meaning, read) for name in names if name not in ("-", "–", "N/A", "n/a")
        ]

    @property
    def place(self) -> str:
        return f"Row {self.number}"

    @property
    def is_in_the_future(self) -> bool:
        return self.played_at > time.time()


class SheetMatch(NamedTuple):
    rows: list[SheetRow]
    # Participants have the fields of `rating/submit`. One with no `player` is known only by name.
    sides: list[list[dict[str, Any]]]
    placements: list[int]
    # The score that decides the match. For several sets, how many each side won.
    scores: list[float] | None
    # Further fields of `rating/submit`.
    details: dict[str, Any]

    @property
    def played_at(self) -> float:
        return self.rows[0].played_at


def as_placements(places: Sequence[float]) -> list[int]:
    return places_by_value(places, lowest_first=True) if any(place % 1 for place in places) else list(map(int, places))
