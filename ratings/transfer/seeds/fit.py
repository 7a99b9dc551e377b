"""Tell whether some ratings are on a playlist's scale, and what would put them there."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf, sqrt
from typing import Self

from playlists.rules import Rules
from ratings.engines import engine_for
from ratings.transfer.seeds.scales import USUAL_SPREAD, Scale, points_per_log_odds

# A few players can all be strong, or all alike. From this many on, a table stands for its ladder.
ENOUGH_PLAYERS = 5
# These are in log-odds, of which 1 is 174 points in most models.
FURTHEST_MEAN = 1.15
FURTHEST_OF_A_FEW = 7.0
NARROWEST, WIDEST = 0.1, 5.0


@dataclass(frozen=True)
class Numbers:
    count: int
    mean: float
    deviation: float
    lowest: float
    highest: float

    @classmethod
    def of(cls, values: Iterable[float]) -> Self | None:
        count, total, squares, lowest, highest = 0, 0.0, 0.0, inf, -inf
        for value in values:
            count += 1
            total += value
            squares += value * value
            lowest, highest = min(lowest, value), max(highest, value)
        if not count:
            return None
        return cls(count, total / count, sqrt(max(0.0, squares / count - (total / count) ** 2)), lowest, highest)

    def misfit(self, rules: Rules) -> str | None:
        """Say why these do not look like the playlist's ratings."""
        unit = points_per_log_odds(engine_for(rules))
        distance = abs(self.mean - rules.start) / unit
        is_tiny = max(-self.lowest, self.highest) < min(100, rules.start / 5)
        if self.count >= ENOUGH_PLAYERS:
            fits = distance <= FURTHEST_MEAN and (self.lowest == self.highest or self._has_a_usual_spread(unit))
        else:
            is_all_below = self.count > 2 and self.highest < rules.start and distance > 2 * FURTHEST_MEAN
            fits = distance <= FURTHEST_OF_A_FEW and not is_all_below
        if fits and not is_tiny:
            return None
        span = f"run from {self.lowest:g} to {self.highest:g}, around {self.mean:.4g}"
        return f"The ratings {span}. Here an average player has about {rules.start:g}, so they may be on another scale."

    def filled_in(self, given: Scale, rules: Rules) -> Scale:
        """By default, the table's mean becomes the playlist's start, and its spread becomes that of a typical game."""
        start = float(f"{self.mean:.4g}") if given.start_rating is None else given.start_rating
        wanted = USUAL_SPREAD * points_per_log_odds(engine_for(rules))
        stretch = given.stretch or (float(f"{wanted / self.deviation:.3g}") if self.lowest < self.highest else 1.0)
        return Scale(scale=given.scale, start_rating=start, stretch=stretch)

    def likely_remedy(self, rules: Rules) -> str:
        unit = points_per_log_odds(engine_for(rules))
        return "shift" if self._has_a_usual_spread(unit) else "stretch"

    def _has_a_usual_spread(self, unit: float) -> bool:
        return NARROWEST <= self.deviation / unit <= WIDEST
