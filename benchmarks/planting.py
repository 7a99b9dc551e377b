"""Plant cases of abuse in an honest history, for the benchmark of the detectors and for their tests."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from statistics import pstdev
from typing import Any, NamedTuple

Line = dict[str, Any]
KINDS = ("farming", "trading", "throwing", "carrying", "leaving", "underrated", "padding")
# A case's matches come this many seconds apart, give or take a half.
PACES = {"an evening": 1200, "days": 86_400, "weeks": 7 * 86_400}
RECENT_MATCHES = 1500


class Planted(NamedTuple):
    kind: str
    pace: str
    player: str
    lines: list[Line]
    # Ordinary matches of the same player, one after each of the case's.
    cover: list[Line]


def plant(
    history: list[Line], cases_per_kind: int, seed: int, skills: Mapping[str, float] | None = None
) -> list[Planted]:
    """Return cases of 10 to 24 matches, in the last two thirds of the history. No player is the subject of two.

    Every second case is mixed with honest play, unless its player is new.

    A simulation knows its players' `skills`, which a share of wins does not show under matchmaking. They play daily,
    so a slow case would be lost among their own matches, and each case takes an evening.
    """
    dice = random.Random(seed)
    paces = ["an evening"] if skills else list(PACES)
    planted = list[Planted]()
    used = set[str]()
    for kind in KINDS:
        for number in range(cases_per_kind):
            index = dice.randrange(len(history) // 3, len(history))
            scene = Scene(history[max(0, index - RECENT_MATCHES) : index], used, dice, f"{kind}-{number}")
            if skills:
                scene.best_first.sort(key=lambda player: -skills[player])
            if (kind == "carrying" and scene.team_size == 1) or (kind == "padding" and not scene.stats):
                break
            pace = paces[number % len(paces)]
            player, results = getattr(scene, kind)(dice.randint(10, 24))
            at = history[index]["playedAt"]
            case = Planted(kind, pace, player, [], [])
            for count, result in enumerate(results):
                at += round(PACES[pace] * dice.uniform(0.5, 1.5))
                case.lines.append({"matchId": f"planted-{scene.name}-{count}", "playedAt": at, **result})
                if number % 2 and kind != "underrated":
                    ordinary = scene.ordinary(player, wins=0.3 if kind == "carrying" else 0.5)
                    case.cover.append({"matchId": f"cover-{scene.name}-{count}", "playedAt": at + 300, **ordinary})
            planted.append(case)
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
        # The recent values of each stat. More is taken to be better.
        self.stats = defaultdict[str, list[float]](list)
        games, wins = Counter[str](), Counter[str]()
        for line in recent:
            for side, place in zip(line["sides"], line["placements"], strict=True):
                for seat in side:
                    for name, value in seat.get("stats", {}).items():
                        self.stats[name].append(value)
                    games[seat["player"]] += 1
                    wins[seat["player"]] += place < sum(line["placements"]) / len(line["placements"])
        self._active = [player for player, _ in games.most_common(max(60, len(games) // 2))]
        self._spreads = {name: pstdev(values) for name, values in self.stats.items()}
        regulars = [player for player, count in games.items() if count >= min(15, max(games.values()) / 2)]
        self.best_first = sorted(regulars, key=lambda player: -wins[player] / games[player])

    def farming(self, matches: int) -> tuple[str, Iterator[Line]]:
        farmers, feeders = self._regulars(0, 1, self.team_size), self._new_accounts(self.team_size)
        return farmers[0], (self._result([farmers, feeders]) for _ in range(matches))

    def trading(self, matches: int) -> tuple[str, Iterator[Line]]:
        groups = [self._regulars(0, 1, self.team_size) for _ in range(2)]
        return groups[0][0], (self._result(groups[::-1] if number % 2 else groups) for number in range(matches))

    def throwing(self, matches: int) -> tuple[str, Iterator[Line]]:
        [player] = self._regulars(0, 0.6, 1)
        return player, (self._among_others([player], wins=0.03, form=-2) for _ in range(matches))

    def carrying(self, matches: int) -> tuple[str, Iterator[Line]]:
        pair = [*self._regulars(0.75, 1, 1), *self._regulars(0, 0.1, 1)]
        return pair[0], (self._among_others(pair, wins=0.95) for _ in range(matches))

    def leaving(self, matches: int) -> tuple[str, Iterator[Line]]:
        [player] = self._regulars(0, 1, 1)
        return player, (self._among_others([player], wins=0.3, leaves=0.75) for _ in range(matches))

    def underrated(self, matches: int) -> tuple[str, Iterator[Line]]:
        [player] = self._new_accounts(1)
        return player, (self._among_others([player], wins=0.95, form=1.5) for _ in range(matches))

    def padding(self, matches: int) -> tuple[str, Iterator[Line]]:
        [player] = self._regulars(0, 1, 1)
        return player, (self._among_others([player], wins=0.45, form=2.5) for _ in range(matches))

    def ordinary(self, player: str, *, wins: float) -> Line:
        return self._among_others([player], wins=wins)

    def _regulars(self, best: float, worst: float, count: int) -> list[str]:
        """Choose players from a stretch of the list by share of wins. 0 is its top and 1 is its bottom."""
        free = [player for player in self.best_first if player not in self._used] or self.best_first
        chosen = self._dice.sample(free[int(best * len(free)) : max(count, round(worst * len(free)))], count)
        self._used.update(chosen)
        return chosen

    def _new_accounts(self, count: int) -> list[str]:
        return [f"new-{self.name}-{number}" for number in range(count)]

    def _among_others(self, players: list[str], *, wins: float, leaves: float = 0, form: float = 0) -> Line:
        """`form` raises the first player's stats by so many standard deviations."""
        seats = min(self._sides, 12) * self.team_size
        lobby = players + self._dice.sample([p for p in self._active if p not in players], seats - len(players))
        sides = [lobby[start : start + self.team_size] for start in range(0, seats, self.team_size)]
        result = self._result(sides if self._dice.random() < wins else sides[::-1])
        seat = next(seat for side in result["sides"] for seat in side if seat["player"] == players[0])
        for name, spread in self._spreads.items():
            seat["stats"][name] += form * spread
        if self._dice.random() < leaves:
            seat |= {"leaver": True, "participation": 0.4}
        return result

    def _result(self, best_first: list[list[str]]) -> Line:
        sides = [list(map(self._seat, side)) for side in best_first]
        scores = {"scores": [self._dice.randint(2, 4), self._dice.randint(0, 1)]} if self._has_scores else {}
        return {"sides": sides, "placements": list(range(1, len(sides) + 1)), **scores}

    def _seat(self, player: str) -> Line:
        stats = {name: self._dice.choice(values) for name, values in self.stats.items()}
        return {"player": player, "stats": stats} if stats else {"player": player}
