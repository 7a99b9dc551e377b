"""A run is a series of one player's matches, with the evidence that it is not honest play.

Evidence is the logarithm of a likelihood ratio: how much better abuse explains the matches than honest play does. It is
added up match by match, and a run ends when it falls back to zero. Statisticians call this CUSUM. Ratings soon absorb
abuse, so a run is measured against the rating from before it.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from math import copysign, exp, log, sqrt
from typing import ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct

from integrations.times import DAY_SECONDS, SECOND
from ratings.analysis.fair_play.observed import Observed, Part, Side

DAY = DAY_SECONDS * SECOND
WEEK = 7 * DAY
# A strong run also ends when it has lost this much of its evidence. Otherwise it would take in later, honest play.
ENDS_AFTER_LOSING = 6.0
MOST_MATCHES = 200
LONGEST_PAUSE_IN_WEEKS = 10
# A player's form differs this much from match to match.
NOISE_OF_FORM = 0.9
# Honest form drifts this far from its habit, as people learn and change how they play.
DRIFT_OF_FORM = 0.3
ESTABLISHED_GAMES = 15


class Step(Struct, gc=False):
    entry: int
    at: int
    outcome: float
    chance: float
    change: float
    rating: float
    form: float | None = None


class Case(NamedTuple):
    """A run with enough evidence. Its steps are those of its first player."""

    kind: str
    players: list[int]
    # The opponents or the team-mate whom the case also concerns.
    others: list[int]
    steps: list[Step]
    evidence: float
    figures: dict[str, float] = {}


@dataclass(slots=True)
class Run:
    rating: float
    evidence: float = 0.0
    best: float = 0.0
    all_steps: list[Step] = field(default_factory=list)
    _best_length: int = 0

    def add(self, step: Step, evidence: float) -> None:
        self.all_steps.append(step)
        self.evidence += evidence
        if self.evidence > self.best:
            self.best = self.evidence
            self._best_length = len(self.all_steps)

    @property
    def steps(self) -> list[Step]:
        """The matches up to where the evidence was strongest."""
        return self.all_steps[: self._best_length]

    @property
    def is_over(self) -> bool:
        return self.evidence <= max(0.0, self.best - ENDS_AFTER_LOSING) or len(self.all_steps) >= MOST_MATCHES

    def slowness(self, at: int, *, per_week: float) -> float:
        """The evidence that a pause takes away. Skill drifts, so a slow run says less."""
        pause = at - self.all_steps[-1].at if self.all_steps else 0
        return per_week * min(pause / WEEK, LONGEST_PAUSE_IN_WEEKS)


def strongest_stretch(evidence: Sequence[float]) -> tuple[float, range]:
    """Return the largest sum of neighbouring values, and where they are."""
    best = (0.0, range(0))
    total, start = 0.0, 0
    for index, value in enumerate(evidence):
        if total <= 0:
            total, start = 0.0, index
        total += value
        if total > best[0]:
            best = (total, range(start, index + 1))
    return best


@dataclass(slots=True)
class Average:
    """The mean and the standard deviation of about the latest `length` values."""

    length: int
    count: int = 0
    mean: float = 0.0
    variance: float = 0.0

    def add(self, value: float) -> None:
        self.count = min(self.count + 1, self.length)
        difference = value - self.mean
        self.mean += difference / self.count
        self.variance += (difference * (value - self.mean) - self.variance) / self.count

    @property
    def deviation(self) -> float:
        return sqrt(self.variance)


def step_of(match: Observed, part: Part, outcome: float, chance: float) -> Step:
    return Step(match.entry, match.at, outcome, chance, part.change, part.rating + part.change, part.form)


def surprise(outcome: float, if_honest: float, if_not: float) -> float:
    """The evidence in one outcome, given its two forecasts. An outcome of 0.5 is half a win."""
    return outcome * log(if_not / if_honest) + (1 - outcome) * log((1 - if_not) / (1 - if_honest))


def surprise_of_form(side: Side, form: float, beyond_habit: float, if_abuse: float) -> float:
    """The evidence in one match's form. It counts only as far as it is unlike both the habit and the team-mates'.

    The habit alone would mislead, as it is wrong for a learner, and for anybody whose rating had to catch up.
    """
    nearer = min if if_abuse > 0 else max
    seen = nearer(beyond_habit, side.form_beyond_mates(form))
    if_honest = copysign(DRIFT_OF_FORM, if_abuse)
    # The team-mates' mean has noise too.
    variance = NOISE_OF_FORM**2 * (1 + 1 / (len(side.parts) - 1))
    return ((seen - if_honest) ** 2 - (seen - if_abuse) ** 2) / (2 * variance)


def in_some_matches(evidence: float, share: float) -> float:
    """The evidence in one match, for abuse that takes only this share of a player's matches."""
    return log(1 - share + share * exp(evidence))


StateT = TypeVar("StateT")


class Detector(Generic[StateT]):
    """Sees the matches in order, and keeps some state for each active player. Reads no database."""

    kind: ClassVar[str]
    # A rematch repeats whatever was wrong with the last forecast, so it is no fresh evidence of a player's level.
    sees_rematches: ClassVar[bool] = False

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
