"""A side can be stronger than its players' ratings say, because of its role or because it came as a party."""

from functools import lru_cache
from math import comb
from typing import NamedTuple

from msgspec import Struct


class Situation(NamedTuple):
    map: str = ""
    role: str = ""
    # The share of the side's pairs of team-mates who came together, from 0 to 1.
    party: float = 0.0


PLAIN = Situation()


# A long history has few different situations, and the cache lets its matches share them.
@lru_cache(maxsize=4096)
def situation_of(map_name: str | None, role: str, party: float) -> Situation:
    if role:
        return Situation(map_name or "", role, party)
    # A map matters only through the roles on it.
    return Situation(party=party) if party else PLAIN


class Advantages(Struct, frozen=True, omit_defaults=True):
    """What each situation is worth: rating points in the rules, log-odds in a calibration."""

    party: float = 0.0
    roles: dict[str, float] = {}
    # On these maps, the roles are worth this instead.
    maps: dict[str, dict[str, float]] = {}

    def __bool__(self) -> bool:
        return bool(self.party or self.roles or self.maps)

    def of(self, situation: Situation) -> float:
        return self.of_role(situation) + self.of_party(situation)

    def of_role(self, situation: Situation) -> float:
        return self.maps.get(situation.map, self.roles).get(situation.role, 0.0)

    def of_party(self, situation: Situation) -> float:
        return self.party * situation.party


NO_ADVANTAGES = Advantages()


def party_share(parties: list[int | None]) -> float:
    """The share of a side's pairs who came together, given each player's party."""
    pairs = sum(comb(parties.count(party), 2) for party in set(parties) if party is not None)
    return pairs / comb(len(parties), 2) if pairs else 0.0
