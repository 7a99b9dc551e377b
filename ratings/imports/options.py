"""These are the user's choices about a file. Whatever is left out is detected from the file, or asked."""

from typing import Any, Self

import msgspec
from msgspec import Struct

NEW_PLAYER = "new"


class ImportOptions(Struct, frozen=True, omit_defaults=True, kw_only=True):
    file_name: str = ""
    encoding: str = ""
    sheet: str = ""
    # Each pair is a meaning and a header. An empty header says that no column has that meaning.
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
    # This maps the key that is made from a name to the key of the player it means, or to NEW_PLAYER.
    players: dict[str, str] = {}
    # These say whether the file is a new version of an earlier one, and of which import if the user chose one.
    replace: bool | None = None
    replaced_import: int | None = None
    # This says whether a row that agrees with a match recorded by hand is that match.
    already_recorded: bool | None = None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return msgspec.convert(stored, cls)

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields

    def with_defaults(self, remembered: "ImportOptions") -> "ImportOptions":
        """Return these options, with the remembered ones filling in whatever was left out."""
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
