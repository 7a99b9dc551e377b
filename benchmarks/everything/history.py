"""Make up a year of play, with the corrections that a real year brings.

It uses the ids of the examples at /api/docs, so that each route's own example is a request about this ledger.
"""

import json
import random
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness.load import player_key
from ratings.api.examples import ANN, ANNS_OLD_KEY, BO, CY

DAY = 86_400
SEASONS = 12
MATCHES_FOR_EACH_PLAYER = 10
PLAYLIST: dict[str, Any] = {"id": "example", "preset": "team", "seasonLength": "manual", "placementGames": 3}
# About what tuning would find.
PLAYLIST |= {"statWeights": {"kills": 1}, "statScale": 530}
ONE_LARGE_LOBBY_IN = 200
LARGE_LOBBY = 100
# One match in this many lists each of these players. So Ann has a long career, and meets Bo in half of it.
REGULARS = {ANN: 10, BO: 20, CY: 50}

Line = dict[str, Any]


class History:
    """The number of players, and that of each kind of correction, is in proportion to the number of matches."""

    def __init__(self, matches: int) -> None:
        self.matches = matches
        self.players = max(100, matches // MATCHES_FOR_EACH_PLAYER)
        self.dice = random.Random(1)
        self.skills = [self.dice.gauss(0, 1) for _ in range(self.players)]
        self.now = int(time.time())

    def match(self, number: int, prefix: str = "old") -> Line:
        lobby = self.dice.sample(range(self.players), 10)
        seats = list(map(self._seat, lobby))
        regulars = [key for key, one_in in REGULARS.items() if number % one_in == 0]
        for seat, key in zip(self.dice.sample(seats, len(regulars)), regulars, strict=True):
            seat |= {"player": key, "name": key.removeprefix("example-").title()}
        lead = sum(self.skills[player] for player in lobby[:5]) - sum(self.skills[player] for player in lobby[5:])
        first_wins = lead + self.dice.gauss(0, 4) > 0
        return {
            "matchId": f"{prefix}-{number}",
            "sides": [seats[:5], seats[5:]],
            "placements": [1, 2] if first_wins else [2, 1],
            "map": f"map-{number % 7}",
        }

    def _seat(self, player: int) -> Line:
        kills = max(0, round(self.dice.gauss(20 + 3 * self.skills[player], 4)))
        return {"player": player_key(player), "name": f"Player {player}", "stats": {"kills": kills}}

    def _large_lobby(self, number: int) -> Line:
        """Squads of four."""
        seats = list(map(self._seat, self.dice.sample(range(self.players), LARGE_LOBBY)))
        sides = [seats[start : start + 4] for start in range(0, LARGE_LOBBY, 4)]
        return {"matchId": f"large-{number}", "sides": sides, "placements": list(range(1, len(sides) + 1))}

    def year(self) -> Iterator[Line]:
        start = self.now - 366 * DAY
        step = 365 * DAY / self.matches
        for number in range(self.matches):
            at = start + number * step
            line: Line = self.match(number) | {"playedAt": at}
            note = {"at": at + step / 2, "reason": "A moderator's decision."}
            seat = line["sides"][0][0]
            if number % 100 == 1:
                line["corrections"] = [note | {"kind": "void"}]
            elif number % 500 == 2:
                result = {"sides": line["sides"], "placements": line["placements"][::-1]}
                line["corrections"] = [note | {"kind": "amend", "result": result}]
            elif number == 3:
                # The example of `player/merge` merges this key, and so it replays the whole year.
                seat["player"] = ANNS_OLD_KEY
            elif number % 1000 == 3:
                yield note | {"kind": "merge", "from": f"second-{number}", "into": seat["player"]}
                seat["player"] = f"second-{number}"
            elif number % 1000 == 4:
                yield {"kind": "banned", "player": seat["player"]}
            elif number % 1000 == 5:
                yield note | {"kind": "adjustment", "player": seat["player"], "delta": 10}
            yield line
            if number % ONE_LARGE_LOBBY_IN == 0:
                yield self._large_lobby(number) | {"playedAt": at + step / 4}
            if (number + 1) % (self.matches // SEASONS + 1) == 0:
                yield note | {"kind": "close"}
        for case in range(2):
            yield from self._win_trading(case)

    def _win_trading(self, case: int) -> Iterator[Line]:
        """Two teams win alternately, which gives the review something to flag."""
        sides = [[{"player": f"trader-{case}-{team}-{seat}"} for seat in range(5)] for team in "ab"]
        for number in range(20):
            at = self.now - DAY + 300 * number + case
            placements = [1, 2] if number % 2 else [2, 1]
            yield {"matchId": f"traded-{case}-{number}", "playedAt": at, "sides": sides, "placements": placements}

    def wrong_file(self) -> Iterator[Line]:
        """Yield matches that are imported by mistake. The import is then undone."""
        count = self.matches // 4
        for number in range(count):
            yield self.match(number, "wrong") | {"playedAt": self.now - DAY / 2 + number / count}

    def write_ratings(self, path: Path) -> None:
        rows = (f"{player_key(player)},{1500 + 200 * skill:.0f},50\n" for player, skill in enumerate(self.skills))
        path.write_text("player_key,rating,games\n" + "".join(rows))


def write_lines(path: Path, lines: Iterable[Line]) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
