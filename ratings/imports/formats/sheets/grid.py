"""Finding the table in a sheet: its separator, its header row, and the rows beneath."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import IO

from ratings.imports.formats.sheets.headers import hint_of, plain
from ratings.imports.problems import BadFile

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 30
SAMPLE_ROWS = 2000
MAX_COLUMNS = 500
# What makes a spreadsheet run a cell. Our export puts an apostrophe before these, and reading takes it off.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")

_DATE = re.compile(r"\d{1,4}[-/.] ?\w{1,9}[-/.] ?\d{2,4}|\d{1,2} \w+ \d{4}|\w+ \d{1,2},? \d{4}")

Opener = Callable[[], IO[str]]


@dataclass(frozen=True)
class Grid:
    open_text: Opener
    separator: str
    # How many rows stand above the first match.
    top: int
    # All empty for a sheet that has none.
    headers: list[str]
    # How many of them mean something to us.
    recognized: int

    @cached_property
    def labels(self) -> list[str]:
        """What a column is called: its header, or its letter where that would not tell it from the others."""
        counts = Counter(map(plain, self.headers))
        return [
            header if header and counts[plain(header)] == 1 else f"{header} ({letter})" if header else letter
            for index, header in enumerate(self.headers)
            for letter in [_letter(index)]
        ]

    @cached_property
    def sample(self) -> list[list[str]]:
        """Column by column, the cells of the first rows that are filled in."""
        rows = [cells for _, cells in islice(self.rows(), SAMPLE_ROWS)]
        return [[cells[index] for cells in rows if cells[index]] for index in range(len(self.headers))]

    def column(self, name: str) -> int | None:
        """By its label, its letter or its number."""
        numbers = range(len(self.headers))
        for names in (self.labels, map(plain, self.labels), map(_letter, numbers), (str(each + 1) for each in numbers)):
            for index, each in enumerate(names):
                if each and each in (name, plain(name), name.upper()):
                    return index
        return None

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Numbered as a spreadsheet shows them, without blank rows or repeats of the header. None is too short."""
        width = len(self.headers)
        for number, cells in islice(_rows(self.open_text, self.separator), self.top, None):
            if any(cells) and cells[:width] != self.headers:
                yield number, [*map(_unescaped, cells), *[""] * (width - len(cells))]


def find_grid(open_text: Opener, named: Collection[str]) -> Grid:
    """The header is the row near the top that has the most headers which we know, or which were `named` to us."""
    tops: list[tuple[int, str, list[str]]] = []
    for separator in SEPARATORS:
        # Under the wrong separator, sound quoting looks broken.
        with suppress(BadFile):
            for number, cells in islice(_rows(open_text, separator), HEADER_WITHIN_ROWS):
                tops += [(number, separator, cells)] * (sum(map(bool, cells)) > 1)
    if not tops:
        raise BadFile("No table was found: no row has two cells, with commas, semicolons, tabs or bars between them.")
    known = {plain(name) for name in named if not name.isdecimal() and len(name) > 1}

    def recognized(cells: list[str]) -> int:
        is_a_match = any(map(_DATE.match, cells))
        return (
            0
            if is_a_match
            else sum(bool(hint_of(cell)) or plain(cell) in known for cell in cells[:MAX_COLUMNS] if cell)
        )

    number, separator, cells = max(tops, key=lambda top: (recognized(top[2]), -top[0]))
    if recognized(cells) < 2:
        # Then the first of the rows that have the usual shape.
        shapes = Counter((separator, len(cells)) for _, separator, cells in tops)
        usual = max(shapes, key=lambda shape: shapes[shape] * shape[1])
        number, separator, cells = next(top for top in tops if (top[1], len(top[2])) == usual)
    if len(cells) > MAX_COLUMNS:
        raise BadFile(f"Row {number} has over the limit of {MAX_COLUMNS} columns.")
    if any(map(_DATE.match, cells)):
        return Grid(open_text, separator, number - 1, [""] * len(cells), 0)
    return Grid(open_text, separator, number, cells, recognized(cells))


def looks_like_dates(cells: list[str]) -> bool:
    return bool(cells) and all(map(_DATE.match, cells))


def _rows(open_text: Opener, separator: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, cells in enumerate(
            csv.reader(open_text(), delimiter=separator, skipinitialspace=True, strict=True), 1
        ):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise BadFile(f"Row {number + 1} is not well-formed CSV, perhaps for a stray quote: {error}.") from None


def _letter(index: int) -> str:
    return (_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
