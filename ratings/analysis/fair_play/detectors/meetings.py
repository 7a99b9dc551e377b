"""Find the runs in which a player meets hardly anybody but one opponent.

Meeting often means nothing in a club of eight, or on a server where the same people play all evening. So it is set
against how many others were playing then, and against how often everybody else meets the same opponent again.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import log

from ratings.analysis.fair_play.crowd import RECENT_MATCHES, Crowd
from ratings.analysis.fair_play.detectors import farming, trading
from ratings.analysis.fair_play.observed import Observed, Part, Side
from ratings.analysis.fair_play.runs import Case, Detector, Run, Step, slowness, step_of
from ratings.engines.base import points

# Two accounts that collude play about the first share of their matches against each other, and at least the second.
MEETS_WHEN_COLLUDING = 0.8
LEAST_SHARE = 0.6
# Anybody may ask for a rematch, however large the playlist is. Above the second chance, a meeting says nothing.
LEAST_CHANCE, MOST_CHANCE = 0.1, 0.5
FADE = 0.8
NOBODY: frozenset[int] = frozenset()


@dataclass(slots=True, kw_only=True)
class Series(Run):
    """A run of meetings with one opponent, whom the player would meet with this chance anyway."""

    chance: float


@dataclass(slots=True)
class Opponents:
    """The opponents of a player's last match and of the one before it, and their runs by opponent."""

    last: tuple[Observed, Side] | None = None
    in_last: frozenset[int] = NOBODY
    before_last: frozenset[int] = NOBODY
    runs: dict[int, Series] = field(default_factory=dict)


class Meetings(Detector[Opponents]):
    def __init__(self) -> None:
        super().__init__()
        self._crowd = Crowd()
        # Recent seats, and how much of their opposition was the same as in the player's previous match.
        # A large field always comes together again, so they are counted apart for each rough size of opposition.
        self._seats = defaultdict[int, float](float)
        self._again = defaultdict[int, float](float)

    def observe(self, match: Observed) -> None:
        everybody = frozenset([part.player for part, _ in match.seats])
        self._crowd.add(match)
        if not self._crowd.matches % RECENT_MATCHES:
            for size in self._seats:
                self._seats[size] *= FADE
                self._again[size] *= FADE
        for side in match.sides:
            opponents = everybody.difference([part.player for part in side.parts])
            size = len(opponents).bit_length()
            chance = max(LEAST_CHANCE, self._crowd.chance_of_anybody(len(opponents)), self._habit(size))
            for part in side.parts:
                state = self.states.get(part.player) or self.states.setdefault(part.player, Opponents())
                self._again[size] += len(opponents & state.in_last) / len(opponents)
                if chance < MOST_CHANCE:
                    self._extend_runs(state, match, part, side, opponents, chance)
                state.last = (match, side)
                state.before_last = state.in_last
                state.in_last = opponents
            self._seats[size] += len(side.parts)

    def _habit(self, size: int) -> float:
        # Other sizes count a little, or a few colluders would set the habit for a size that only they play.
        own = self._seats[size]
        return self._again[size] / (1 + own + (sum(self._seats.values()) - own) / 10)

    def _extend_runs(
        self, state: Opponents, match: Observed, part: Part, side: Side, opponents: frozenset[int], chance: float
    ) -> None:
        for opponent in opponents & (state.in_last | state.before_last):
            if opponent not in state.runs:
                own_chance = self._crowd.chance_of(opponent, len(opponents), match)
                if own_chance >= MOST_CHANCE:
                    continue
                state.runs[opponent] = Series(part.rating, chance=max(chance, own_chance))
                if state.last and opponent in state.in_last:
                    # The first meeting is no surprise, but belongs to the run.
                    state.runs[opponent].add(_step(*state.last, opponent), 0.0)
        for opponent, run in list(state.runs.items()):
            usual = max(chance, run.chance)
            if opponent in opponents:
                pause = match.at - state.last[0].at if state.last else 0
                pace = -slowness(pause, per_week=0.25, at_most=1.5)
                run.add(_step(match, side, opponent), log(MEETS_WHEN_COLLUDING / usual), pace)
            else:
                run.weaken(log((1 - usual) / (1 - MEETS_WHEN_COLLUDING)))
            if run.is_over:
                self.cases += _judge(part.player, opponent, state.runs.pop(opponent))

    def judge(self, player: int, state: Opponents) -> Iterator[Case]:
        for opponent, run in state.runs.items():
            yield from _judge(player, opponent, run)


def _judge(player: int, opponent: int, run: Run) -> Iterator[Case]:
    if run.best >= min(farming.ENOUGH, trading.ENOUGH) and run.share >= LEAST_SHARE:
        yield from farming.judge(opponent, player, run)
        yield from trading.judge(opponent, player, run)


def _step(match: Observed, side: Side, opponent: int) -> Step:
    """A meeting from the opponent's side, since they are the one who may gain by it."""
    theirs, their_side = next((part, its_side) for part, its_side in match.seats if part.player == opponent)
    chance = their_side.chance_if_rated(theirs, theirs.rating)
    return step_of(match, theirs, points(their_side.place, side.place), chance)
