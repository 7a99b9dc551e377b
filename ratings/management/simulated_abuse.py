import random
from collections.abc import Iterator
from typing import Any

from integrations.times import DAY_SECONDS
from ratings.management.simulation import key_of

MINUTES_APART = 8


def planted_cases(regulars: list[str], *, team_size: int, until: int) -> Iterator[dict[str, Any]]:
    """Yield the lines of four cases, each on a day of its own in the week before `until`."""
    rng = random.Random(1)
    names = rng.sample(regulars, len(regulars))
    farmers, traders, their_partners = ([names.pop() for _ in range(team_size)] for _ in range(3))
    feeders = [f"Paper Tiger {number}" for number in range(1, team_size + 1)]
    thrower = names.pop()

    def with_strangers(name: str) -> list[list[str]]:
        lobby = [name, *rng.sample(names, 2 * team_size - 1)]
        return [lobby[:team_size], lobby[team_size:]]

    cases = {
        "farming": [[farmers, feeders] for _ in range(14)],
        "trading": [[traders, their_partners] if index % 2 else [their_partners, traders] for index in range(16)],
        "throwing": [with_strangers(thrower)[::-1] for _ in range(20)],
        "underrated": [with_strangers("Swift Newt") for _ in range(14)],
    }
    for days_ago, (kind, results) in enumerate(cases.items(), 2):
        for number, winners_first in enumerate(results):
            yield {
                "matchId": f"simulated-{kind}-{number + 1}",
                "playedAt": until - days_ago * DAY_SECONDS + number * MINUTES_APART * 60,
                "sides": [[{"player": key_of(name), "name": name} for name in side] for side in winners_first],
                "placements": [1, 2],
                "scores": [5, rng.randrange(3)],
            }
