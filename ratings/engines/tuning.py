"""How an evaluation looks for a model's best settings."""

from enum import Enum, auto
from typing import NamedTuple


class Trait(Enum):
    """What a history must have for a setting to make any difference."""

    STATS = auto()
    MARGINS = auto()
    UNEVEN_SIDES = auto()
    MANY_SIDES = auto()


class Choices(NamedTuple):
    """Each is tried. They go in steps of about two or more around the default."""

    values: list[float]
    needs: Trait | None = None


class Dial(NamedTuple):
    """An optimizer turns it, against a pull to the default. A turn of one is a usual difference between games.

    That moves the logarithm of the setting plus `offset` by `step`. The offset lets it reach 0.
    """

    step: float = 1.0
    # With None, it moves the setting itself.
    offset: float | None = 0.0
    needs: Trait | None = None
    # Its unit is the game's score, so it is pulled to half of a usual margin in place of its default.
    is_a_margin: bool = False
    # The value that it is pulled to, if that is not its default.
    centre: float | None = None
    # A fit leaves it at 0 unless the history clearly needs it, because above 0 it can make a loss free.
    needs_evidence: bool = False
