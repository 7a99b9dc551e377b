"""The season reset: the regulars' range is mapped onto a band, and guests are fitted in without being lifted."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

MIN_REGULARS = 3


class Reset(StrEnum):
    """What a close did to the ratings. In all but a squish they carry over."""

    NONE = "none"
    SQUISH = "squish"
    FEW_REGULARS = "few_regulars"
    EQUAL_REGULARS = "equal_regulars"
    MOSTLY_GUESTS = "mostly_guests"


def squish(
    ratings: Mapping[int, float], season_games: Mapping[int, int], *, regular_games: int, band: Sequence[float]
) -> tuple[Reset, dict[int, float]]:
    """The new ratings of those who played, or none and the reason that there is no league to measure them by."""
    regulars = {player for player, games in season_games.items() if games >= regular_games}
    if len(regulars) < MIN_REGULARS:
        return Reset.FEW_REGULARS, {}
    weakest, strongest = min(ratings[each] for each in regulars), max(ratings[each] for each in regulars)
    if weakest == strongest:
        return Reset.EQUAL_REGULARS, {}
    if 2 * sum(season_games[each] for each in regulars) < sum(season_games.values()):
        return Reset.MOSTLY_GUESTS, {}

    low, high = band
    after = {}
    for player in season_games:
        old = ratings[player]
        on_the_line = low + (old - weakest) / (strongest - weakest) * (high - low)
        after[player] = on_the_line if player in regulars else max(low, min(old, on_the_line, high))
    return Reset.SQUISH, after
