"""Histories to import."""

import math
import random

from ratings.engines.base import logistic
from tests.support.clock import DAY
from tests.support.lobby import result

YESTERDAY = result("a", "b", matchId="yesterday", playedAt=-400 * DAY)
TODAY = result("b", "a", matchId="today", playedAt=0)


def simulated(matches, *, spread, size_advantage=0.0, sizes=(1,), players=30):
    dice = random.Random(7)
    skill = {f"p{number}": dice.gauss(0, spread) for number in range(players)}
    lines = []
    for number in range(matches):
        first, second = dice.choice(sizes), dice.choice(sizes)
        keys = dice.sample(sorted(skill), first + second)
        a, b = keys[:first], keys[first:]
        edge = (
            sum(map(skill.get, a)) / first - sum(map(skill.get, b)) / second + size_advantage * math.log(first / second)
        )
        sides = (a, b) if dice.random() < logistic(edge) else (b, a)
        lines.append(result(*sides, matchId=str(number), playedAt=1_600_000_000 + 600 * number))
    return lines
