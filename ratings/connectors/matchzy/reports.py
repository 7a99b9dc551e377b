"""What a game's adapter makes of its events: a map's start, a round's end or a map's result."""

import hashlib
from typing import NamedTuple

import msgspec
from msgspec import Struct

MAX_ROUNDS = 120
MAX_SIDE = 32

Scores = tuple[int, int]


class PlayerInRound(Struct, array_like=True):
    """A player at the end of a round, with their counters for the map so far."""

    key: str
    name: str
    kills: int
    deaths: int
    damage: int
    # The game's other counters, by name.
    others: dict[str, int] = {}


class Round(Struct, array_like=True):
    scores: Scores
    sides: tuple[list[PlayerInRound], list[PlayerInRound]]

    @property
    def number(self) -> int:
        return sum(self.scores)

    @property
    def players(self) -> dict[str, PlayerInRound]:
        return {player.key: player for side in self.sides for player in side}

    @property
    def digest(self) -> str:
        """Return what tells a repeat of this round from another round. It is stored, so it must never change."""
        sides = [[(one.key, one.name, one.kills, one.deaths, one.damage) for one in side] for side in self.sides]
        return hashlib.sha256(msgspec.json.encode([self.scores, sides])).hexdigest()[:12]


class Started(NamedTuple):
    pass


class Ended(NamedTuple):
    scores: Scores


class Report(NamedTuple):
    label: str
    event: Started | Round | Ended


def leads_to(earlier: Scores, later: Scores) -> bool:
    return earlier[0] <= later[0] and earlier[1] <= later[1]
