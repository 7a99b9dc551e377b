"""Histories to import."""

import math
import random

from ratings.engines.base import logistic
from tests.support.clock import DAY
from tests.support.lobby import result

PER_MATCH = """\
date,home_team,away_team,home_score,away_score,city
1969-03-02,Curaçao,New Zealand,2,1,"Paris, TX"
1969-03-14,New Zealand,Chad,0,0,Oslo
2020-11-05,Chad,Curaçao,3,1,Rome
"""
PER_PLAYER = """\
match_id,date,team,player,place,score,participation,leaver,kills,deaths,adr
1,2020-01-13,red,Ann,1,13,1,no,20,9,95.5
1,2020-01-13,red,Bo,1,13,0.5,no,5,8,60
1,2020-01-13,blue,Cy,2,7,1,no,11,12,70
1,2020-01-13,blue,Di,2,7,0.3,yes,2,9,30
2,2020-02-03,red,Cy,1,13,1,no,15,3,99
2,2020-02-03,blue,Ann,2,2,1,no,3,15,40
"""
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
