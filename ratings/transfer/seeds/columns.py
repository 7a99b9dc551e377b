from contextlib import suppress

from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.problems import BadFile, Question, quoted
from ratings.transfer.sheets.grid import Grid, find_grid
from ratings.transfer.sheets.headers import plain

_HEADERS = {
    "player_key": "playerkey",
    "name": "name player playername displayname nickname username",
    "rating": "rating elo mmr glicko",
    "deviation": "deviation rd ratingdeviation",
    "mu": "mu μ",
    "sigma": "sigma σ",
    "games": "games gamesplayed matches matchesplayed played",
    "wins": "wins won",
    "losses": "losses lost",
    "draws": "draws drawn",
    "last_played": "lastplayed lastmatch lastgame",
    "ignore": "",
}
MEANINGS = list(_HEADERS)
_MEANING_OF = {header: meaning for meaning, headers in _HEADERS.items() for header in headers.split()}
_MAY_BE_KEYS = {"key", "id", "playerid", "userid", "accountid", "uuid"}


def find_table(file: HistoryFile) -> Grid:
    sheets = file.sheets()
    wanted = file.options.sheet
    if sheets is None:
        raise BadFile("Ratings are read from a table: CSV, .xlsx or .ods. Use Import for a history in JSON Lines.")
    named = [*_MEANING_OF, *(header for _, header in file.options.columns)]
    if len(sheets) == 1 and not wanted:
        return find_grid(next(iter(sheets.values())), named, has_header=True)
    if wanted in sheets:
        return find_grid(sheets[wanted], named, has_header=True)
    tables = []
    for open_text in sheets.values():
        with suppress(BadFile):
            grid = find_grid(open_text, named, has_header=True)
            if {"rating", "mu"} & {_MEANING_OF.get(plain(header)) for header in grid.headers}:
                tables.append(grid)
    if wanted or len(tables) != 1:
        raise Question(f"The file has the sheets {', '.join(map(quoted, sheets))}.", "sheet")
    return tables[0]


def find_columns(grid: Grid, given: tuple[tuple[str, str], ...], scale: str) -> dict[str, int]:
    chosen = {}
    for meaning, header in given:
        if (index := grid.column(header)) is None:
            raise BadFile(f"There is no column {quoted(header)}, only {', '.join(map(quoted, grid.labels[:30]))}.")
        chosen[index] = meaning
    # A table may have both kinds of number, and the scale says which is meant.
    unused = {*chosen.values(), *(("rating", "deviation") if scale else ("mu", "sigma"))}
    proposed = {index: _MEANING_OF.get(plain(header)) for index, header in enumerate(grid.headers)}
    usable = {index: meaning for index, meaning in proposed.items() if meaning and meaning not in unused}
    columns: dict[str, int] = {}
    for index, meaning in (usable | chosen).items():
        if meaning != "ignore" and columns.setdefault(meaning, index) != index:
            both = f"{quoted(grid.labels[columns[meaning]])} and {quoted(grid.labels[index])}"
            raise _about_columns(f"Both {both} could hold the {meaning}.")

    if not columns.keys() & {"player_key", "name"}:
        raise _about_columns("No column is known to hold the players, as player_key or name would.")
    for index, header in enumerate(grid.headers):
        if "player_key" not in columns and index not in chosen and plain(header) in _MAY_BE_KEYS:
            raise _about_columns(f"Column {quoted(header)} is not read. If it holds players' keys, it is player_key.")
    if not scale and "rating" not in columns and "mu" in (*proposed.values(), *columns):
        raise Question("The table has a μ, and nothing says which system it is from.", "scale")
    number = "mu" if scale else "rating"
    if number not in columns:
        raise _about_columns(f"No column is known to hold the {number}.")
    return columns


def _about_columns(doubt: str) -> BadFile:
    return BadFile(
        f"{doubt} Correct the headers, or give --column MEANING=HEADER.",
        f"{doubt} Correct the headers, or name the column when you upload the file again.",
    )
