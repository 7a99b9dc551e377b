from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from playlists.models import BEGINNING_OF_TIME
from ratings.analysis.fair_play.detectors.carrying import Carrying
from ratings.analysis.fair_play.detectors.leaving import Leaving
from ratings.analysis.fair_play.detectors.meetings import Meetings
from ratings.analysis.fair_play.detectors.padding import Padding
from ratings.analysis.fair_play.detectors.throwing import Throwing
from ratings.analysis.fair_play.detectors.underrated import Underrated
from ratings.analysis.fair_play.observed import Observed
from ratings.analysis.fair_play.runs import DAY, Case, Detector
from ratings.models import Flag

Kind = Flag.Kind
# A player is forgotten once both this many seats and this long have gone by without them.
IDLE_SEATS = 20_000
IDLE_TIME = 14 * DAY
# Where two kinds describe the same matches, the one that is listed first explains the other.
BY_PRECEDENCE = [Kind.FARMING, Kind.TRADING, Kind.LEAVING, Kind.CARRYING, Kind.THROWING, Kind.PADDING, Kind.UNDERRATED]


class LastSeen(NamedTuple):
    at: int
    line_up: int


def find_cases(matches: Iterable[Observed]) -> list[Case]:
    detectors: list[Detector[Any]] = [Meetings(), Carrying(), Leaving(), Padding(), Underrated()]
    detectors += [Throwing(reads_stats=False), Throwing(reads_stats=True)]
    last_seen: dict[int, LastSeen] = {}
    a_while_ago = BEGINNING_OF_TIME
    seats = 0
    for match in matches:
        now = LastSeen(match.at, match.line_up)
        players = [part.player for part, _ in match.seats]
        is_rematch = players[0] in last_seen and last_seen[players[0]].line_up == now.line_up
        for detector in detectors:
            if detector.sees_rematches or not is_rematch:
                detector.observe(match)
        last_seen.update(dict.fromkeys(players, now))
        seats += len(players)
        if seats >= IDLE_SEATS:
            idle_since = min(a_while_ago, match.at - IDLE_TIME)
            _forget([player for player, last in last_seen.items() if last.at < idle_since], detectors, last_seen)
            a_while_ago = match.at
            seats = 0
    _forget(list(last_seen), detectors, last_seen)
    return _without_repeats([case for detector in detectors for case in detector.cases])


def _forget(players: list[int], detectors: list[Detector[Any]], last_seen: dict[int, LastSeen]) -> None:
    for detector in detectors:
        detector.forget(players)
    for player in players:
        del last_seen[player]


def _without_repeats(cases: list[Case]) -> list[Case]:
    """Keep one case for a group, whose players share their matches. Drop a case that another explains."""
    kept: list[Case] = []
    by_entry = defaultdict[int, list[int]](list)
    for case in sorted(cases, key=_leading_first):
        sharing = Counter(index for step in case.steps for index in by_entry[step.entry])
        overlapping = [kept[index] for index, shared in sharing.items() if 2 * shared > len(case.steps)]
        if not any(case.players[0] in (*other.players, *other.others) for other in overlapping):
            for step in case.steps:
                by_entry[step.entry].append(len(kept))
            kept.append(case)
    return sorted(kept, key=lambda case: case.steps[0].at)


def _leading_first(case: Case) -> tuple[int, int, int, float]:
    """Sort so that a group's case is the one with the most players, the longest run and the largest gain."""
    gain = sum(step.change for step in case.steps)
    return BY_PRECEDENCE.index(Kind(case.kind)), -len(case.players) - len(case.others), -len(case.steps), -gain
