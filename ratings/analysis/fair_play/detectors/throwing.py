"""Throwing: an established player loses far more than their rating before the run allows."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log

from integrations.times import SECOND
from ratings.analysis.fair_play.observed import SUREST, Observed, Part, Side
from ratings.analysis.fair_play.runs import DAY, Case, Detector, Run, slowness, step_of, surprise
from ratings.engines.base import logistic
from ratings.models import Flag

ESTABLISHED_GAMES = 15
REMEMBERED_GAMES = 50
WINS_WHEN_THROWING = 0.03
ENOUGH = 9.5
LEAST_RARITY = 3.0
FEWEST_MATCHES = 7
# Honest slumps come at a player's usual pace. A loss that comes this many times sooner after another adds evidence.
MUCH_SOONER = 8
WORTH_OF_HURRY = 1.1
# Over this long, skill really changes, and the rating from before a run stops being the measure.
SKILL_LASTS = 365 * DAY
SHORTEST_PAUSE = 60 * SECOND


@dataclass(slots=True)
class Habit:
    """How a player usually plays. A run is measured against the habit from before it."""

    # The time of their last match, if they lost it.
    lost_at: int | None = None
    # Mean log of the pause after a loss, and how many pauses it rests on.
    pause: float = 0.0
    pauses: int = 0
    # How much less they win than their rating foretells. Some ratings are slow to catch up with a player.
    shortfall: float = 0.0
    games: int = 0
    was_hurried: bool = False
    run: Run | None = None
    pause_before: float = 0.0
    shortfall_before: float = 0.0

    def learn(self, pause: float | None, shortfall: float) -> None:
        if pause:
            self.pauses += 1
            self.pause += (pause - self.pause) / min(self.pauses, REMEMBERED_GAMES)
        self.games += 1
        self.shortfall += (shortfall - self.shortfall) / min(self.games + 5, REMEMBERED_GAMES)

    def start_run(self, rating: float) -> None:
        self.run = Run(rating)
        self.was_hurried = False
        self.pause_before = self.pause if self.pauses > 2 else 0.0
        self.shortfall_before = max(0.0, self.shortfall)


class Throwing(Detector[Habit]):
    kind = Flag.Kind.THROWING

    def observe(self, match: Observed) -> None:
        for part, side in match.seats:
            habit = self.states.get(part.player) or self.states.setdefault(part.player, Habit())
            pause = None if habit.lost_at is None else log(max(SHORTEST_PAUSE, match.at - habit.lost_at))
            if habit.run is None and side.outcome < 0.5 and part.games >= ESTABLISHED_GAMES:
                habit.start_run(part.rating)
            if habit.run:
                self._extend(habit, habit.run, match, part, side, pause)
            habit.learn(pause, logistic(side.log_odds) - side.outcome)
            habit.lost_at = match.at if side.outcome < 0.5 else None

    def _extend(self, habit: Habit, run: Run, match: Observed, part: Part, side: Side, pause: float | None) -> None:
        gap = match.at - run.last.at if run.all_steps else 0
        run.rating += (part.rating - run.rating) * min(1, gap / SKILL_LASTS)
        is_hurried = pause is not None and side.outcome < 0.5 and pause < habit.pause_before - log(MUCH_SOONER)
        # One short pause is common, so it takes two in a row.
        pace = WORTH_OF_HURRY if is_hurried and habit.was_hurried else -slowness(gap, per_week=0.03, at_most=0.5)
        habit.was_hurried = is_hurried
        chance = side.chance_if_rated(part, run.rating)
        if_honest = max(chance - habit.shortfall_before, 1 - SUREST)
        run.add(step_of(match, part, side.outcome, chance), surprise(side.outcome, if_honest, WINS_WHEN_THROWING), pace)
        if run.is_over:
            self.cases += self.judge(part.player, habit)
            habit.run = None

    def judge(self, player: int, state: Habit) -> Iterator[Case]:
        run = state.run
        if run and run.best >= ENOUGH and len(run.steps) >= FEWEST_MATCHES and run.best_rarity >= LEAST_RARITY:
            yield Case(self.kind, [player], [], run.steps, run.best, run.best_rarity)
