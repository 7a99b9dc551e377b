"""What the person who imports a file has said about it. Whatever is left out is told from the file, or asked."""

from typing import Any, Self

import msgspec
from msgspec import Struct

NEW_PLAYER = "new"


class ImportOptions(Struct, frozen=True, omit_defaults=True, kw_only=True):
    file_name: str = ""
    encoding: str = ""
    sheet: str = ""
    # Each a meaning and a header. With no header, no column has that meaning.
    columns: tuple[tuple[str, str], ...] = ()
    # Whether `columns` is all that is read, and nothing more is to be proposed.
    is_whole: bool = False
    date: str = ""
    date_order: str = ""
    time_zone: str = ""
    joined: bool | None = None
    mirrored: bool | None = None
    level_are_team: bool | None = None
    lowest_wins: bool | None = None
    # From the key that a name is given to the key of the player that it means, or NEW_PLAYER.
    players: dict[str, str] = {}
    # Whether the file is a new edition of an earlier one, and of which import if that has been chosen.
    replace: bool | None = None
    replaced_import: int | None = None

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Self:
        return msgspec.convert(stored, cls)

    def stored(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields

    def over(self, remembered: "ImportOptions") -> "ImportOptions":
        merged = ImportOptions.of(remembered.stored() | self.stored())
        if self.is_whole:
            return merged
        # A column that is named now takes the place of what was remembered for it, and for its meaning.
        meanings, headers = ({pair[part] for pair in self.columns} for part in (0, 1))
        kept = [
            (meaning, header)
            for meaning, header in remembered.columns
            if meaning not in meanings and header not in headers
        ]
        return msgspec.structs.replace(merged, columns=(*kept, *self.columns))
