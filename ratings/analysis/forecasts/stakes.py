"""What each player stands to gain or lose in a match that they play to the end."""

from collections.abc import Mapping
from copy import copy
from typing import Annotated, NamedTuple

from msgspec import UNSET, Meta, UnsetType

from integrations.api.wire import Shape
from ratings.engines import AnyEngine
from ratings.engines.base import LOSS, WIN, Move, Result
from ratings.ledger import rank_points
from ratings.ledger.applying import take_move
from ratings.ledger.placement import GamesToPlace, games_to_place
from ratings.ledger.rank_points import Finish
from ratings.models.standings import Standing


class Stake(Shape):
    """This is how a player's rating would change if they finished first, and if they finished last."""

    win: float
    loss: float


class ScoreStake(Shape):
    """This is how the number that a player sees would change. It is exact for a player who has rank points."""

    win: float
    loss: float
    score: Annotated[float, Meta(description="This is their score now.")]
    division: str | None
    division_after_win: str | None
    division_after_loss: str | None
    games_to_place: GamesToPlace
    places: Annotated[list[float], Meta(description="This is the change for each place.")] | UnsetType = UNSET
    leaving: Annotated[float, Meta(description="This is the change in rank points if they leave.")] | UnsetType = UNSET


class Stakes(NamedTuple):
    of_the_rating: Stake
    of_the_score: ScoreStake


def stakes(
    engine: AnyEngine, match: Result, standings: Mapping[int, Standing], now: int, season: int
) -> dict[int, Stakes]:
    """The match's placements are not read."""
    context = engine.prepare(match, standings, now)
    sides = len(match.sides)
    finishes = [Finish.of(place, range(sides)) for place in range(sides)]
    expected_shares = rank_points.expectations(engine, match, standings) if engine.rules.rank_points else [0.0] * sides
    by_player = {}
    for index, (side, expected) in enumerate(zip(match.sides, expected_shares, strict=True)):
        seats = [(seat, 1.0) for seat in side]
        rivals_before, rivals_after = [1] * index, [1] * (sides - index - 1)
        won = engine.rate_side(context, index, [*rivals_before, 0, *rivals_after], seats, standings)
        lost = engine.rate_side(context, index, [*rivals_before, 2, *rivals_after], seats, standings)
        for seat, win, loss in zip(side, won, lost, strict=True):
            standing = standings[seat.player]
            win.outcome, loss.outcome = WIN, LOSS
            has_points = engine.rules.ranked and engine.rules.rank_points and standing.score
            if has_points:
                paid = [rank_points.change_for(engine, standing, finish, expected) for finish in finishes]
                win.points, loss.points = paid[0], paid[-1]
            winner, loser = (_after(engine, standing, move, now, season) for move in (win, loss))
            stake = _score_stake(engine, standing, winner, loser, season)
            if has_points and engine.rules.leaver_takes_loss:
                stake.leaving = _within_reach(standing, rank_points.change_for_leaving(engine, standing, expected))
            if sides > 2 and has_points:
                stake.places = [_within_reach(standing, change) for change in paid]
            elif sides > 2:
                # A rating's change also depends on which rivals are ahead, so this is an estimate.
                stake.places = [stake.loss + finish.share * (stake.win - stake.loss) for finish in finishes]
            by_player[seat.player] = Stakes(
                Stake(winner.rating - standing.rating, loser.rating - standing.rating), stake
            )
    return by_player


def _after(engine: AnyEngine, standing: Standing, move: Move, now: int, season: int) -> Standing:
    after = copy(standing)
    if engine.rules.ranked:
        take_move(engine, after, move, now, season)
    return after


def _score_stake(engine: AnyEngine, now: Standing, winner: Standing, loser: Standing, season: int) -> ScoreStake:
    rules = engine.rules
    return ScoreStake(
        win=winner.score - now.score,
        loss=loser.score - now.score,
        score=now.score,
        division=rules.division(now.score, now.held),
        division_after_win=rules.division(winner.score, winner.held),
        division_after_loss=rules.division(loser.score, loser.held),
        games_to_place=games_to_place(rules, now, season),
    )


def _within_reach(standing: Standing, change: int) -> float:
    return rank_points.whole(standing.score + change) - standing.score
