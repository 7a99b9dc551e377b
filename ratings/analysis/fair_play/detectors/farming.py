"""Farming: one account keeps beating another that plays hardly anybody else."""

from collections.abc import Iterator
from statistics import fmean

from ratings.analysis.fair_play.runs import Case, Run
from ratings.models import Flag

ENOUGH = 11.0
FEWEST_MATCHES = 7
LEAST_WON = 0.8


def judge(winner: int, loser: int, run: Run) -> Iterator[Case]:
    """Judge a run in which `loser` met hardly anybody else."""
    steps = run.steps
    if run.best >= ENOUGH and len(steps) >= FEWEST_MATCHES and fmean(step.outcome for step in steps) >= LEAST_WON:
        yield Case(Flag.Kind.FARMING, [winner], [loser], steps, run.best, run.best_rarity)
