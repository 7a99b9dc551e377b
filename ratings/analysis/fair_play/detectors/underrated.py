"""An underrated newcomer is far better than a newcomer should be. That may be a second account, or a good player."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log
from statistics import fmean

from ratings.analysis.fair_play.observed import Observed
from ratings.analysis.fair_play.runs import Case, Detector, Run, step_of, surprise
from ratings.engines.base import logistic
from ratings.models import Flag

FIRST_GAMES = 25
# An underrated newcomer's side is taken to be this much stronger than its forecast, in log-odds.
HIDDEN_STRENGTH = 2.2
ENOUGH = 4.5
FEWEST_MATCHES = 8
# Until the usual player has this many games, everybody is new and nobody's rating is a measure.
SETTLED_GAMES = 12
# A suggested rating is at most this far above the start, in log-odds.
MOST_SUGGESTED = 5.0


@dataclass(slots=True)
class Newcomer:
    run: Run
    # What one rating point is worth to a player on their own, in log-odds.
    per_point: float
    team_size: int


class Underrated(Detector[Newcomer]):
    kind = Flag.Kind.UNDERRATED

    def __init__(self) -> None:
        super().__init__()
        self._usual_games = 0.0

    def observe(self, match: Observed) -> None:
        for part, side in match.seats:
            if not part.games and self._usual_games >= SETTLED_GAMES and side.per_point > 0:
                self.states[part.player] = Newcomer(Run(part.rating), side.per_point * len(side.parts), len(side.parts))
            if part.games <= FIRST_GAMES and (newcomer := self.states.get(part.player)):
                chance = side.chance_if_rated(part, newcomer.run.rating)
                if_underrated = logistic(_log_odds(chance) + HIDDEN_STRENGTH)
                step = step_of(match, part, side.outcome, chance)
                newcomer.run.add(step, surprise(side.outcome, chance, if_underrated))
                if part.games == FIRST_GAMES - 1:
                    self.forget([part.player])
        self._usual_games += (match.seats[-1][0].games - self._usual_games) / 50

    def judge(self, player: int, state: Newcomer) -> Iterator[Case]:
        run = state.run
        steps = run.steps
        if run.best >= ENOUGH and len(steps) >= FEWEST_MATCHES:
            # One win and one loss are added, or a perfect record would have no limit.
            won = (sum(step.outcome for step in steps) + 1) / (len(steps) + 2)
            lead = (_log_odds(won) - _log_odds(fmean(step.chance for step in steps))) * state.team_size
            figures = {"played_like": run.rating + min(lead, MOST_SUGGESTED) / state.per_point}
            yield Case(self.kind, [player], [], steps, run.best, run.best_rarity, figures)


def _log_odds(chance: float) -> float:
    return log(chance / (1 - chance))
