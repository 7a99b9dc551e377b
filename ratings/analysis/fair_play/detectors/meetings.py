"""Collect each player's meetings with one opponent, for farming and trading to judge.

Meeting often is no evidence. Friends ask for rematches, and a matchmaker keeps bringing the same people together.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from ratings.analysis.fair_play.detectors import farming, trading
from ratings.analysis.fair_play.detectors.series import Series
from ratings.analysis.fair_play.observed import Observed
from ratings.analysis.fair_play.runs import MOST_MATCHES, WEEK, Case, Detector

FEWEST_MEETINGS = 10
# A series ends when the player has played this many matches in a row against others, or after this pause.
MATCHES_APART = 4
LONGEST_PAUSE = 3 * WEEK
# Two players decide little in a larger match, and following every pair would take too long.
MOST_SEATS = 16


@dataclass(slots=True)
class Diary:
    meetings: dict[int, list[Observed]] = field(default_factory=dict)
    latest: deque[tuple[Observed, list[int]]] = field(default_factory=deque)


class Meetings(Detector[Diary]):
    sees_rematches = True

    def __init__(self) -> None:
        super().__init__()
        self._active_players = 0

    def observe(self, match: Observed) -> None:
        self._active_players = len(self.states)
        sides = _followed(match)
        for side in sides:
            opponents = [player for other in sides if other is not side for player in other]
            for player in side:
                diary = self.states.get(player) or self.states.setdefault(player, Diary())
                self._note(player, diary, match, opponents)

    def _note(self, player: int, diary: Diary, match: Observed, opponents: list[int]) -> None:
        for opponent in opponents:
            meetings = diary.meetings.get(opponent)
            if meetings is None:
                diary.meetings[opponent] = [match]
            elif match.at - meetings[-1].at > LONGEST_PAUSE or len(meetings) >= MOST_MATCHES:
                self.cases += self._cases(player, opponent, meetings)
                diary.meetings[opponent] = [match]
            else:
                meetings.append(match)
        diary.latest.append((match, opponents))
        if len(diary.latest) > MATCHES_APART:
            oldest, opponents = diary.latest.popleft()
            for opponent in opponents:
                if diary.meetings[opponent][-1] is oldest:
                    self.cases += self._cases(player, opponent, diary.meetings.pop(opponent), played_on=True)

    def judge(self, player: int, state: Diary) -> Iterator[Case]:
        for opponent, meetings in state.meetings.items():
            yield from self._cases(player, opponent, meetings)

    def _cases(self, player: int, opponent: int, meetings: list[Observed], *, played_on: bool = False) -> list[Case]:
        if len(meetings) < FEWEST_MEETINGS:
            return []
        # Two who arrange their duels may also meet by chance in a free-for-all, which would hide the pattern.
        head_to_head = [match for match in meetings if len(match.sides) == 2]
        series = Series(opponent, player, head_to_head if len(head_to_head) >= FEWEST_MEETINGS else meetings)
        return [*farming.judge(series, self._active_players, loser_played_on=played_on), *trading.judge(series)]


def _followed(match: Observed) -> list[list[int]]:
    """Return the players of each side. In a large match, one player stands for the first side, and one for the last."""
    if len(match.seats) <= MOST_SEATS:
        return [[part.player for part in side.parts] for side in match.sides]
    first, *_, last = sorted(match.sides, key=lambda side: side.place)
    return [[min(part.player for part in side.parts)] for side in (first, last)]
