"""The user's choices about a file. Whatever is left out is detected from the file, or asked."""

from collections.abc import Collection
from typing import Any, Self

import msgspec
from msgspec import Struct

NEW_PLAYER = "new"
# Why each option would change nothing in a spreadsheet.
WHY_UNUSED = {
    "encoding": "a workbook declares its own encoding",
    "sheet": "the file has only one sheet",
    "header": "the first row is read that way anyway",
    "columns": "a column that it names is empty",
    "date": "the sheet has no rows",
    "date_order": "no date is written like 01/02/2024",
    "time_zone": "every time in the file has its own offset",
    "joined": "no cell that is read holds several names",
    "mirrored": "the sheet does not list its matches twice",
    "level_are_team": "no players who lack a team share a result",
    "lowest_wins": "no result depends on which score is better",
    "doubled_is_single": "no side has the same name twice",
    "players": "a name that it gives is not in the file",
    "words": "a word that it gives is not in the file, or is known already",
    "skip_bad_rows": "no row is bad",
}


class ImportOptions(Struct, frozen=True, omit_defaults=True, kw_only=True):
    file_name: str = ""
    encoding: str = ""
    sheet: str = ""
    # Whether the table's first row holds headers, or is already a match.
    header: bool | None = None
    # Pairs of a meaning and a header. An empty header says that no column has that meaning.
    columns: tuple[tuple[str, str], ...] = ()
    # If true, only `columns` are read, and no other column is given a meaning.
    is_whole: bool = False
    date: str = ""
    date_order: str = ""
    time_zone: str = ""
    joined: bool | None = None
    mirrored: bool | None = None
    level_are_team: bool | None = None
    lowest_wins: bool | None = None
    doubled_is_single: bool | None = None
    skip_bad_rows: bool = False
    # From the key that is made from a name to the key of the player it means, or to NEW_PLAYER.
    players: dict[str, str] = {}
    # From the digest of a word in a result or a score to what it means.
    words: dict[str, str] = {}
    # Whether the file is a new version of an earlier one, and of which import if the user chose one.
    replace: bool | None = None
    replaced_import: int | None = None
    # Whether a row that agrees with a match recorded by hand is that match.
    already_recorded: bool | None = None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return msgspec.convert(stored, cls)

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields

    def unused(self, used: Collection[str], *, is_a_sheet: bool) -> dict[str, str]:
        """Return the options that were given but are not in `used`, each with the reason why it changes nothing."""
        return {
            name: WHY_UNUSED[name] if is_a_sheet or name == "skip_bad_rows" else "the file is not a spreadsheet"
            for name in self.as_json()
            if name in WHY_UNUSED and name not in used
        }

    def with_defaults(self, remembered: "ImportOptions") -> "ImportOptions":
        merged = ImportOptions.from_json(remembered.as_json() | self.as_json())
        if self.is_whole:
            return merged
        # A column that is named now replaces what was remembered for its header and for its meaning.
        meanings = {meaning for meaning, _ in self.columns}
        headers = {header for _, header in self.columns}
        kept = [
            (meaning, header)
            for meaning, header in remembered.columns
            if meaning not in meanings and header not in headers
        ]
        return msgspec.structs.replace(merged, columns=(*kept, *self.columns))
