import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import IO, NamedTuple

from ratings.transfer.other_kinds import KINDS_READ
from ratings.transfer.problems import BadFile, Question, quoted
from ratings.transfer.sheets.headers import hint_of, plain

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 30
SAMPLE_ROWS = 2000
MAX_COLUMNS = 500
# A spreadsheet runs a cell that starts with one of these. Export puts an apostrophe first, and import removes it.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")

_DATE = re.compile(r"\d{1,4}[-/.] ?\w{1,9}[-/.] ?\d{2,4}|\d{1,2} \w+ \d{4}|\w+ \d{1,2},? \d{4}")
# A cell that starts with a digit is a number, a score, a time or a date, unless it is a header such as "1st".
_VALUE = re.compile(r"[+−-]?[.,]?[\d½](?!\d*(?:st|nd|rd|th)\b)|[A-Z][a-z]{2,8}[ .-]+\d{1,2}, \d{4}")

Opener = Callable[[], IO[str]]


@dataclass(frozen=True)
class Grid:
    open_text: Opener
    separator: str
    # The number of rows before the first match.
    rows_above: int
    # All empty if the sheet has no header row.
    headers: list[str]
    # The headers with a known meaning.
    recognized: list[str]

    @cached_property
    def labels(self) -> list[str]:
        """Return each column's header, with the column's letter if the header is empty or repeated."""
        counts = Counter(map(plain, self.headers))
        labels = list(self.headers)
        for index, header in enumerate(self.headers):
            if not header:
                labels[index] = _letter(index)
            elif counts[plain(header)] > 1:
                labels[index] = f"{header} ({_letter(index)})"
        return labels

    @cached_property
    def sample(self) -> list[list[str]]:
        """Return, for each column, the cells of the first rows that are not empty."""
        rows = [cells for _, cells in islice(self.rows(), SAMPLE_ROWS)]
        return [[cells[index] for cells in rows if cells[index]] for index in range(len(self.headers))]

    def header_could_be_a_match(self) -> bool:
        """Return whether the header row looks so much like the rows beneath it that it could be one of them."""
        if not any(self.headers):
            return False
        beneath = {cell.casefold() for column in self.sample for cell in column}
        # For each column of numbers, scores or dates: whether its header is one too.
        are_values = [
            bool(_VALUE.match(header))
            for header, column in zip(self.headers, self.sample, strict=True)
            if header and len(list(filter(_VALUE.match, column))) > len(column) / 2
        ]
        if len(self.recognized) > 1:
            # Teams can have names such as Red and Blue, which are also known headers.
            are_names = all(header.casefold() in beneath for header in self.recognized)
            return all(are_values) and (are_names or bool(are_values))
        recurring = [header for header in self.headers if header.casefold() in beneath]
        return not are_values or any(are_values) or len(recurring) > 1

    def column(self, name: str) -> int:
        """Return the index of the column that has this label, letter or number."""
        indexes = range(len(self.headers))
        numbers = [str(index + 1) for index in indexes]
        for spellings in (self.labels, map(plain, self.labels), map(_letter, indexes), numbers):
            for index, spelling in enumerate(spellings):
                if spelling and spelling in (name, plain(name), name.upper()):
                    return index
        labels = ", ".join(map(quoted, self.labels[:30]))
        raise Question(f"There is no column {quoted(name)}, only {labels}.", "columns")

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each row's number and cells, padded to the header's width. Skip blank rows and repeated headers."""
        width = len(self.headers)
        for number, cells in islice(_rows(self.open_text, self.separator), self.rows_above, None):
            if any(cells) and cells[:width] != self.headers:
                yield number, [*map(_unescaped, cells), *[""] * (width - len(cells))]


class _Candidate(NamedTuple):
    number: int
    separator: str
    cells: list[str]


def find_grid(open_text: Opener, named: Collection[str], has_header: bool | None = None) -> Grid:
    """Find the table. Its header is the row near the top with the most headers that are known or in `named`."""
    candidates: list[_Candidate] = []
    for separator in SEPARATORS:
        # With the wrong separator, correct quoting looks broken.
        with suppress(BadFile):
            for number, cells in islice(_rows(open_text, separator), HEADER_WITHIN_ROWS):
                if len([cell for cell in cells if cell]) > 1:
                    candidates.append(_Candidate(number, separator, cells))
    if not candidates:
        cause = "no row has two cells, with commas, semicolons, tabs or bars between them"
        raise BadFile(f"No table was found: {cause}. {KINDS_READ}")
    names = [name for listed in named for name in (listed, *listed.split(","))]
    known = {plain(name) for name in names if not name.strip().isdecimal() and len(name.strip()) > 1}

    def recognized(cells: list[str]) -> list[str]:
        if has_header is False or any(map(_DATE.match, cells)):
            return []
        return [cell for cell in cells[:MAX_COLUMNS] if cell and (hint_of(cell) or plain(cell) in known)]

    number, separator, cells = max(candidates, key=lambda row: (len(recognized(row.cells)), -row.number))
    if len(recognized(cells)) < 2:
        # Too few headers are known, so take the first row that has the most common separator and width.
        shapes = Counter((separator, len(cells)) for _, separator, cells in candidates)
        usual = max(shapes, key=lambda shape: shapes[shape] * shape[1])
        number, separator, cells = next(row for row in candidates if (row.separator, len(row.cells)) == usual)
    if len(cells) > MAX_COLUMNS:
        raise BadFile(f"Row {number} has over the limit of {MAX_COLUMNS} columns.")
    if has_header is None:
        has_header = not any(map(_DATE.match, cells))
    if has_header:
        return Grid(open_text, separator, number, cells, recognized(cells))
    # The first matches may have fewer or more cells than the rest, and they must not be lost as if they were titles.
    for earlier, its_separator, its_cells in candidates:
        is_full = len(list(filter(None, its_cells))) > len(cells) / 2
        if its_separator == separator and is_full and any(map(_VALUE.match, its_cells)):
            number = min(number, earlier)
    return Grid(open_text, separator, number - 1, [""] * len(cells), [])


def looks_like_dates(cells: list[str]) -> bool:
    return bool(cells) and all(map(_DATE.match, cells))


def _rows(open_text: Opener, separator: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        reader = csv.reader(open_text(), delimiter=separator, skipinitialspace=True, strict=True)
        for number, cells in enumerate(reader, 1):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise BadFile(f"Row {number + 1} is not well-formed CSV, perhaps because of a stray quote: {error}.") from None


def _letter(index: int) -> str:
    return (_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def as_text(cell: str | None) -> str:
    """Add an apostrophe where a spreadsheet would otherwise run the text as a formula, as with the name =1+1."""
    return f"'{cell}" if cell and cell.startswith(FORMULA_STARTS) else cell or ""


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
