"""Finding the table in a CSV file: its separator, its header row, and which column holds what."""

import csv
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, TypeVar

from ratings.transfer.formats.sheets.columns import FIELDS, PER_MATCH, PER_PLAYER, THIRD_PLAYER, plain
from ratings.transfer.problems import BadFile, quoted

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 30
# What makes a spreadsheet run a cell. Our export puts an apostrophe before these, and reading takes it off.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")

Opener = Callable[[], IO[str]]
T = TypeVar("T")


@dataclass(frozen=True)
class CsvOptions:
    # From a field to the header that holds it; an empty header leaves the field unread.
    columns: dict[str, str] = field(default_factory=dict)
    date_order: str = ""
    time_zone: str = "UTC"


def parse_column_options(options: list[str]) -> dict[str, str]:
    fields = {plain(name): name for name in FIELDS}
    columns = {}
    for option in options:
        name, equals, header = option.partition("=")
        if not equals or plain(name) not in fields:
            raise BadFile(f"{quoted(option)} is not FIELD=HEADER, with a FIELD among {', '.join(fields.values())}.")
        columns[fields[plain(name)]] = header.strip()
    return columns


@dataclass(frozen=True)
class Row:
    table: "Table"
    number: int
    cells: dict[str, str]

    def __getitem__(self, name: str) -> str:
        return self.cells.get(name, "")

    def problem(self, name: str, message: str) -> BadFile:
        column = (
            f", column {quoted(self.table.headers[self.table.columns[name]])}" if name in self.table.columns else ""
        )
        return BadFile(f"Row {self.number}{column}: {message}.")

    def optional(self, name: str, parse: Callable[[str], T]) -> T | None:
        try:
            return parse(self[name]) if self[name] else None
        except ValueError as error:
            raise self.problem(name, str(error)) from None

    def required(self, name: str, parse: Callable[[str], T]) -> T:
        value = self.optional(name, parse)
        if value is None:
            raise self.problem(name, "the cell is empty")
        return value


@dataclass(frozen=True)
class Table:
    open_text: Opener
    separator: str
    header_number: int
    headers: list[str]
    columns: dict[str, int]
    per_player: bool

    def rows(self) -> Iterator[Row]:
        """Numbered as a spreadsheet shows them, without blank rows or repeats of the header."""
        for number, cells in islice(_rows(self.open_text, self.separator), self.header_number, None):
            if any(cells) and cells != self.headers:
                if any(cells[len(self.headers) :]):
                    cause = f"put quotes around a cell that holds {self.separator!r}"
                    raise BadFile(f"Row {number} has more cells than the header; {cause}.")
                held = {name: _unescaped(cells[index]) for name, index in self.columns.items() if index < len(cells)}
                yield Row(self, number, held)


def find_table(open_text: Opener, options: CsvOptions) -> Table:
    tops: list[tuple[int, str, list[str]]] = []
    for separator in SEPARATORS:
        # Under the wrong separator, sound quoting looks broken.
        with suppress(BadFile):
            for number, cells in islice(_rows(open_text, separator), HEADER_WITHIN_ROWS):
                tops.append((number, separator, cells))
    for number, separator, headers in sorted(tops, key=lambda top: top[0]):
        for layout in (PER_MATCH, PER_PLAYER):
            found = _columns(headers, layout, options)
            if _is_enough(set(found), layout is PER_PLAYER):
                _check_header(number, headers, found, options)
                columns = {name: indexes[0] for name, indexes in found.items()}
                return Table(open_text, separator, number, headers, columns, layout is PER_PLAYER)
    likeliest = max((cells for _, _, cells in tops), key=lambda cells: sum(map(bool, cells)), default=[])
    raise BadFile(
        f"No header row was recognized; the likeliest has {', '.join(map(quoted, likeliest[:12]))}. "
        "A file needs a date, and either two sides (such as home_team and away_team, or winner and loser) or a "
        "player on each row with a placement, result or score. Name other headers with --column FIELD=HEADER."
    )


def _rows(open_text: Opener, separator: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, cells in enumerate(
            csv.reader(open_text(), delimiter=separator, skipinitialspace=True, strict=True), 1
        ):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise BadFile(f"Row {number + 1} is not well-formed CSV, perhaps for a stray quote: {error}.") from None


def _columns(headers: list[str], layout: dict[str, list[str]], options: CsvOptions) -> dict[str, list[int]]:
    mapped = {plain(header) for header in options.columns.values()}
    spelled = [plain(header) for header in headers]
    found = {}
    for name, usual in layout.items():
        wanted = {plain(options.columns[name])} if name in options.columns else {plain(name), *usual} - mapped
        if indexes := [index for index, header in enumerate(spelled) if header and header in wanted]:
            # A field's own name outranks the other words for it.
            found[name] = [index for index in indexes if spelled[index] == plain(name)] or indexes
    if "date" not in found and "time" in found:
        found["date"] = found.pop("time")
    return found


def _is_enough(found: set[str], per_player: bool) -> bool:
    if per_player:
        return "date" in found and bool(found & {"player", "player_key"} and found & {"placement", "result", "score"})
    return "date" in found and (found >= {"side_1", "side_2"} or found >= {"winner", "loser"})


def _check_header(number: int, headers: list[str], found: dict[str, list[int]], options: CsvOptions) -> None:
    for name, indexes in found.items():
        if len(indexes) > 1:
            both = " and ".join(quoted(headers[index]) for index in indexes)
            raise BadFile(f"Row {number}: {both} could each be the {name}. Choose with --column {name}=HEADER.")
    for name, header in options.columns.items():
        if header and name not in found:
            raise BadFile(f"Row {number}: there is no column {quoted(header)} that this file could use as {name}.")
    for header in headers:
        if plain(header) in THIRD_PLAYER and not options.columns:
            raise BadFile(
                f"Row {number}, column {quoted(header)}: more than two players need a file with a row per player."
            )


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
