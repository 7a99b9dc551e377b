"""A player's stats, beside their team-mates', are a noisy reading of how much better than them the player is."""

from collections.abc import Mapping, Sequence
from math import fsum, sqrt
from typing import NamedTuple

from ratings.engines.base import Result

# The totals of a player who missed more of a match than this cannot be compared with their team-mates'.
MIN_PARTICIPATION = 0.9
# A freak figure counts as this many standard deviations at most.
MAX_DISTANCE = 3.0


class Readings(NamedTuple):
    # Each player's distance from their side's mean, in standard deviations, averaged over the stats.
    distances: dict[int, float]
    # Total weight of the stats that differ between the players of this match.
    weight: float


class Belief(NamedTuple):
    rating: float
    variance: float


def distances_in(result: Result, name: str) -> dict[int, float]:
    """Each player's distance from their side's mean of one stat, over the match's standard deviation."""
    sides = [
        {
            seat.player: seat.stats.value(name)
            for seat in side
            if seat.stats and not seat.leaver and seat.participation >= MIN_PARTICIPATION
        }
        for side in result.sides
    ]
    values = [value for side in sides for value in side.values()]
    if len(set(values)) < 2:
        return {}
    mean = fsum(values) / len(values)
    deviation = sqrt(fsum([(value - mean) ** 2 for value in values]) / len(values))
    distances = {}
    for side in sides:
        if len(side) > 1 and deviation:
            side_mean = fsum(side.values()) / len(side)
            for player, value in side.items():
                distances[player] = max(-MAX_DISTANCE, min(MAX_DISTANCE, (value - side_mean) / deviation))
    return distances


def read_stats(result: Result, weights: Mapping[str, float]) -> Readings | None:
    weighted = [(weight, distances_in(result, name)) for name, weight in weights.items() if weight]
    stats = [(weight, distances) for weight, distances in weighted if distances]
    if not stats:
        return None
    total = fsum([abs(weight) for weight, _ in stats])
    _, players = stats[0]
    return Readings(
        {player: fsum([weight / total * distances[player] for weight, distances in stats]) for player in players}, total
    )


def kalman_step(beliefs: Sequence[Belief], distances: Sequence[float], weight: float, scale: float) -> list[Belief]:
    """Return how each team-mate's rating and variance change. The readings say nothing of the side's own level.

    A distance of 1 stands for `scale` rating points, and has a noise of variance 1 / `weight`.
    """
    trusts = [1.0 / (scale * scale + weight * belief.variance) for belief in beliefs]
    surprises = [scale * distance - belief.rating for distance, belief in zip(distances, beliefs, strict=True)]
    total_trust = fsum(trusts)
    level = fsum([trust * surprise for trust, surprise in zip(trusts, surprises, strict=True)]) / total_trust
    changes = []
    for belief, trust, surprise in zip(beliefs, trusts, surprises, strict=True):
        gain = weight * belief.variance * trust
        changes.append(Belief(gain * (surprise - level), -gain * belief.variance * (1.0 - trust / total_trust)))
    return changes
