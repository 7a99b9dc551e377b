"""An entry is voided while any of its causes stands. A restore takes back only its own."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct


class VoidedBy(StrEnum):
    ITS_ID = "id"
    # No file in effect has its row any more.
    A_FILE = "file"
    A_FLAG = "flag"
    # All of a player's matches were voided.
    A_PLAYER = "player"
    A_BAN = "ban"


class Cause(Struct, frozen=True, order=True, array_like=True):
    by: VoidedBy
    # The id of the flag, or else of the correction that voided the player's matches or banned them.
    source: int = 0
    player: int = 0


BY_ITS_ID = Cause(VoidedBy.ITS_ID)
BY_A_FILE = Cause(VoidedBy.A_FILE)


def as_stored(causes: Iterable[Cause]) -> list[tuple[str, int, int]]:
    return [(cause.by.value, cause.source, cause.player) for cause in sorted(causes)]
