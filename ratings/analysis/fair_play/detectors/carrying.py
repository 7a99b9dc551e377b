"""Carrying: a player wins only beside one much stronger team-mate.

It takes a poor record without that team-mate, so a party that always plays together is never flagged.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import sqrt
from operator import attrgetter
from statistics import fmean

from msgspec import Struct

from ratings.analysis.fair_play.crowd import Crowd
from ratings.analysis.fair_play.observed import Observed, Part, Side
from ratings.analysis.fair_play.runs import Case, Detector, Run, slowness, step_of, surprise
from ratings.models import Flag

# The team-mate's lead, in standard deviations of the ratings of those who play.
MUCH_STRONGER = 0.7
SPREAD_RESTS_ON = 500
WINS_WHEN_CARRIED = 0.95
ENOUGH = 8.0
FEWEST_MATCHES = 9
LEAST_WON = 0.85
REMEMBERED_GAMES = 25
FEWEST_APART = 4
MOST_WON_APART = 0.48
# A win without the team-mate takes this much evidence away, and a loss takes less.
WIN_APART, LOSS_APART = 2.0, 0.3
# In a crowd so small that the two are this likely to be team-mates anyway, nothing is flagged.
MOST_CHANCE = 0.4


class Game(Struct, gc=False):
    """Shared by team-mates, because a review remembers many for every active player."""

    side: tuple[int, ...]
    outcome: float


@dataclass(slots=True)
class Career:
    # The latest matches that were not part of a run.
    recent: list[Game] = field(default_factory=list)
    run: Run | None = None
    mate: int = 0
    # Their share of wins apart, from before the run.
    usual: float = 0.5

    def apart(self) -> list[float]:
        return [game.outcome for game in self.recent if self.mate not in game.side]

    def remember(self, *games: Game) -> None:
        self.recent += games
        del self.recent[:-REMEMBERED_GAMES]


class Carrying(Detector[Career]):
    kind = Flag.Kind.CARRYING

    def __init__(self) -> None:
        super().__init__()
        self._crowd = Crowd()
        self._seen = 0
        self._mean = 0.0
        self._variance = 0.0

    def observe(self, match: Observed) -> None:
        self._crowd.add(match)
        for side in match.sides:
            if self._crowd.chance_of_anybody(len(side.parts) - 1) > MOST_CHANCE:
                continue
            self._measure_spread(side.parts[0].rating)
            strongest = max(side.parts, key=attrgetter("rating"))
            listed = tuple(part.player for part in side.parts)
            game = Game(listed, side.outcome)
            much_weaker = strongest.rating - MUCH_STRONGER * sqrt(self._variance)
            for part in side.parts:
                career = self.states.get(part.player) or self.states.setdefault(part.player, Career())
                is_free = career.run is None or (career.mate not in listed and career.run.evidence <= WIN_APART)
                may_start = is_free and side.outcome > 0.5 and part.rating < much_weaker
                if may_start and self._crowd.chance_of(strongest.player, len(listed) - 1, match) <= MOST_CHANCE:
                    self._start(career, part, strongest.player)
                self._count(career, match, part, side, game)

    def _measure_spread(self, rating: float) -> None:
        self._seen = min(self._seen + 1, SPREAD_RESTS_ON)
        self._mean += (rating - self._mean) / self._seen
        self._variance += ((rating - self._mean) ** 2 - self._variance) / self._seen

    def _start(self, career: Career, part: Part, mate: int) -> None:
        self._end(part.player, career)
        career.mate = mate
        career.run = Run(part.rating)
        # A few wins and losses are added, in case the record rests on few matches.
        apart = career.apart()
        career.usual = (sum(apart) + 4) / (len(apart) + 8)

    def _count(self, career: Career, match: Observed, part: Part, side: Side, game: Game) -> None:
        run = career.run
        if run and career.mate in game.side:
            chance = side.chance_if_rated(part, run.rating)
            pace = -slowness(match.at - run.last.at, per_week=0.5, at_most=1.5) if run.evidence else 0.0
            evidence = surprise(side.outcome, min(chance, career.usual), WINS_WHEN_CARRIED)
            run.add(step_of(match, part, side.outcome, chance), evidence, pace)
        else:
            career.remember(game)
            if run:
                run.weaken(WIN_APART if side.outcome > 0.5 else LOSS_APART)
        if run and run.is_over:
            self._end(part.player, career)

    def _end(self, player: int, career: Career) -> None:
        self.cases += self.judge(player, career)
        if career.run and career.run.best < ENOUGH:
            # They were ordinary matches after all, and count as played apart from any later team-mate.
            career.remember(*(Game((career.mate,), step.outcome) for step in career.run.all_steps))
        career.run = None

    def judge(self, player: int, state: Career) -> Iterator[Case]:
        run = state.run
        if run is None or run.best < ENOUGH or len(run.steps) < FEWEST_MATCHES:
            return
        apart = state.apart()
        won = fmean(step.outcome for step in run.steps)
        if won >= LEAST_WON and len(apart) >= FEWEST_APART and fmean(apart) <= MOST_WON_APART:
            figures = {"won_apart": fmean(apart), "apart": len(apart)}
            yield Case(self.kind, [player], [state.mate], run.steps, run.best, run.best_rarity, figures)
