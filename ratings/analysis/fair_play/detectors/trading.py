"""Trading: two players or groups keep meeting, and their wins alternate."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from ratings.analysis.fair_play.runs import Case, Run
from ratings.models import Flag

ENOUGH = 11.0
FEWEST_MATCHES = 8
# Friends play a series too, and its wins fall at random. Unless they alternate, a run needs this much evidence.
ENOUGH_WITHOUT_ALTERNATING = 17.0
ALTERNATING_SHARE = 0.7
LEAST_WON = 0.3
MOST_DRAWN = 0.15


def alternations(outcomes: list[float]) -> int:
    return sum(abs(after - before) == 1 for before, after in pairwise(outcomes))


def judge(opponent: int, player: int, run: Run) -> Iterator[Case]:
    """Judge a run in which `player` met hardly anybody else."""
    outcomes = [step.outcome for step in run.steps]
    if len(outcomes) < FEWEST_MATCHES or outcomes.count(0.5) > MOST_DRAWN * len(outcomes):
        return
    enough = ENOUGH if alternations(outcomes) >= ALTERNATING_SHARE * (len(outcomes) - 1) else ENOUGH_WITHOUT_ALTERNATING
    if run.best >= enough and LEAST_WON <= fmean(outcomes) <= 1 - LEAST_WON:
        yield Case(Flag.Kind.TRADING, [opponent], [player], run.steps, run.best, run.best_rarity)
