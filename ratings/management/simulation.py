import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from integrations.times import DAY_SECONDS

DAYS = 110
WORTH_OF_A_PLAYER = 1
# In the units of a side's summed form. Attackers have the advantage on the first map.
MAPS = {"Harbour": 1.6, "Foundry": 0.0, "Orchard": 0.0}
WORTH_OF_A_PARTY = 1.2
SHARE_IN_A_PARTY = 0.25
ADJECTIVES = (
    "Amber",
    "Brisk",
    "Cobalt",
    "Dusky",
    "Feral",
    "Gilded",
    "Hollow",
    "Ivory",
    "Jade",
    "Lunar",
    "Misty",
    "Neon",
)
ANIMALS = ("Badger", "Crane", "Falcon", "Gecko", "Heron", "Ibex", "Lynx", "Marten", "Otter", "Raven", "Stoat", "Wren")


@dataclass(frozen=True)
class Style:
    players: int
    matches: int
    team_size: int
    winning_score: int
    stats: bool = False
    # How much players improve in their first games.
    practice: float = 0
    # The share of matches with a player missing.
    short_handed: float = 0
    # A ranked game starts from imported ratings, and has maps, roles and parties.
    is_ranked: bool = False
    has_abuse: bool = False


DEMO_PLAYLISTS: list[tuple[dict[str, Any], Style]] = [
    (
        {
            "id": "ranked",
            "name": "Ranked 5v5 (simulated)",
            "teamSize": 5,
            "preset": "team",
            "seasonLength": "monthly",
            "seasonPlacementGames": 3,
            "roleAdvantageByMap": {"Harbour": {"attack": 140}},
            "partyAdvantage": 100,
            "statWeights": {"kills": 0.3, "adr": 0.3},
        },
        Style(players=140, matches=1500, team_size=5, winning_score=13, stats=True, is_ranked=True),
    ),
    (
        {
            "id": "arena",
            "name": "Arena 3v3 (simulated)",
            "teamSize": 3,
            "seasonLength": "monthly",
            "divisions": [
                {"name": "Gold", "from": 1550},
                {"name": "Silver", "from": 1300},
                {"name": "Bronze", "from": 0},
            ],
        },
        Style(players=120, matches=2200, team_size=3, winning_score=5, has_abuse=True),
    ),
    (
        {
            "id": "scrims",
            "name": "Scrims 5v5 (simulated)",
            "teamSize": 5,
            "model": "elo_performance",
            "seasonLength": "monthly",
        },
        Style(players=22, matches=330, team_size=5, winning_score=13, stats=True),
    ),
    (
        {
            "id": "club",
            "name": "Club doubles (simulated)",
            "teamSize": 2,
            "model": "margin_league",
            "placementGames": 5,
        },
        Style(players=28, matches=520, team_size=2, winning_score=21),
    ),
    (
        {
            "id": "pickup",
            "name": "Pickup 4v4 (simulated)",
            "teamSize": 4,
            "model": "adaptive_team",
            "seasonLength": "monthly",
        },
        Style(players=90, matches=1500, team_size=4, winning_score=10, practice=0.6, short_handed=0.2),
    ),
]


def simulate(style: Style, *, until: int) -> Iterator[dict[str, Any]]:
    """Yield the lines of a history that ends at `until`. The same style always gives the same matches."""
    rng = random.Random(style.players)
    names = rng.sample([" ".join(words) for words in product(ADJECTIVES, ANIMALS)], style.players)
    skill = {name: rng.gauss(0, 1) for name in names}
    activity = {name: rng.lognormvariate(0, 0.9) for name in names}
    games = Counter[str]()
    times = sorted(until - rng.randrange(DAYS * DAY_SECONDS) for _ in range(style.matches))
    if style.is_ranked:
        yield from _seeds(names[: len(names) * 2 // 3], skill, times[0] - 3600, rng)
    for number, played_at in enumerate(times, 1):
        lobby = sorted(names, key=lambda name: rng.expovariate(activity[name]))[: 2 * style.team_size]
        rng.shuffle(lobby)
        if style.short_handed and rng.random() < style.short_handed:
            lobby.pop()
        form = {name: skill[name] + rng.gauss(0, 0.8) for name in lobby}
        sides = [lobby[: style.team_size], lobby[style.team_size :]]
        first, second = (sum(form[name] + WORTH_OF_A_PLAYER for name in side) for side in sides)
        setting = {}
        in_a_party = [False, False]
        if style.is_ranked:
            setting = {"map": rng.choice(list(MAPS)), "roles": ["attack", "defend"]}
            in_a_party = [rng.random() < SHARE_IN_A_PARTY for _ in sides]
            first += MAPS[str(setting["map"])] + WORTH_OF_A_PARTY * (in_a_party[0] - in_a_party[1])
        lead = (first - second) / style.team_size**0.5
        losing_score = max(0, round((style.winning_score - 1) * (1 - abs(lead) / 5)))
        scores = [style.winning_score, losing_score] if lead > 0 else [losing_score, style.winning_score]
        yield {
            "matchId": f"simulated-{number}",
            "playedAt": played_at,
            "sides": [
                [
                    _participant(name, form[name], sum(scores), style, rng) | {"party": 1 if party else None}
                    for name in side
                ]
                for side, party in zip(sides, in_a_party, strict=True)
            ],
            **setting,
            "placements": [1, 2] if lead > 0 else [2, 1],
            "scores": scores,
        }
        for name in lobby:
            skill[name] += rng.gauss(0, 0.03) + style.practice / (games[name] + 5)
        games.update(lobby)


def _seeds(names: list[str], skill: dict[str, float], at: int, rng: random.Random) -> Iterator[dict[str, Any]]:
    for name in names:
        seed = {"deviation": 110, "games": rng.randint(40, 400)}
        rating = round(1500 + 250 * skill[name] + rng.gauss(0, 90))
        note = {"at": at, "by": "the demo", "reason": "These are the ratings from the game's old ladder."}
        yield {"kind": "adjustment", "player": key_of(name), "name": name, "rating": rating, "seed": seed, **note}


def key_of(name: str) -> str:
    return f"sim-{name.replace(' ', '-').lower()}"


def _participant(name: str, form: float, rounds: int, style: Style, rng: random.Random) -> dict[str, Any]:
    participant: dict[str, Any] = {"player": key_of(name), "name": name}
    if rng.random() < 0.01:
        participant |= {"participation": round(rng.uniform(0.1, 0.9), 2), "leaver": rng.random() < 0.5}
    if style.stats:
        kills, deaths = (max(0, round(rounds * (0.7 + slope * form))) for slope in (0.12, -0.06))
        participant["stats"] = {"kills": kills, "deaths": deaths, "adr": max(0, round(75 + 11 * form))}
    return participant
