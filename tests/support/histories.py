"""Histories to import."""

import math
import random
from collections import Counter
from statistics import fmean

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


def improving(matches, *, experience, size_advantage, margin_scale, sizes=(2, 3), players=40, seed=1):
    """Players come and go, and learn as `adaptive_team` supposes. The margin is the lead, plus the luck of the day."""
    dice, skill, games, lines = random.Random(seed), {}, Counter(), []
    present = [f"p{number}" for number in range(players)]
    for number in range(matches):
        if not number % 8:
            present[dice.randrange(players)] = f"p{players + number}"
        first, second = dice.choice(sizes), dice.choice(sizes)
        keys = dice.sample(present, first + second)
        skills = [skill.setdefault(key, dice.gauss(0, 1)) for key in keys]
        luck = dice.random()
        lead = fmean(skills[:first]) - fmean(skills[first:]) + size_advantage * math.log(first / second)
        margin = margin_scale * (lead + math.log(luck / (1 - luck)))
        sides = (keys[:first], keys[first:])[:: 1 if margin > 0 else -1]
        lines.append(
            result(*sides, scores=[abs(margin), 0], matchId=str(number), playedAt=1_600_000_000 + 600 * number)
        )
        for key in keys:
            skill[key] += experience / 173.7178 / (games[key] + 5) * (games[key] < 100)
        games.update(keys)
    return lines
