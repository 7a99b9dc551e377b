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


def in_teams(matches, *, role=0, harbour=0, party=0, maps=4, stat_noise=None, size=5, players=120, seed=1):
    """Sides attack and defend, and some come as a party. The advantages are in points, and `harbour` replaces `role`.

    With `stat_noise`, "caps" follows a player's skill, "deaths" goes against it, and "emotes" is only a habit.
    """
    dice, lines = random.Random(seed), []
    skill = {f"p{number}": dice.gauss(0, 200) for number in range(players)}
    habit = {key: dice.gauss(0, 1) for key in skill}
    names = ["harbour", *(f"map {number}" for number in range(1, maps))]

    def seats(keys, together):
        listed = [{"player": key, "party": "x" if index < together else None} for index, key in enumerate(keys)]
        for seat in listed if stat_noise else ():
            form = [skill[seat["player"]] / 200 + dice.gauss(0, stat_noise) for _ in range(2)]
            seat["stats"] = {"caps": form[0], "deaths": 30 - 3 * form[1], "emotes": habit[seat["player"]]}
        return listed

    for number in range(matches):
        keys, played_on = dice.sample(sorted(skill), 2 * size), dice.choice(names)
        sides, together = (keys[:size], keys[size:]), [dice.choice([0, 3, size]) for _ in range(2)]
        attack, defend = (
            fmean(map(skill.get, side)) + party * math.comb(min(count, size), 2) / math.comb(size, 2)
            for side, count in zip(sides, together, strict=True)
        )
        attack += harbour if harbour and played_on == "harbour" else role
        placements = [1, 2] if dice.random() < logistic((attack - defend) / 173.7178) else [2, 1]
        setting = {"map": played_on, "roles": ["attack", "defend"], "placements": placements}
        when = {"matchId": str(number), "playedAt": 1_600_000_000 + 600 * number}
        lines.append(result(*map(seats, sides, together), **setting, **when))
    return lines, skill
