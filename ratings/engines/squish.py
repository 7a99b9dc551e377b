"""A season reset that rescales the regulars' ratings to a band. Other players are called guests."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

MIN_REGULARS = 3


class Reset(StrEnum):
    """What closing a season did to the ratings. They carry over unchanged, except in SOFT and SQUISH."""

    NONE = "none"
    SOFT = "soft"
    SQUISH = "squish"
    FEW_REGULARS = "few_regulars"
    EQUAL_REGULARS = "equal_regulars"
    MOSTLY_GUESTS = "mostly_guests"


def squish(
    ratings: Mapping[int, float], season_games: Mapping[int, int], *, regular_games: int, band: Sequence[float]
) -> tuple[Reset, dict[int, float]]:
    """Return SQUISH and the new ratings of those who played, or the reason for not squishing and no ratings.

    A guest is kept within the band, and gains points only if they were below it.
    """
    regulars = {player for player, games in season_games.items() if games >= regular_games}
    if len(regulars) < MIN_REGULARS:
        return Reset.FEW_REGULARS, {}
    weakest, strongest = min(ratings[player] for player in regulars), max(ratings[player] for player in regulars)
    if weakest == strongest:
        return Reset.EQUAL_REGULARS, {}
    if 2 * sum(season_games[player] for player in regulars) < sum(season_games.values()):
        return Reset.MOSTLY_GUESTS, {}

    low, high = band
    after = {}
    for player in season_games:
        old = ratings[player]
        rescaled = low + (old - weakest) / (strongest - weakest) * (high - low)
        after[player] = rescaled if player in regulars else max(low, min(old, rescaled, high))
    return Reset.SQUISH, after
