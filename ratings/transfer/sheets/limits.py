"""The admin limits a sheet's size, because all its matches are held in memory, at about 1 KB for each player."""

from collections.abc import Iterable, Iterator

from ratings.transfer.problems import BadFile
from ratings.transfer.sheets.grid import Grid
from ratings.transfer.sheets.rows import SheetMatch
from ratings.transfer.sheets.workbook import MAX_CELLS

MAX_ROWS = 100_000
MAX_APPEARANCES = 200_000


def check_rows(grid: Grid, command: str = "import_matches") -> None:
    cells = 0
    for count, (_, row) in enumerate(grid.rows(), 1):
        cells += len(row)
        if count > MAX_ROWS or cells > MAX_CELLS:
            raise _too_large(f"The sheet has over {MAX_ROWS:,} rows or {MAX_CELLS:,} cells", command)


def limit_appearances(matches: Iterable[SheetMatch]) -> Iterator[SheetMatch]:
    """Yield the matches, and raise BadFile once they have listed too many players in total."""
    appearances = 0
    for match in matches:
        appearances += sum(map(len, match.sides))
        if appearances > MAX_APPEARANCES:
            raise _too_large(f"The sheet's matches list over {MAX_APPEARANCES:,} players in all")
        yield match


def _too_large(cause: str, command: str = "import_matches") -> BadFile:
    return BadFile(f"{cause}, which is the admin's limit. Split it, or use the {command} command.")
