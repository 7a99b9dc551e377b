"""Plant cases of abuse in an honest history, for the benchmark of the detectors and for their tests."""

import random
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

Line = dict[str, Any]
KINDS = ("farming", "trading", "throwing", "carrying", "leaving", "underrated")
# A case's matches come this many seconds apart, give or take a half.
PACES = {"an evening": 1200, "days": 86_400, "weeks": 7 * 86_400}
RECENT_MATCHES = 1500


class Planted(NamedTuple):
    kind: str
    pace: str
    player: str
    lines: list[Line]


def plant(history: list[Line], cases_per_kind: int, seed: int) -> list[Planted]:
    """Return cases of 10 to 24 matches, in the last two thirds of the history. No player is the subject of two."""
    dice = random.Random(seed)
    planted = list[Planted]()
    used = set[str]()
    for kind in KINDS:
        for number in range(cases_per_kind):
            index = dice.randrange(len(history) // 3, len(history))
            scene = Scene(history[max(0, index - RECENT_MATCHES) : index], used, dice, f"{kind}-{number}")
            if kind == "carrying" and scene.team_size == 1:
                break
            pace = list(PACES)[number % len(PACES)]
            player, results = getattr(scene, kind)(dice.randint(10, 24))
            at = history[index]["playedAt"] - 25 * PACES[pace] * 3 // 2
            lines = list[Line]()
            for result in results:
                at += round(PACES[pace] * dice.uniform(0.5, 1.5))
                lines.append({"matchId": f"planted-{scene.name}-{len(lines)}", "playedAt": at, **result})
            planted.append(Planted(kind, pace, player, lines))
    return planted


class Scene:
    """The players of the matches before some time. The method for each kind returns a player and their results."""

    def __init__(self, recent: list[Line], used: set[str], dice: random.Random, name: str) -> None:
        self.name = name
        self._dice = dice
        self._used = used
        self.team_size = len(recent[-1]["sides"][0])
        self._sides = len(recent[-1]["sides"])
        # A free-for-all has many players in each match, so fewer matches show who is active.
        recent = recent[-60:] if self._sides > 2 else recent
        self._has_scores = "scores" in recent[-1]
        games, wins = Counter[str](), Counter[str]()
        for line in recent:
            for side, place in zip(line["sides"], line["placements"], strict=True):
                for seat in side:
                    games[seat["player"]] += 1
                    wins[seat["player"]] += place < sum(line["placements"]) / len(line["placements"])
        self._active = [player for player, _ in games.most_common(max(60, len(games) // 2))]
        regulars = [player for player, count in games.items() if count >= 15]
        self._best_first = sorted(regulars, key=lambda player: -wins[player] / games[player])

    def farming(self, matches: int) -> tuple[str, Iterator[Line]]:
        farmers, feeders = self._regulars(0, 1, self.team_size), self._new_accounts(self.team_size)
        return farmers[0], (self._result([farmers, feeders]) for _ in range(matches))

    def trading(self, matches: int) -> tuple[str, Iterator[Line]]:
        groups = [self._regulars(0, 1, self.team_size) for _ in range(2)]
        return groups[0][0], (self._result(groups[::-1] if number % 2 else groups) for number in range(matches))

    def throwing(self, matches: int) -> tuple[str, Iterator[Line]]:
        [player] = self._regulars(0, 0.6, 1)
        return player, (self._among_others([player], wins=0.03) for _ in range(matches))

    def carrying(self, matches: int) -> tuple[str, Iterator[Line]]:
        pair = [*self._regulars(0.75, 1, 1), *self._regulars(0, 0.1, 1)]
        return pair[0], (self._among_others(pair, wins=0.95) for _ in range(matches))

    def leaving(self, matches: int) -> tuple[str, Iterator[Line]]:
        [player] = self._regulars(0, 1, 1)
        return player, (self._among_others([player], wins=0.3, leaves=0.75) for _ in range(matches))

    def underrated(self, matches: int) -> tuple[str, Iterator[Line]]:
        [player] = self._new_accounts(1)
        return player, (self._among_others([player], wins=0.95) for _ in range(matches))

    def _regulars(self, best: float, worst: float, count: int) -> list[str]:
        """Choose players from a stretch of the list by share of wins. 0 is its top and 1 is its bottom."""
        free = [player for player in self._best_first if player not in self._used] or self._best_first
        chosen = self._dice.sample(free[int(best * len(free)) : max(count, round(worst * len(free)))], count)
        self._used.update(chosen)
        return chosen

    def _new_accounts(self, count: int) -> list[str]:
        return [f"new-{self.name}-{number}" for number in range(count)]

    def _among_others(self, players: list[str], *, wins: float, leaves: float = 0) -> Line:
        seats = min(self._sides, 12) * self.team_size
        lobby = players + self._dice.sample([p for p in self._active if p not in players], seats - len(players))
        sides = [lobby[start : start + self.team_size] for start in range(0, seats, self.team_size)]
        result = self._result(sides if self._dice.random() < wins else sides[::-1])
        if self._dice.random() < leaves:
            seat = next(seat for side in result["sides"] for seat in side if seat["player"] == players[0])
            seat |= {"leaver": True, "participation": 0.4}
        return result

    def _result(self, best_first: list[list[str]]) -> Line:
        sides = [[{"player": player} for player in side] for side in best_first]
        scores = {"scores": [self._dice.randint(2, 4), self._dice.randint(0, 1)]} if self._has_scores else {}
        return {"sides": sides, "placements": list(range(1, len(sides) + 1)), **scores}
