"""The other libraries at their defaults, as a studio would first use them, and a rater who knows the truth."""

from collections import defaultdict
from typing import Any

import trueskill
from openskill.models import PlackettLuce

from benchmarks.closed_loop.worlds import Person, World
from ratings.engines.base import Result


class PerfectKnowledge:
    def __init__(self, world: World) -> None:
        self._world = world

    def rating(self, person: Person) -> float:
        return person.skill

    def deviation(self, person: Person) -> None:
        return None

    def rate(self, result: Result, sides: list[list[Person]], at: int) -> None:
        pass


class OpenSkill(PerfectKnowledge):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._model: Any = PlackettLuce()
        self._ratings: dict[int, Any] = defaultdict(self._model.rating)

    def rating(self, person: Person) -> float:
        return float(self._ratings[person.id].mu)

    def rate(self, result: Result, sides: list[list[Person]], at: int) -> None:
        teams = [[self._ratings[person.id] for person in side] for side in sides]
        rated = self._model.rate(teams, ranks=list(result.placements), **self._options(result))
        for side, ratings in zip(sides, rated, strict=True):
            self._ratings.update(zip((person.id for person in side), ratings, strict=True))

    def _options(self, result: Result) -> dict[str, Any]:
        return {}


class OpenSkillWithWeights(OpenSkill):
    """It is told which stats count against a player, which Ladderkeep has to find out."""

    def _options(self, result: Result) -> dict[str, Any]:
        signs = {name: follows for name, (follows, _, _) in self._world.stats.items() if follows}
        signs = signs or dict.fromkeys(self._world.stats, 1.0)
        return {
            "weights": [
                [sum(sign * seat.stats.value(name) for name, sign in signs.items()) for seat in side if seat.stats]
                for side in result.sides
            ]
        }


class TrueSkill(OpenSkill):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._model = trueskill.TrueSkill(draw_probability=0)
        self._ratings = defaultdict(self._model.create_rating)
