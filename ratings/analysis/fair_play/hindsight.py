"""Judge how even matches were, by what was learned of their players afterwards.

A matchmaker evens out the ratings, so those ratings call every match even, however wrong they are.
"""

from dataclasses import dataclass
from math import log, sqrt
from random import Random
from statistics import NormalDist

from ratings.analysis.fair_play.observed import Observed

LATER_GAMES = 20
# A match is lopsided if its favourite had more than this chance.
LOPSIDED = 0.65


@dataclass(slots=True)
class Lesson:
    """What a player's next games have taught about their part in one match."""

    player: int
    # What one point of their rating is worth to the first side, in log-odds.
    per_point: float
    deviation: float
    change: float = 0.0
    games: int = 0


@dataclass(slots=True)
class Watched:
    log_odds: float
    lessons: list[Lesson]

    def chance_of_a_favourite_over(self, chances: list[float]) -> list[float]:
        """The later ratings are uncertain too, so for each of these chances this gives how likely it was exceeded."""
        lead = self.log_odds + sum(lesson.per_point * lesson.change for lesson in self.lessons)
        doubt = sqrt(sum((lesson.per_point * lesson.deviation) ** 2 for lesson in self.lessons))
        true_lead = NormalDist(lead, max(doubt, 1e-9))
        limits = [log(chance / (1 - chance)) for chance in chances]
        return [1 - true_lead.cdf(limit) + true_lead.cdf(-limit) for limit in limits]


class Hindsight:
    def __init__(self) -> None:
        self._learning: dict[int, list[Lesson]] = {}

    def watch(self, match: Observed) -> Watched:
        """Follow the players of a match. Of many sides, two are picked at random."""
        if len(match.sides) == 2:
            first, second = match.sides
            watched = Watched(first.log_odds, [])
        else:
            first, second = Random(match.at).sample(match.sides, 2)
            watched = Watched(first.log_odds - second.log_odds, [])
        for side, sign in ((first, 1), (second, -1)):
            for part in side.parts:
                watched.lessons.append(Lesson(part.player, sign * side.per_point, part.deviation))
                self._learning.setdefault(part.player, []).append(watched.lessons[-1])
        return watched

    def learn(self, match: Observed) -> None:
        for part, _ in match.seats:
            if lessons := self._learning.get(part.player):
                for lesson in lessons:
                    lesson.change += part.change
                    lesson.deviation = part.deviation
                    lesson.games += 1
                if lessons[0].games > LATER_GAMES:
                    del lessons[0]

    def let_go(self, watched: Watched) -> None:
        """Stop following a match. Call this in the order in which they were watched."""
        for lesson in watched.lessons:
            lessons = self._learning.get(lesson.player, [])
            if lessons and lessons[0] is lesson:
                del lessons[0]
            if not lessons:
                self._learning.pop(lesson.player, None)
