"""A match as a review sees it: who played, how it ended, and what their ratings had foretold."""

from msgspec import Struct

from ratings.engines.base import logistic

# No forecast is trusted further than this, because upsets are more common than extreme ratings say.
SUREST = 0.95


class Part(Struct, gc=False):
    """One player's part in a match. `rating`, `deviation` and `games` are from before it."""

    player: int
    rating: float
    deviation: float
    games: int
    change: float
    score: float
    held: float | None = None
    left: bool = False
    party: int | None = None
    character: str | None = None
    # How far their stats were above their side's, in standard deviations. It counts the stats that the rules weigh.
    form: float | None = None
    style: float | None = None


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
    # What the rules give for its role and its parties, in log-odds.
    advantage: float = 0.0
    # The rating points that a form of 1 stands for.
    stat_scale: float = 1.0

    def form_beyond_mates(self, form: float) -> float:
        """How far a player's form was above the others' of the side. The side's mean includes the player."""
        return form * len(self.parts) / (len(self.parts) - 1)

    def level_shown(self, part: Part, form: float) -> float:
        """The rating that a player's stats stood for, beside the ratings of their team-mates."""
        mates_rating = (sum([mate.rating for mate in self.parts]) - part.rating) / (len(self.parts) - 1)
        return mates_rating + self.stat_scale * self.form_beyond_mates(form)

    def form_beyond(self, part: Part, form: float, rating: float) -> float:
        """How far a player's form was above that of somebody with this rating."""
        return (self.level_shown(part, form) - rating) / self.stat_scale

    def chance_if_rated(self, part: Part, rating: float) -> float:
        """The forecast if one player had had another rating."""
        chance = logistic(self.log_odds + (rating - part.rating) * self.per_point)
        return min(max(chance, 1 - SUREST), SUREST)


class Observed(Struct, gc=False):
    entry: int
    at: int
    sides: list[Side]
    seats: list[tuple[Part, Side]]
    map: str | None = None
    tags: dict[str, str] | None = None
    has_scores: bool = False
    has_stats: bool = False

    @property
    def line_up(self) -> int:
        """A number that is the same for matches between the same sides."""
        return hash(frozenset(frozenset(part.player for part in side.parts) for side in self.sides))

    def seat_of(self, player: int) -> tuple[Part, Side]:
        return next((part, side) for part, side in self.seats if part.player == player)
