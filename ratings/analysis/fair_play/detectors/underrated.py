"""An underrated newcomer is far better than a newcomer should be. That may be a second account, or a good player."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import log, sqrt
from statistics import fmean

from ratings.analysis.fair_play.observed import Observed, Part, Side
from ratings.analysis.fair_play.runs import ESTABLISHED_GAMES, Average, Case, Detector, Run, step_of, surprise
from ratings.engines.base import logistic
from ratings.models import Flag

FIRST_GAMES = 25
FEWEST_MATCHES = 8
# Until the usual player has this many games, everybody is new and nobody's rating is a measure.
SETTLED_GAMES = 12

# By results: the newcomer's side is taken to be this much stronger than its forecast, in log-odds.
HIDDEN_STRENGTH = 2.2
ENOUGH = 5.5
ENOUGH_AGAINST_THE_STATS = 10.0
LEAST_WON = 0.85
# A suggested rating is at most this far above the start, in log-odds.
MOST_SUGGESTED = 5.0

# By stats: the newcomer rises further than newcomers usually do, by this many deviations of the established ratings.
FAR_ABOVE = 2.1
# A lucky streak is common, so one whose rating was slow to rise needs stats that are this far above.
FAR_ABOVE_IN_A_STREAK = 2.7
# Until real ones outweigh them, this many imagined newcomers stay this many deviations below the established players.
IMAGINED_NEWCOMERS = 10
IMAGINED_SHORTFALL = 0.7


@dataclass(slots=True)
class Newcomer:
    run: Run
    # What one rating point is worth to a player on their own, in log-odds.
    per_point: float
    team_size: int
    # The rating that their stats stood for in each match, beside their team-mates' ratings.
    levels: list[float] = field(default_factory=list)


class Underrated(Detector[Newcomer]):
    kind = Flag.Kind.UNDERRATED

    def __init__(self) -> None:
        super().__init__()
        self._games = Average(50)
        self._ratings = Average(2000)
        self._squares_below_the_mean = Average(1000)
        self._rises: deque[float] = deque(maxlen=500)

    def observe(self, match: Observed) -> None:
        for part, side in match.seats:
            if not part.games and self._games.mean >= SETTLED_GAMES and side.per_point > 0:
                self.states[part.player] = Newcomer(Run(part.rating), side.per_point * len(side.parts), len(side.parts))
            if part.games >= ESTABLISHED_GAMES:
                self._ratings.add(part.rating)
                if part.rating < self._ratings.mean:
                    self._squares_below_the_mean.add((self._ratings.mean - part.rating) ** 2)
            if newcomer := self.states.get(part.player):
                self._count(newcomer, match, part, side)
                if part.games >= FIRST_GAMES - 1:
                    self.forget([part.player])
        self._games.add(match.seats[-1][0].games)

    def _count(self, newcomer: Newcomer, match: Observed, part: Part, side: Side) -> None:
        chance = side.chance_if_rated(part, newcomer.run.rating)
        if_underrated = logistic(_log_odds(chance) + HIDDEN_STRENGTH)
        newcomer.run.add(step_of(match, part, side.outcome, chance), surprise(side.outcome, chance, if_underrated))
        if part.form is not None:
            newcomer.levels.append(side.level_shown(part, part.form))

    def judge(self, player: int, state: Newcomer) -> Iterator[Case]:
        run = state.run
        has_stats = len(state.levels) >= FEWEST_MATCHES
        # Without stats to show it, a side's streak may be the doing of any of its players.
        enough = ENOUGH_AGAINST_THE_STATS if has_stats else ENOUGH + log(state.team_size)
        if has_stats and self._stands_out(run, level := fmean(state.levels)):
            yield Case(self.kind, [player], [], run.all_steps, ENOUGH, {"played_like": level})
        elif _is_a_streak(run, enough):
            # One win and one loss are added, or a perfect record would have no limit.
            won = (sum(step.outcome for step in run.steps) + 1) / (len(run.steps) + 2)
            lead = (_log_odds(won) - _log_odds(fmean(step.chance for step in run.steps))) * state.team_size
            figures = {"played_like": run.rating + min(lead, MOST_SUGGESTED) / state.per_point}
            yield Case(self.kind, [player], [], run.steps, run.best, figures)

    def _stands_out(self, run: Run, level: float) -> bool:
        """Compare a newcomer with the earlier ones, and then count them among those."""
        # A gifted novice takes time to reach a high rating, and a second account does not.
        reached = min(level, fmean(step.rating for step in run.all_steps))
        usual = run.rating + self._usual_rise(run.rating)
        self._rises.append(reached - run.rating)
        if reached > usual + FAR_ABOVE * self._spread:
            return True
        return _is_a_streak(run, ENOUGH) and level > usual + FAR_ABOVE_IN_A_STREAK * self._spread

    @property
    def _spread(self) -> float:
        """The deviation of the established ratings. It is taken below the mean, where no second account widens it."""
        return sqrt(self._squares_below_the_mean.mean)

    def _usual_rise(self, start: float) -> float:
        """Games differ in how much a newcomer has to learn, so the playlist's own newcomers are the measure."""
        imagined = max(0.0, self._ratings.mean - start) - IMAGINED_SHORTFALL * self._spread
        return fmean([*[imagined] * IMAGINED_NEWCOMERS, *self._rises])


def _is_a_streak(run: Run, enough: float) -> bool:
    if run.best < enough or len(run.steps) < FEWEST_MATCHES:
        return False
    return fmean(step.outcome for step in run.steps) >= LEAST_WON


def _log_odds(chance: float) -> float:
    return log(chance / (1 - chance))
