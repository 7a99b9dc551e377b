"""Format ratings and scores for the pages, the admin and Discord.

They are always rounded down. Rounding to the nearest would show 1799.57 as 1800, and so put a player in a division that
they have not reached.
"""

import math
from decimal import ROUND_FLOOR, Decimal

from playlists.rules import Rules


def whole_points(rating: float) -> int:
    return math.floor(rating)


def rounded_down(rating: float, decimals: int) -> Decimal:
    # Going through the text keeps 1500.3 as it was typed. As a float it is a little less than that.
    return Decimal(str(rating)).quantize(Decimal(10) ** -decimals, ROUND_FLOOR)


def shown_change(before: float, after: float) -> int:
    """Return the difference of the two ratings as they are shown, so that a reader's arithmetic agrees."""
    return whole_points(after) - whole_points(before)


def shown_score(score: float, rules: Rules) -> str:
    """Return the score in whole points, or with the decimals that it needs to reach a start such as 1799.5."""
    if rules.awaits_points(score):
        return "–"
    for decimals in range(7):
        shown = rounded_down(score, decimals)
        if rules.division(float(shown)) == rules.division(score):
            return str(shown)
    return str(score)
