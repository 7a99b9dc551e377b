"""Find whether a file that waits to be imported lists a player, even if the file is not valid."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from integrations.player_keys import key_minter
from ratings.models.names import normalized_name
from ratings.transfer.imports.files import MIB, HistoryFile
from ratings.transfer.imports.json_lines import is_json
from ratings.transfer.problems import BadFile
from ratings.transfer.sheets.cells import parts
from ratings.transfer.sheets.grid import SEPARATORS
from ratings.transfer.sheets.headers import plain

_KEY_IN_JSON = re.compile(r'"(?:player|from|into)"\s*:\s*"\s*([^"\s]+)')
_QUOTED = re.compile('"((?:[^"]|"")*)"')
_BETWEEN_CELLS = re.compile(f'[{SEPARATORS}\r\n"]')


def mentions_player(file: HistoryFile, key_scope: str, keys: Collection[str], names: Collection[str]) -> bool:
    if not {*file.options.players, *file.options.players.values()}.isdisjoint(keys):
        return True
    blocks = _blocks(file)
    first = next(blocks, "")
    if is_json(first):
        return any(key in keys for block in chain([first], blocks) for key in _KEY_IN_JSON.findall(block))

    cells: set[str] = set()
    for block in chain([first], blocks):
        cells.update(_BETWEEN_CELLS.split(block), (cell.replace('""', '"') for cell in _QUOTED.findall(block)))
    cells = {cell.strip().removeprefix("'") for cell in cells}
    has_keys = "player_key" in dict(file.options.columns) or "playerkey" in map(plain, cells)
    if has_keys and not cells.isdisjoint(keys):
        return True
    mint = key_minter(key_scope)
    known_names = set(map(normalized_name, names))
    # A cell with no letter is taken for a score or a date, even if a player has that name.
    written = {
        normalized_name(name)
        for cell in cells
        if any(map(str.isalpha, cell))
        for name in (cell, *parts(cell), *parts(cell, surname_first=True))
    }
    return any(name in known_names or mint(name) in keys for name in written)


def _blocks(file: HistoryFile) -> Iterator[str]:
    with suppress(BadFile, UnicodeError):
        sheets = file.workbook()
        for open_text in [partial(file.open, errors="replace")] if sheets is None else sheets.values():
            with open_text() as text:
                while lines := text.readlines(MIB):
                    # Dropping NUL makes the ASCII text of a UTF-16 file readable, even if its encoding was not given.
                    yield "".join(lines).replace("\0", "")
