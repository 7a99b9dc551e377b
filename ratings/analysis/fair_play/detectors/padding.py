"""Padding: a player's stats are far above their team-mates', and their side wins no more for it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean

from ratings.analysis.fair_play.observed import Observed, Part, Side
from ratings.analysis.fair_play.runs import (
    ESTABLISHED_GAMES,
    Average,
    Case,
    Detector,
    Run,
    in_some_matches,
    step_of,
    surprise_of_form,
)
from ratings.models import Flag

ENOUGH = 8.0
FEWEST_MATCHES = 8
FORM_WHEN_PADDING = 1.9
SHARE_PADDED = 0.6
# A player who has always padded shows no change. Their style does show, once it is this many standard deviations up.
FAR_ABOVE = 5.0
FORM_OF_SUCH_A_STYLE = 0.4
WORTH_OF_SUCH_A_STYLE = 1.0
# A side that wins this much more than forecast has gained from the stats.
MOST_WON_BEYOND = 0.25
REMEMBERED_GAMES = 50


@dataclass(slots=True)
class Habit:
    form: Average = field(default_factory=lambda: Average(REMEMBERED_GAMES))
    run: Run | None = None
    form_before: float = 0.0


class Padding(Detector[Habit]):
    kind = Flag.Kind.PADDING

    def __init__(self) -> None:
        super().__init__()
        self._styles = Average(5000)

    def observe(self, match: Observed) -> None:
        for part, side in match.seats:
            if part.form is None:
                continue
            habit = self.states.get(part.player) or self.states.setdefault(part.player, Habit())
            if habit.form.count >= ESTABLISHED_GAMES:
                self._count(habit, match, part, side, part.form)
            habit.form.add(side.form_beyond(part, part.form, part.rating))

    def _count(self, habit: Habit, match: Observed, part: Part, side: Side, form: float) -> None:
        if habit.run is None:
            habit.form_before = habit.form.mean
        rating = habit.run.rating if habit.run else part.rating
        beyond_habit = side.form_beyond(part, form, rating) - habit.form_before
        evidence = in_some_matches(surprise_of_form(side, form, beyond_habit, FORM_WHEN_PADDING), SHARE_PADDED)
        if part.style is not None:
            self._styles.add(part.style)
            if self._styles.count >= 1000 and part.style > self._styles.mean + FAR_ABOVE * self._styles.deviation:
                # One odd evening can inflate a style, so the stats must go on bearing it out.
                evidence = max(
                    evidence, WORTH_OF_SUCH_A_STYLE if form > FORM_OF_SUCH_A_STYLE else -WORTH_OF_SUCH_A_STYLE
                )
        if habit.run is None and evidence <= 0:
            return
        habit.run = run = habit.run or Run(part.rating)
        step = step_of(match, part, side.outcome, side.chance_if_rated(part, part.rating))
        run.add(step, evidence - run.slowness(match.at, per_week=0.5))
        if run.is_over:
            self.cases += self.judge(part.player, habit)
            habit.run = None

    def judge(self, player: int, state: Habit) -> Iterator[Case]:
        run = state.run
        if run is None or run.best < ENOUGH or len(run.steps) < FEWEST_MATCHES:
            return
        if fmean(step.outcome - step.chance for step in run.steps) <= MOST_WON_BEYOND:
            yield Case(self.kind, [player], [], run.steps, run.best)
