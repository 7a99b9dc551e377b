"""A run is a series of one player's matches, with the evidence that it is not honest play.

Evidence is the logarithm of a likelihood ratio: how much better abuse explains the matches than honest play does. It is
added up match by match, and a run ends when it falls back to zero. Statisticians call this CUSUM. Ratings soon absorb
abuse, so a run is measured against the rating from before it.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from math import log
from typing import ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct

from integrations.times import DAY_SECONDS, SECOND
from ratings.analysis.fair_play.observed import Observed, Part

DAY = DAY_SECONDS * SECOND
# A strong run also ends when it has lost this much of its evidence. Otherwise it would take in later, honest play.
ENDS_AFTER_LOSING = 6.0
MOST_MATCHES = 200


class Step(Struct, gc=False):
    entry: int
    at: int
    outcome: float
    chance: float
    change: float
    rating: float


class Case(NamedTuple):
    """A run with enough evidence. Its steps are those of its first player."""

    kind: str
    players: list[int]
    # The opponents or the team-mate whom the case also concerns.
    others: list[int]
    steps: list[Step]
    evidence: float
    # Chance alone gives such a run less often than once in e to this power.
    rarity: float
    figures: dict[str, float] = {}


@dataclass(slots=True)
class Run:
    rating: float
    evidence: float = 0.0
    rarity: float = 0.0
    best: float = 0.0
    best_rarity: float = 0.0
    all_steps: list[Step] = field(default_factory=list)
    _best_length: int = 0
    _skipped: int = 0
    # The share of the player's matches that belonged to the run, up to where it was strongest.
    share: float = 1.0

    def add(self, step: Step, surprise: float, pace: float = 0.0) -> None:
        """`pace` is evidence from how fast the matches came. It is no likelihood, so it does not add to the rarity."""
        self.all_steps.append(step)
        self.rarity += surprise
        self.evidence += surprise + pace
        if self.evidence > self.best:
            self.best = self.evidence
            self.best_rarity = self.rarity
            self._best_length = len(self.all_steps)
            self.share = self._best_length / (self._best_length + self._skipped)

    def weaken(self, amount: float) -> None:
        """Count a match that speaks against the run, and is no part of it."""
        self.evidence -= amount
        self.rarity -= amount
        self._skipped += 1

    @property
    def last(self) -> Step:
        return self.all_steps[-1]

    @property
    def steps(self) -> list[Step]:
        """The matches up to where the evidence was strongest."""
        return self.all_steps[: self._best_length]

    @property
    def is_over(self) -> bool:
        return self.evidence <= max(0.0, self.best - ENDS_AFTER_LOSING) or len(self.all_steps) >= MOST_MATCHES


def step_of(match: Observed, part: Part, outcome: float, chance: float) -> Step:
    return Step(match.entry, match.at, outcome, chance, part.change, part.rating + part.change)


def surprise(outcome: float, if_honest: float, if_not: float) -> float:
    """The evidence in one outcome, given its two forecasts. An outcome of 0.5 is half a win."""
    return outcome * log(if_not / if_honest) + (1 - outcome) * log((1 - if_not) / (1 - if_honest))


def slowness(gap: int, *, per_week: float, at_most: float) -> float:
    """The evidence that a pause takes away. Skill drifts and rivalries last, so a slow run says less."""
    return min(at_most, per_week * gap / (7 * DAY))


StateT = TypeVar("StateT")


class Detector(Generic[StateT]):
    """Sees the matches in order, and keeps some state for each active player. Reads no database."""

    kind: ClassVar[str]

    def __init__(self) -> None:
        self.states: dict[int, StateT] = {}
        self.cases: list[Case] = []

    def observe(self, match: Observed) -> None:
        raise NotImplementedError

    def judge(self, player: int, state: StateT) -> Iterator[Case]:
        raise NotImplementedError

    def forget(self, players: Collection[int]) -> None:
        for player in players:
            if (state := self.states.pop(player, None)) is not None:
                self.cases += self.judge(player, state)
