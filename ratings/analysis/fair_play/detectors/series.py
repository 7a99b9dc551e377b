from collections import Counter
from math import log

from ratings.analysis.fair_play.observed import Observed
from ratings.analysis.fair_play.runs import Case, step_of
from ratings.engines.base import points

# The others in a pair's matches are a small circle, if they are this few for each seat that they filled.
SMALL_CIRCLE = 0.6


class Series:
    """The meetings of two players, as `player` had them."""

    def __init__(self, player: int, opponent: int, matches: list[Observed]) -> None:
        self.player = player
        self.opponent = opponent
        self.matches = matches
        self.seats = [match.seat_of(player) for match in matches]
        self.opponents_seats = [match.seat_of(opponent) for match in matches]
        self.outcomes = [
            points(side.place, theirs.place)
            for (_, side), (_, theirs) in zip(self.seats, self.opponents_seats, strict=True)
        ]

    def doubt(self) -> float:
        """Return how much more evidence these two need, because the others who played then met just as often.

        In a club, or at the top of a ladder, every pair has a series. One of so many will look odd by chance.
        """
        seats = Counter(
            (part.player, side is own, points(own.place, side.place) == outcome and side is not own)
            for match, (_, own), outcome in zip(self.matches, self.seats, self.outcomes, strict=True)
            for part, side in match.seats
        )
        # Those who always shared the part of one of the two belong to their group.
        others = [count for count in seats.values() if count < len(self.matches) - 1]
        if len(others) >= SMALL_CIRCLE * sum(others):
            return 0.0
        return 2 * log(1 + sum(others) / len(self.matches) / 2)

    def case(self, kind: str, evidence: float, stretch: range) -> Case:
        """Name the two, and all who shared their results. List every meeting, unless the stretch is a small part."""
        if 2 * len(stretch) >= len(self.matches):
            stretch = range(len(self.matches))
        steps = []
        mates, opponents = Counter[int](), Counter[int]()
        for index in stretch:
            match, outcome = self.matches[index], self.outcomes[index]
            part, side = self.seats[index]
            steps.append(step_of(match, part, outcome, side.chance_if_rated(part, part.rating)))
            mates.update(mate.player for mate in side.parts)
            opponents.update(
                other.player
                for other, theirs in match.seats
                if theirs is not side and points(side.place, theirs.place) == outcome
            )
        players, others = (
            list(dict.fromkeys([first, *(player for player, count in group.items() if count == len(steps))]))
            for first, group in ((self.player, mates), (self.opponent, opponents))
        )
        played = self.opponents_seats[stretch[-1]][0].games - self.opponents_seats[stretch[0]][0].games + 1
        return Case(kind, players, others, steps, evidence, {"played": played})
