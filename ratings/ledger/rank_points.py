"""Rank points follow a player's results, and drift toward a target that their skill sets.

A change depends only on the result and on the stored standings, and not on the time, the score or the stats. So the
stakes can be told exactly before a match.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import ceil
from typing import NamedTuple

from playlists.rules import Rules
from ratings.engines import AnyEngine
from ratings.engines.base import Move, Result, Seat, Skill, logistic
from ratings.models.standings import Standing

# 0 is the score of a player who has no points yet.
FEWEST_POINTS = 1
# Each match closes this share of the distance to the target.
PULL = 0.1
# These three are multiples of `pointsPerWin`.
LEAST_CHANGE = 0.25
MOST_CHANGE = 2
FAR_ABOVE_THE_TARGET = 5


class Finish(NamedTuple):
    # The share of the other sides that were beaten. A tie counts as half.
    share: float
    is_first: bool
    is_last: bool

    @classmethod
    def of(cls, place: int, placements: Sequence[int]) -> "Finish":
        ahead = len([other for other in placements if other < place])
        level = placements.count(place) - 1
        behind = len(placements) - 1 - ahead - level
        share = (behind + level / 2) / (len(placements) - 1)
        return cls(share, is_first=behind > 0 and not ahead, is_last=ahead > 0 and not behind)


class Limits(NamedTuple):
    least: int
    most: int
    # A win pays only 1 once the points are this far above the target.
    far_above: int


DEFEAT = Finish(0.0, is_first=False, is_last=True)


def target(engine: AnyEngine, skill: Skill) -> float:
    cautious = skill.rating - skill.deviation if engine.tracks_uncertainty else skill.rating
    return cautious + engine.points_offset


def whole(points: float) -> float:
    return float(max(FEWEST_POINTS, round(points)))


def score_from_skill(engine: AnyEngine, skill: Skill, games: int) -> float:
    """Return the score of a player who has no rank points to go on from."""
    if not engine.rules.rank_points:
        return engine.score(skill.rating, skill.deviation)
    return whole(target(engine, skill)) if games >= engine.rules.placement_games else 0.0


def starting_points(engine: AnyEngine) -> float:
    """A soft reset moves points toward this: a newcomer's target."""
    return whole(target(engine, engine.newcomer()))


def expectations(engine: AnyEngine, result: Result, standings: Mapping[int, Standing]) -> list[float]:
    """Return the share of the other sides that each side is expected to beat."""
    if len(set(map(len, result.sides))) == 1:
        strengths = [engine.strength([standings[seat.player] for seat in side], 0) for side in result.sides]
    else:
        # The longer list may have a substitute, who does not make their side larger.
        strengths = [engine.strength_as_played(side, standings, 0) for side in result.sides]
    strengths = engine.place(strengths, result)
    beaten = [0.0] * len(strengths)
    for own, other in combinations(range(len(strengths)), 2):
        chance = logistic(engine.log_odds(strengths[own], strengths[other]))
        beaten[own] += chance
        beaten[other] += 1.0 - chance
    # Rounding keeps the order in which the sides are listed from mattering, and the stored figure short.
    return [round(total / (len(beaten) - 1), 4) for total in beaten]


def limits(rules: Rules) -> Limits:
    per_win = rules.points_per_win
    return Limits(max(1, round(LEAST_CHANGE * per_win)), MOST_CHANGE * per_win, FAR_ABOVE_THE_TARGET * per_win)


def for_the_result(rules: Rules, share: float, expected: float) -> float:
    return 2 * rules.points_per_win * (share - expected)


def before_the_limits(engine: AnyEngine, standing: Standing, finish: Finish, expected: float) -> int:
    pull = PULL * (target(engine, standing) - standing.score)
    return round(for_the_result(engine.rules, finish.share, expected) + pull)


def change_for(engine: AnyEngine, standing: Standing, finish: Finish, expected: float) -> int:
    """Return the change for a player who plays the whole match."""
    least, most, far_above = limits(engine.rules)
    change = max(-most, min(most, before_the_limits(engine, standing, finish, expected)))
    if finish.is_first:
        # Otherwise beating a weak second account would pay for ever.
        is_far_above = standing.score - target(engine, standing) > far_above
        return max(change, 1 if is_far_above else least)
    return min(change, -least) if finish.is_last else change


def change_for_leaving(engine: AnyEngine, standing: Standing, expected: float) -> int:
    rules: Rules = engine.rules
    return change_for(engine, standing, DEFEAT, expected) - rules.leaver_penalty


def award(engine: AnyEngine, result: Result, standings: Mapping[int, Standing], moves: Mapping[int, Move]) -> None:
    """Add the change in rank points to the move of each player who has points."""
    expected_shares = expectations(engine, result, standings)
    for side, place, expected in zip(result.sides, result.placements, expected_shares, strict=True):
        finish = Finish.of(place, result.placements)
        leavers = [seat for seat in side if engine.forfeits(seat)]
        for seat in side:
            standing = standings[seat.player]
            if standing.score and (move := moves.get(seat.player)):
                move.figures["pointsExpectation"] = expected
                if seat in leavers:
                    move.points = change_for_leaving(engine, standing, expected)
                    continue
                move.points = _scaled(change_for(engine, standing, finish, expected), seat.participation)
                if move.points < 0 and _was_abandoned(seat, leavers):
                    move.points = _scaled(move.points, engine.rules.leaver_relief)
                    move.figures["leaverRelief"] = True


def _was_abandoned(seat: Seat, leavers: Sequence[Seat]) -> bool:
    return bool(leavers) and all(seat.party is None or seat.party != leaver.party for leaver in leavers)


def _scaled(change: int, share: float) -> int:
    """Round away from 0, so that a part of a win still pays."""
    size = ceil(round(abs(change) * share, 6))
    return size if change > 0 else -size
