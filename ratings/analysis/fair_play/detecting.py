from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from ratings.analysis.fair_play.detectors.carrying import Carrying
from ratings.analysis.fair_play.detectors.leaving import Leaving
from ratings.analysis.fair_play.detectors.meetings import Meetings
from ratings.analysis.fair_play.detectors.throwing import Throwing
from ratings.analysis.fair_play.detectors.underrated import Underrated
from ratings.analysis.fair_play.observed import Observed
from ratings.analysis.fair_play.runs import DAY, Case, Detector
from ratings.models import Flag

Kind = Flag.Kind
# A player is forgotten once both this many matches and this long have gone by without them.
IDLE_MATCHES = 5000
IDLE_TIME = 14 * DAY
# Where two kinds describe the same matches, the one that is listed first explains the other.
BY_PRECEDENCE = [Kind.FARMING, Kind.TRADING, Kind.LEAVING, Kind.CARRYING, Kind.THROWING, Kind.UNDERRATED]


def find_cases(matches: Iterable[Observed]) -> list[Case]:
    detectors: list[Detector[Any]] = [Meetings(), Throwing(), Carrying(), Leaving(), Underrated()]
    last_seen: dict[int, int] = {}
    a_while_ago = None
    for number, match in enumerate(matches):
        for detector in detectors:
            detector.observe(match)
        for part, _ in match.seats:
            last_seen[part.player] = match.at
        if not number % IDLE_MATCHES:
            if a_while_ago is not None:
                idle = [player for player, at in last_seen.items() if at < min(a_while_ago, match.at - IDLE_TIME)]
                _forget(idle, detectors, last_seen)
            a_while_ago = match.at
    _forget(list(last_seen), detectors, last_seen)
    return _combined([case for detector in detectors for case in detector.cases])


def _forget(players: list[int], detectors: list[Detector[Any]], last_seen: dict[int, int]) -> None:
    for detector in detectors:
        detector.forget(players)
    for player in players:
        del last_seen[player]


def _combined(cases: list[Case]) -> list[Case]:
    """Join the cases of a group, which share their matches, and drop a case that another explains."""
    kept: list[Case] = []
    by_entry = defaultdict[int, list[int]](list)
    for case in sorted(cases, key=_leading_first):
        sharing = Counter(index for step in case.steps for index in by_entry[step.entry])
        overlapping = [kept[index] for index, shared in sharing.most_common() if 2 * shared > len(case.steps)]
        if twin := next((other for other in overlapping if other.kind == case.kind), None):
            _join(twin, case)
        elif not any(case.players[0] in (*other.players, *other.others) for other in overlapping):
            for step in case.steps:
                by_entry[step.entry].append(len(kept))
            kept.append(case)
    return sorted(kept, key=lambda case: case.steps[0].at)


def _leading_first(case: Case) -> tuple[int, int, float]:
    """Sort so that a group's case comes from its player with the longest run and the largest gain."""
    return BY_PRECEDENCE.index(Kind(case.kind)), -len(case.steps), -sum(step.change for step in case.steps)


def _join(group: Case, case: Case) -> None:
    players, others = case.players, case.others
    # Trading is found from both sides.
    outcomes = {step.entry: step.outcome for step in group.steps}
    decided = [step for step in case.steps if step.outcome != 0.5]
    is_other_side = any(outcomes.get(step.entry) == 1 - step.outcome for step in decided)
    if case.kind == Kind.TRADING and is_other_side:
        players, others = others, players
    # Two of the group may also have met by chance, in a match that was no part of it.
    theirs = {step.entry for step in case.steps}
    shared = [step for step in group.steps if step.entry in theirs]
    if len(shared) >= 0.8 * len(group.steps):
        group.steps[:] = shared
    for listed, more in ((group.players, players), (group.others, others)):
        listed += [player for player in more if player not in (*group.players, *group.others)]
