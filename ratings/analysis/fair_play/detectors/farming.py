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


def judge(series: Series, active_players: int, *, loser_played_on: bool) -> Iterator[Case]:
    lead = sum(won - WINS_FOR_A_LOSS * (1 - won) for won in series.outcomes)
    winner, _ = series.seats[0]
    if _losers_were_new(series) and not series.doubt():
        # Two newcomers have no forecast to beat. If the loser then plays on with others, they were only friends.
        if winner.games <= NEW_GAMES and loser_played_on:
            return
        if lead >= WINS_OVER_A_NEWCOMER and active_players > SMALL_CLUB:
            yield series.case(Flag.Kind.FARMING, lead, range(len(series.outcomes)))
            return
    surprises = [
        surprise(outcome, forecast + ALLOWANCE * (1 - forecast), WINS_WHEN_FARMING)
        for outcome, forecast in zip(series.outcomes, _forecasts(series), strict=True)
    ]
    evidence, stretch = strongest_stretch(surprises)
    if evidence >= ENOUGH and evidence >= ENOUGH + series.doubt():
        yield series.case(Flag.Kind.FARMING, evidence, stretch)


def _forecasts(series: Series) -> Iterator[float]:
    """The ratings soon take in a farm, so the first forecast of each line-up stands for its later matches."""
    first: dict[int, float] = {}
    rating = series.seats[0][0].rating
    for match, (winner, side) in zip(series.matches, series.seats, strict=True):
        yield first.setdefault(match.line_up, side.chance_if_rated(winner, rating))


def _losers_were_new(series: Series) -> bool:
    (_, at_first), (_, at_last) = series.opponents_seats[0], series.opponents_seats[-1]
    stayed = {part.player for part in at_last.parts}
    return all(part.games <= NEW_GAMES for part in at_first.parts if part.player in stayed)
