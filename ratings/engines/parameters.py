from enum import Enum, auto
from typing import NamedTuple


class Trait(Enum):
    """What a history must have before a setting can make any difference."""

    STATS = auto()
    MARGINS = auto()
    UNEVEN_SIDES = auto()
    MANY_SIDES = auto()
    ROLES = auto()
    PARTIES = auto()
    # Newcomers who were rated on another playlist.
    STARTS = auto()


class Choices(NamedTuple):
    """The values to try. They lie around the default, a factor of about two or more apart."""

    values: list[float]
    needs: Trait | None = None


class Prior(NamedTuple):
    centre: float | None
    step: float


class Parameter(NamedTuple):
    """A setting that an optimizer fits, with a prior that pulls it toward the default.

    The optimizer's unit is a typical difference between games. One unit moves log(setting + offset) by `step`.
    The offset lets the setting reach 0.
    """

    step: float = 1.0
    # If None, one unit moves the setting itself by `step`, not its logarithm.
    offset: float | None = 0.0
    needs: Trait | None = None
    # A margin is in units of the game's score, so it is pulled toward half of a typical margin instead.
    is_a_margin: bool = False
    # Where the prior pulls to. None means the default.
    centre: float | None = None
    # A fit leaves it at 0 unless the history clearly needs it, because above 0 it can make a loss free.
    needs_evidence: bool = False
    # The prior for a playlist that tunes itself. It is narrower, because even matches say little of the settings.
    in_games: Prior | None = None
