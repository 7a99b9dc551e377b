"""Honest play, and abuse to plant in it."""

import random
import time
from itertools import count

from tests.support.lobby import result

HOUR = 3600
_numbers = count(1)


def now():
    return int(time.time())


def line(at, *sides, **fields):
    return {"matchId": f"line-{next(_numbers)}", "playedAt": at, **result(*sides, **fields)}


def honest(matches, *, players=60, team_size=1, sides=2, seed=1, every=HOUR, until=None, parties=False, spread=3):
    """Simulate players of fixed skill who meet at random. A higher number is a better player."""
    dice, until = random.Random(seed), until or now() - 3 * 24 * HOUR
    skill = {f"p{number}": spread * number / players for number in range(players)}
    groups = [list(skill)[start :: players // team_size] for start in range(players // team_size)]
    lines = []
    for number in range(matches):
        if parties:
            teams = dice.sample(groups, sides)
        else:
            lobby = dice.sample(list(skill), sides * team_size)
            teams = [lobby[start::sides] for start in range(sides)]
        teams.sort(key=lambda team: -sum(skill[key] for key in team) / team_size**0.5 + dice.gauss(0, 1.2))
        scores = {"scores": [11, dice.randrange(10)]} if sides == 2 else {}
        lines.append(line(until - (matches - number) * every, *teams, **scores))
    return lines


def evening(*results, hours_ago=48):
    """Return the lines of matches that are five minutes apart. Each result lists its sides, the winner first."""
    start = now() - hours_ago * HOUR
    scores = {"scores": [11, 3]} if len(results[0]) == 2 else {}
    return [line(start + 300 * number, *sides, **scores) for number, sides in enumerate(results)]


def flags(lobby, **query):
    return lobby.read("rating/flags", **query)["flags"]


def add_flag(playlist, key, match_id=None, **fields):
    """Store a flag on a match, by default the playlist's first. A real one would take many matches."""
    player = playlist.owner.players.get(key=key)
    entry = playlist.entries.get(match_id=match_id) if match_id else playlist.entries.filter(kind="M").first()
    step = {"entry": entry.pk, "at": entry.at, "outcome": 0, "chance": 0.5, "change": -10, "rating": 1490}
    figures = {"figures": {}, "first_at": entry.at, "last_at": entry.at, "evidence": 1, "severity": 1}
    return playlist.flags.create(
        kind="throwing", players=[player.pk], others=[], steps=[step], points=-10, **figures, **fields
    )
