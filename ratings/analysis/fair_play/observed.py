"""A match as a review sees it: who played, how it ended, and what their ratings had foretold."""

from msgspec import Struct

from ratings.engines.base import logistic

# No forecast is trusted further than this, because upsets are more common than extreme ratings say.
SUREST = 0.95


class Part(Struct, gc=False):
    """One player's part in a match. `rating` and `games` are from before it."""

    player: int
    rating: float
    games: int
    change: float
    score: float
    held: float | None
    left: bool
    party: int | None


class Side(Struct, gc=False):
    parts: list[Part]
    place: int
    # The share of the other sides that finished behind this one. A tie counts as half.
    outcome: float
    # The forecast of the outcome. `per_point` is what one more rating point for one player adds to it.
    log_odds: float
    per_point: float
    # The forecast without what the side's role and its parties are worth.
    log_odds_by_ratings: float
    role: str

    def chance_if_rated(self, part: Part, rating: float) -> float:
        """The forecast if one player had had another rating."""
        chance = logistic(self.log_odds + (rating - part.rating) * self.per_point)
        return min(max(chance, 1 - SUREST), SUREST)


class Observed(Struct, gc=False):
    entry: int
    at: int
    sides: list[Side]
    seats: list[tuple[Part, Side]]
    map: str | None
