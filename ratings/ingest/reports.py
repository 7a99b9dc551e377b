"""What a game's adapter makes of its events: the start of a map, the end of a round, or a result."""

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

MAX_ROUNDS = 120
MAX_SIDE = 32

Scores = tuple[int, int]


class Present(Struct, array_like=True):
    """A player at the end of a round, with their counters for the map so far."""

    key: str
    name: str
    kills: int
    deaths: int
    damage: int


class Round(Struct, array_like=True):
    scores: Scores
    sides: tuple[list[Present], list[Present]]

    @property
    def number(self) -> int:
        return sum(self.scores)

    @property
    def players(self) -> dict[str, Present]:
        return {player.key: player for side in self.sides for player in side}

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:12]


class Started(NamedTuple):
    pass


class Ended(NamedTuple):
    scores: Scores


class Report(NamedTuple):
    label: str
    news: Started | Round | Ended


# Takes an event's JSON and a way to turn an account into a key. Returns None for an event that ratings do not need.
Adapter = Callable[[Any, Callable[[str], str]], Report | None]


def leads_to(earlier: Scores, later: Scores) -> bool:
    return earlier[0] <= later[0] and earlier[1] <= later[1]
