"""Why ratings move: in a match that was played or tried in the calculator, and in a reset."""

from collections.abc import Sequence
from itertools import count
from math import fsum
from typing import NamedTuple

from msgspec.structs import replace

from ratings.analysis.forecasts.predicting import odds
from ratings.engines import AnyEngine
from ratings.engines.base import Result, Skill
from ratings.models.standings import ChangeRow
from ratings.queries.matches import figures_of
from ratings.ui.numbers import stronger_by
from ratings.ui.points_sentences import why_points_moved
from ratings.ui.sentences import Side, why

SIZE_COUNTS = "In this model a side's size counts."
SIZE_IS_IGNORED = "This model compares average ratings, and takes no account of a side's size."
TIME_COUNTS = (
    "Some players were there for only part of the match. "
    "In this model a side counts as smaller for the time that its players missed."
)


class Sentences(NamedTuple):
    on_the_rating: str = ""
    on_the_points: str = ""


class Explanation:
    def __init__(self, engine: AnyEngine, result: Result, changes: Sequence[Sequence[ChangeRow]]) -> None:
        """Take the match's history rows as `changes`, grouped by side and in seat order."""
        self._engine = engine
        self._result = result
        self._changes = changes
        self._played = [round(fsum(seat.participation for seat in side), 1) for side in result.sides]
        numbers = count()
        seats = [[replace(seat, player=next(numbers)) for seat in side] for side in result.sides]
        skills = dict(enumerate(self._before(change) for side in changes for change in side))
        # Time 0 adds no uncertainty for time away. The forecast is uncalibrated, as calibration has seen this result.
        self._strengths = engine.place([engine.strength_as_played(side, skills, 0) for side in seats], result)
        is_damped = engine.forecast_damping > 1 and not engine.rules.rank_points
        self.chances = self._expected() if is_damped else odds(engine, self._strengths).win

    def sentences(self, index: int) -> list[Sentences]:
        places = self._result.placements
        changes = self._changes[index]
        is_judged_alone = self._engine.judges_each_player and len(changes) > 1
        side = Side(
            place=places[index],
            other_places=places[:index] + places[index + 1 :],
            chance=self.chances[index],
            is_evenly_manned=len(set(self._played)) == 1,
            measure=self._measure(index) if is_judged_alone else None,
            has_advantages=len({strength.advantage for strength in self._strengths}) > 1,
        )
        engine = self._engine
        return [
            Sentences(
                why(engine, change, side), why_points_moved(engine, change, side) if engine.rules.rank_points else ""
            )
            for change in changes
        ]

    def note_on_advantage(self, index: int) -> str:
        """Say what the rules gave a side for its role and its parties. Return "" if that made no difference."""
        strength = self._strengths[index]
        advantages = self._engine.advantages
        if len({other.advantage for other in self._strengths}) == 1:
            return ""
        situation = strength.situation
        parts = []
        if points := round(advantages.of_role(situation)):
            where = f" on {situation.map}" if situation.map in advantages.maps else ""
            parts.append(f"{stronger_by(points)} for playing as “{situation.role}”{where}")
        if points := round(advantages.of_party(situation)):
            cause = "coming as one party" if situation.party == 1 else "the players who came together"
            parts.append(f"{stronger_by(points)} for {cause}")
        return f"This side counted as {', and '.join(parts)}. Its chance allows for that." if parts else ""

    def note_on_sizes(self, order: Sequence[int]) -> str:
        """Say how the sides, taken in this order, differed in size. Return "" if there is nothing to explain."""
        engine = self._engine
        sides = self._result.sides
        played = weighed = [self._played[index] for index in order]
        if engine.weighs_size:
            weighed = [round(fsum(map(engine.weight, sides[index])), 1) for index in order]
        # Rank points go by the number of players, so a leaver's missed time needs no note there.
        if len(set(played)) == len(set(weighed)) == 1 or (engine.rules.rank_points and len(set(map(len, sides))) == 1):
            return ""
        if len(sides) > 2:
            return self._note_on_many_sizes(weighed)
        is_whole = all(seat.participation == 1 for side in sides for seat in side)
        note = f"{'It' if is_whole else 'By time played it'} was {_against(played)}"
        if weighed != played:
            note += f", but a leaver counts as playing throughout, which makes it {_against(weighed)}"
        if not engine.weighs_size:
            return f"{note}. {SIZE_IS_IGNORED}"
        return f"{note}." if len(set(weighed)) == 1 else f"{note}. {SIZE_COUNTS}"

    def _note_on_many_sizes(self, weighed: Sequence[float]) -> str:
        """Return the note for three or more sides. It lists no sizes, so "size" must mean the number of players."""
        size_counted = self._engine.weighs_size and len(set(weighed)) > 1
        if len({len(side) for side in self._result.sides}) == 1:
            return TIME_COUNTS if size_counted else ""
        if not self._engine.weighs_size:
            return f"The sides differed in size. {SIZE_IS_IGNORED}"
        return f"The sides differed in size. {SIZE_COUNTS}" if size_counted else "The sides differed in size."

    def _measure(self, index: int) -> float:
        own, other = self._strengths[index], self._strengths[1 - index]
        return other.rating + other.advantage - own.advantage

    def _expected(self) -> list[float]:
        """Return the two sides' chances as the engine used them. A damped forecast would not match the points."""
        for index, side in enumerate(self._changes):
            for change in side:
                if (chance := figures_of(change).get("expectation")) is not None:
                    return [1 - chance, chance] if index else [chance, 1 - chance]
        return [0.5, 0.5]

    def _before(self, change: ChangeRow) -> Skill:
        aged = figures_of(change).get("deviation", change.deviation_before)
        return Skill(change.rating_before, aged, self._engine.start_volatility)


def _against(sizes: Sequence[float]) -> str:
    return " against ".join(f"{size:g}" for size in sizes)
