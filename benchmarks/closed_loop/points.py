"""Follow the rank points of a simulated game through its seasons."""

from collections import Counter
from statistics import correlation, fmean
from typing import Any, NamedTuple

from benchmarks.closed_loop.ours import Ladderkeep
from benchmarks.closed_loop.worlds import Person, World
from ratings.engines.base import Result
from ratings.ledger.calendar import period_start
from ratings.models.standings import Standing


class SeasonEnd(NamedTuple):
    """Of the players who had points, and who played in the season's last tenth."""

    points_and_skill: float
    rating_and_skill: float
    mean_points: float
    mean_skill: float
    divisions: Counter[str]


class WithSeasonEnds(Ladderkeep):
    def __init__(self, world: World, **settings: Any) -> None:
        super().__init__(world, **settings)
        self.season_ends: list[SeasonEnd] = []
        self.wins_paid: list[float] = []
        self._lobbies: list[list[Person]] = []

    def rate(self, result: Result, sides: list[list[Person]], at: int) -> None:
        standings = self.replay.standings
        if self._lobbies and self._ends_a_season(at):
            recent = {person.id: person for lobby in self._lobbies[-len(self._lobbies) // 10 :] for person in lobby}
            self.season_ends.append(self._measure([(one, standings[pk]) for pk, one in recent.items()]))
            self._lobbies = []
        self.replay.advance_to(at, 0)
        winner = sides[result.placements.index(min(result.placements))][0].id
        before = standings[winner].score if winner in standings else 0
        super().rate(result, sides, at)
        if before:
            self.wins_paid.append(standings[winner].score - before)
        self._lobbies.append([person for side in sides for person in side])

    def _ends_a_season(self, at: int) -> bool:
        rules = self.versions[-1].rules
        return period_start(at, rules) != period_start(self.ledger.rows[-1].at, rules)

    def _measure(self, players: list[tuple[Person, Standing]]) -> SeasonEnd:
        skills = [person.skill for person, standing in players if standing.score]
        placed = [standing for _, standing in players if standing.score]
        points = [standing.score for standing in placed]
        rules = self.versions[-1].rules
        return SeasonEnd(
            correlation(points, skills),
            correlation([standing.rating for standing in placed], skills),
            fmean(points),
            fmean(skills),
            Counter(rules.division(standing.score, standing.held) or "" for standing in placed),
        )
