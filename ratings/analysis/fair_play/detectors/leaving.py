"""Leaving: a player leaves far more often than the playlist's others."""

from collections.abc import Iterator

from ratings.analysis.fair_play.observed import Observed
from ratings.analysis.fair_play.runs import Case, Detector, Run, step_of, surprise
from ratings.models import Flag

ENOUGH = 11.0
FEWEST_LEFT = 5
# Anybody's connection may drop, so nobody is expected to leave less often than this.
LEAST_RATE = 0.03
RATE_RESTS_ON = 3000
LEAVES_MORE = 0.4


class Leaving(Detector[Run]):
    kind = Flag.Kind.LEAVING
    sees_rematches = True

    def __init__(self) -> None:
        super().__init__()
        # The seats of recent matches, and those that were left.
        self._seats = self._left = 0.0

    def observe(self, match: Observed) -> None:
        leavers = sum([part.left for part, _ in match.seats])
        if leavers > len(match.seats) / 2:
            # When most of them leave, it is probably the server that failed.
            return
        usual = min(max(LEAST_RATE, self._left / max(1.0, self._seats)), 0.9)
        fade = 1 - len(match.seats) / RATE_RESTS_ON
        self._seats = self._seats * fade + len(match.seats)
        self._left = self._left * fade + leavers
        if not (leavers or self.states):
            return
        for part, _ in match.seats:
            if part.left and part.player not in self.states:
                self.states[part.player] = Run(part.rating)
            if run := self.states.get(part.player):
                evidence = surprise(part.left, usual, usual + (1 - usual) * LEAVES_MORE)
                run.add(step_of(match, part, part.left, usual), evidence)
                if run.is_over:
                    self.forget([part.player])

    def judge(self, player: int, state: Run) -> Iterator[Case]:
        left = [step for step in state.steps if step.outcome]
        if state.best >= ENOUGH and len(left) >= FEWEST_LEFT:
            yield Case(self.kind, [player], [], left, state.best, {"played": len(state.steps)})
