"""Farming: one account keeps beating another, which is new or should win far more often."""

from collections.abc import Iterator

from ratings.analysis.fair_play.detectors.series import Series
from ratings.analysis.fair_play.runs import Case, strongest_stretch, surprise
from ratings.models import Flag

ENOUGH = 6.5
WINS_WHEN_FARMING = 0.98
# Two players' ratings may be far out, so honest play is taken to win this much of what the forecast leaves.
ALLOWANCE = 0.4
# An account with no more games than this may have been made to lose.
NEW_GAMES = 3
# It takes this many wins against it, and each loss undoes some.
WINS_OVER_A_NEWCOMER = 11
WINS_FOR_A_LOSS = 3
# In a club this small, a newcomer has nobody else to lose to.
SMALL_CLUB = 16


def judge(series: Series, active_players: int) -> Iterator[Case]:
    lead = sum(won - WINS_FOR_A_LOSS * (1 - won) for won in series.outcomes)
    if lead >= WINS_OVER_A_NEWCOMER and active_players > SMALL_CLUB and _losers_were_new(series) and not series.doubt():
        yield series.case(Flag.Kind.FARMING, lead, range(len(series.outcomes)))
        return
    # The ratings soon take in a farm, so the first forecast stands for all.
    winner, side = series.seats[0]
    forecast = side.chance_if_rated(winner, winner.rating)
    if_honest = forecast + ALLOWANCE * (1 - forecast)
    evidence, stretch = strongest_stretch([surprise(each, if_honest, WINS_WHEN_FARMING) for each in series.outcomes])
    if evidence >= ENOUGH and evidence >= ENOUGH + series.doubt():
        yield series.case(Flag.Kind.FARMING, evidence, stretch)


def _losers_were_new(series: Series) -> bool:
    (_, at_first), (_, at_last) = series.opponents_seats[0], series.opponents_seats[-1]
    stayed = {part.player for part in at_last.parts}
    return all(part.games <= NEW_GAMES for part in at_first.parts if part.player in stayed)
