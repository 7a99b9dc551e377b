"""Throwing: an established player loses far more than their rating before the run allows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import log

from integrations.times import SECOND
from ratings.analysis.fair_play.observed import Observed, Part, Side
from ratings.analysis.fair_play.runs import (
    ESTABLISHED_GAMES,
    Average,
    Case,
    Detector,
    Run,
    in_some_matches,
    step_of,
    surprise,
    surprise_of_form,
)
from ratings.engines.base import logistic
from ratings.models import Flag

ENOUGH = 10.0
# A thrower's team-mates lose too. So losses that the stats do not bear out must say more.
ENOUGH_AGAINST_THE_STATS = 14.0
FEWEST_MATCHES = 7
WINS_WHEN_THROWING = 0.03
FORM_WHEN_THROWING = -1.7
# A favourite's losses are not trusted further than this, because a rating can be out of date.
SUREST = 0.62
# With stats, a thrown match stands out among honest ones. A thrower is then taken to throw this share.
SHARE_THROWN = 0.6
# Honest slumps come at a player's usual pace. Losses that come this many times sooner count for more.
MUCH_SOONER = 8
WORTH_OF_HURRY = 2.6
SHORTEST_PAUSE = 60 * SECOND
REMEMBERED_GAMES = 50


@dataclass(slots=True)
class Habit:
    last_at: int
    # The logarithm of the pause between two matches.
    pause: Average = field(default_factory=lambda: Average(REMEMBERED_GAMES))
    form: Average = field(default_factory=lambda: Average(REMEMBERED_GAMES))
    # How much less they win than their rating foretells. Some ratings are slow to catch up with a player.
    shortfall: Average = field(default_factory=lambda: Average(REMEMBERED_GAMES, count=5))
    run: Run | None = None
    shortfall_before: float = 0.0
    pause_before: float = 0.0
    form_before: float = 0.0


class Throwing(Detector[Habit]):
    kind = Flag.Kind.THROWING

    def __init__(self, *, reads_stats: bool) -> None:
        """Ordinary stats would excuse any losses, so a review looks once with the stats and once without."""
        super().__init__()
        self._reads_stats = reads_stats

    def observe(self, match: Observed) -> None:
        for part, side in match.seats:
            if self._reads_stats and part.form is None:
                continue
            habit = self.states.get(part.player) or self.states.setdefault(part.player, Habit(match.at))
            pause = log(max(SHORTEST_PAUSE, match.at - habit.last_at))
            if part.games >= ESTABLISHED_GAMES:
                self._count(habit, match, part, side, pause)
            habit.last_at = match.at
            habit.pause.add(pause)
            habit.shortfall.add(logistic(side.log_odds) - side.outcome)
            if part.form is not None:
                habit.form.add(side.form_beyond(part, part.form, part.rating))

    def _count(self, habit: Habit, match: Observed, part: Part, side: Side, pause: float) -> None:
        if habit.run is None:
            if side.outcome >= 0.5:
                return
            habit.run = Run(part.rating)
            habit.pause_before = habit.pause.mean
            habit.shortfall_before = max(0.0, habit.shortfall.mean)
            habit.form_before = habit.form.mean
        run = habit.run
        chance = side.chance_if_rated(part, run.rating)
        # A run begins at a peak of the rating, which is often too high.
        if_honest = side.chance_if_rated(part, run.rating - part.deviation) - habit.shortfall_before
        if_honest = min(max(if_honest, WINS_WHEN_THROWING), SUREST)
        evidence = surprise(side.outcome, if_honest, WINS_WHEN_THROWING)
        if self._reads_stats and part.form is not None:
            beyond_habit = side.form_beyond(part, part.form, run.rating) - habit.form_before
            evidence += surprise_of_form(side, part.form, beyond_habit, FORM_WHEN_THROWING)
            evidence = in_some_matches(evidence, SHARE_THROWN)
        elif evidence > 0 and pause < habit.pause_before - log(MUCH_SOONER):
            evidence *= WORTH_OF_HURRY
        run.add(step_of(match, part, side.outcome, chance), evidence - run.slowness(match.at, per_week=0.1))
        if run.is_over:
            self.cases += self.judge(part.player, habit)
            habit.run = None

    def judge(self, player: int, state: Habit) -> Iterator[Case]:
        run = state.run
        if run is None or run.best < ENOUGH or len(run.steps) < FEWEST_MATCHES:
            return
        if self._reads_stats or run.best >= ENOUGH_AGAINST_THE_STATS or all(step.form is None for step in run.steps):
            yield Case(self.kind, [player], [], run.steps, run.best)
