"""Trading: two players or groups take turns to win. Friends meet as often, but their wins fall at random."""

from collections.abc import Iterator

from ratings.analysis.fair_play.detectors.series import Series
from ratings.analysis.fair_play.runs import Case, strongest_stretch, surprise
from ratings.models import Flag

ENOUGH = 7.0
KEEPS_THE_TURN = 0.95
# How many wins a turn has, and the evidence that this takes in addition.
TURNS = {1: 0.0, 2: 1.0, 3: 1.5, 5: 2.0}
# A pattern that fills all of the meetings was not picked out of many, so it counts for more.
FOR_ALL_MEETINGS = 1.3


def judge(series: Series) -> Iterator[Case]:
    outcomes = series.outcomes
    for turn, more in TURNS.items():
        changed = [abs(later - earlier) == 1 for earlier, later in zip(outcomes, outcomes[turn:], strict=False)]
        evidence, stretch = strongest_stretch([surprise(each, 0.5, KEEPS_THE_TURN) for each in changed])
        if all(changed):
            evidence += FOR_ALL_MEETINGS
        if evidence >= ENOUGH + more and evidence >= ENOUGH + more + series.doubt():
            yield series.case(Flag.Kind.TRADING, evidence, range(stretch.start, stretch.stop + turn))
            return
