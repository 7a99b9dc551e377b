"""Carrying: a player wins only beside one much stronger team-mate.

It takes a poor record without that team-mate, so a party that always plays together is never flagged.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from statistics import fmean

from ratings.analysis.fair_play.observed import Observed, Part, Side
from ratings.analysis.fair_play.runs import Average, Case, Detector, Run, step_of, surprise
from ratings.models import Flag

ENOUGH = 7.0
FEWEST_MATCHES = 9
# The team-mate's lead, in standard deviations of the ratings of those who play.
MUCH_STRONGER = 0.6
WINS_WHEN_CARRIED = 0.95
LEAST_WON = 0.85
REMEMBERED_GAMES = 25
FEWEST_APART = 4
MOST_WON_APART = 0.7
# Two who are team-mates by lot are opponents just as often. Each such match takes this much evidence away.
AS_OPPONENTS = 2.0
# A win without the team-mate takes this much evidence away, and a loss takes less.
WIN_APART, LOSS_APART = 0.3, 0.1
# With fewer players than this for each place beside a player, any two are often team-mates.
SMALL_CLUB = 8


@dataclass(slots=True)
class Career:
    # The team-mates and the outcome of their latest matches.
    recent: deque[tuple[list[int], float]] = field(default_factory=lambda: deque(maxlen=REMEMBERED_GAMES))
    run: Run | None = None
    mate: int = 0

    def apart(self) -> list[float]:
        return [outcome for mates, outcome in self.recent if self.mate not in mates]


class Carrying(Detector[Career]):
    kind = Flag.Kind.CARRYING

    def __init__(self) -> None:
        super().__init__()
        self._ratings = Average(500)

    def observe(self, match: Observed) -> None:
        for side in match.sides:
            self._ratings.add(side.parts[0].rating)
            strongest = max(side.parts, key=attrgetter("rating"))
            mates = [part.player for part in side.parts]
            much_weaker = strongest.rating - MUCH_STRONGER * self._ratings.deviation
            may_start = side.outcome > 0.5 and len(self.states) > SMALL_CLUB * (len(mates) - 1)
            for part in side.parts:
                career = self.states.get(part.player) or self.states.setdefault(part.player, Career())
                is_free = career.run is None or (career.mate not in mates and career.run.evidence < 1)
                if may_start and is_free and part.rating < much_weaker:
                    self._end(part.player, career)
                    career.run = Run(part.rating)
                    career.mate = strongest.player
                self._count(career, match, part, side, mates)

    def _count(self, career: Career, match: Observed, part: Part, side: Side, mates: list[int]) -> None:
        run = career.run
        if run and career.mate in mates:
            # The forecast allows for the team-mate. What counts is how far the wins are above the player's own record.
            apart = career.apart()
            usual = (sum(apart) + 4) / (len(apart) + 8)
            chance = side.chance_if_rated(part, run.rating)
            evidence = surprise(side.outcome, min(chance, usual), WINS_WHEN_CARRIED)
            run.add(step_of(match, part, side.outcome, chance), evidence - run.slowness(match.at, per_week=0.4))
        elif run and any(other.player == career.mate for other, _ in match.seats):
            run.evidence -= AS_OPPONENTS
        elif run:
            run.evidence -= WIN_APART if side.outcome > 0.5 else LOSS_APART
        # A long run would otherwise push the matches apart out of memory.
        if not run or career.mate not in mates or len(run.all_steps) < FEWEST_APART:
            career.recent.append((mates, side.outcome))
        if run and run.is_over:
            self._end(part.player, career)

    def _end(self, player: int, career: Career) -> None:
        self.cases += self.judge(player, career)
        career.run = None

    def judge(self, player: int, state: Career) -> Iterator[Case]:
        run = state.run
        if run is None or run.best < ENOUGH or len(run.steps) < FEWEST_MATCHES:
            return
        apart = state.apart()
        won = fmean(step.outcome for step in run.steps)
        if won >= LEAST_WON and len(apart) >= FEWEST_APART and fmean(apart) <= MOST_WON_APART:
            figures = {"won_apart": fmean(apart), "apart": len(apart)}
            yield Case(self.kind, [player], [state.mate], run.steps, run.best, figures)
