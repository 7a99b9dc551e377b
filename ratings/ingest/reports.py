"""What an adapter makes of a game's events, and how a map's rounds add up to an ordinary submission."""

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from ratings.filing.submissions import Participant, PlayerStats, Submission

MAX_ROUNDS = 120
MAX_SIDE = 32

Scores = tuple[int, int]


class Present(Struct, array_like=True):
    """A player at the end of a round, with their figures for the map so far."""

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
    def keys(self) -> set[str]:
        return {each.key for side in self.sides for each in side}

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


# From an event's JSON, and a way to turn an account into a key. None for an event that says nothing to a rating.
Adapter = Callable[[Any, Callable[[str], str]], Report | None]


class Progress(Struct):
    rounds: dict[int, Round] = {}
    # Also of rounds that were played again, which tells a repeat of an event from a new one.
    digests: list[str] = []
    result: Scores | None = None
    # Whether it has gone live again since its latest round.
    may_have_restarted: bool = False

    @property
    def latest(self) -> Round | None:
        return self.rounds[max(self.rounds)] if self.rounds else None

    @property
    def is_complete(self) -> bool:
        return any(each.scores == self.result for each in self.rounds.values())

    def as_submission(self, playlist: str, match_id: str) -> Submission:
        """Raises ValueError with why there can be none."""
        assert self.result
        rounds = [each for _, each in sorted(self.rounds.items()) if leads_to(each.scores, self.result)]
        if not rounds:
            raise ValueError("Its result came, but none of its rounds, which have the players.")
        sides: list[list[Participant]] = [[], []]
        listed = [each.keys for each in rounds]
        last_seen = {
            each.key: (index, side, each)
            for index, one in enumerate(rounds)
            for side in (0, 1)
            for each in one.sides[side]
        }
        for key, (index, side, present) in last_seen.items():
            count = sum(key in keys for keys in listed)
            # Damage is also from the rounds that never reached us.
            rounds_played = count / (index + 1) * rounds[index].number
            stats = PlayerStats(present.kills, present.deaths, round(present.damage / rounds_played, 2))
            has_left = self.is_complete and key not in listed[-1]
            sides[side].append(Participant(key, count / len(rounds), has_left, present.name or None, stats))
        if not all(sides):
            raise ValueError("A side had no people, only bots.")
        if max(map(len, sides)) > 2 * MAX_SIDE:
            raise ValueError(f"A side had over {2 * MAX_SIDE} players.")
        first, second = self.result
        placements = [1 + (first < second), 1 + (second < first)]
        return Submission(
            playlist=playlist, match_id=match_id, sides=sides, placements=placements, scores=[first, second]
        )


def leads_to(earlier: Scores, later: Scores) -> bool:
    return earlier[0] <= later[0] and earlier[1] <= later[1]
