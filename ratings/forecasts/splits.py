"""The ways to divide players into sides that differ in size by at most one, keeping parties and feuds.

Players are numbers from 0. Nothing here knows how good they are.
"""

from collections.abc import Iterator, Sequence
from random import Random

from integrations.refusal import invalid

# Parties and feuds together make a packing problem, which has no quick answer in general.
MAX_DEAD_ENDS = 20_000

Side = tuple[int, ...]
Split = tuple[Side, ...]


class Splitter:
    def __init__(self, players: int, teams: int, parties: Sequence[list[int]], apart: Sequence[list[int]]) -> None:
        self.players, self.teams = players, teams
        self._smaller, self._larger_sides = divmod(players, teams)
        self._party_of = {player: (player,) for player in range(players)} | _joined(parties)
        self._feuds: dict[int, set[int]] = {}
        for index, party in enumerate(parties):
            if party and len(self._party_of[party[0]]) > self._smaller + bool(self._larger_sides):
                raise invalid(f"parties[{index}]", "is larger than a side, counting any party that shares a player")
        for index, (one, other) in enumerate(apart):
            if other in self._party_of[one]:
                raise invalid(f"apart[{index}]", "names two who have to stay together")
            self._feuds.setdefault(one, set()).add(other)
            self._feuds.setdefault(other, set()).add(one)
        # The hardest to place go first.
        self.groups = sorted(
            set(self._party_of.values()),
            key=lambda group: (-sum(len(self._feuds.get(each, ())) for each in group), -len(group), group),
        )

    def all(self) -> Iterator[Split]:
        """Each once, whatever the order of its sides. Raises a refusal if there is none."""
        self._dead_ends = 0
        splits = self._completions([()] * self.teams, 0, 0)
        if (first := next(splits, None)) is None:
            raise self._why_none()
        yield first
        yield from splits

    def exchange(self, one: Side, other: Side, dice: Random) -> tuple[Side, Side] | None:
        """Two sides after a random trade of a few players, or None if that one broke a rule."""
        going = {each for _ in range(dice.choice((1, 1, 2))) for each in self._party_of[dice.choice(one)]}
        wanted, coming = len(going) - (len(one) > len(other) and dice.random() < 0.5), set[int]()
        for _ in range(3 * wanted):
            if len(coming) < wanted:
                coming.update(self._party_of[dice.choice(other)])
        if len(one) - len(going) + len(coming) not in (len(one), len(other)):
            return None
        kept, others_kept = (
            [each for each in side if each not in gone] for side, gone in ((one, going), (other, coming))
        )
        if self._feuds and not (self._get_along(coming, kept) and self._get_along(going, others_kept)):
            return None
        return tuple(sorted([*kept, *coming])), tuple(sorted([*others_kept, *going]))

    def _completions(self, sides: list[Side], placed: int, larger: int) -> Iterator[Split]:
        if placed == len(self.groups):
            yield tuple(sides)
            return
        group, has_room = self.groups[placed], False
        # The emptiest first, which spreads the parties. Empty sides are all alike, so only one is tried.
        for index in sorted(range(self.teams), key=lambda each: len(sides[each]))[max(0, sides.count(()) - 1) :]:
            side = sides[index]
            over = len(side) + len(group) - self._smaller
            if over > (larger < self._larger_sides) or (self._feuds and not self._get_along(group, side)):
                continue
            has_room, sides[index] = True, side + group
            yield from self._completions(sides, placed + 1, larger + (over == 1))
            sides[index] = side
            if self._dead_ends > MAX_DEAD_ENDS:
                return
        self._dead_ends += not has_room

    def _get_along(self, group: Side | set[int], side: Sequence[int]) -> bool:
        return all(self._feuds[each].isdisjoint(side) for each in group if each in self._feuds)

    def _why_none(self) -> Exception:
        gave_up, field = self._dead_ends > MAX_DEAD_ENDS, "parties"
        if self._feuds:
            # Raises by itself if the parties alone are the cause.
            next(Splitter(self.players, self.teams, list(map(list, self.groups)), []).all())
            field = "apart"
        within = f" that {MAX_DEAD_ENDS:,} tries could find" if gave_up else ""
        return invalid(field, f"leaves no way{within} to make {self.teams} sides that differ in size by at most one")


def _joined(parties: Sequence[list[int]]) -> dict[int, Side]:
    """Each member's party. Two that share a player are one."""
    party_of: dict[int, Side] = {}
    for party in parties:
        members = tuple(sorted({each for player in party for each in party_of.get(player, (player,))}))
        party_of.update(dict.fromkeys(members, members))
    return party_of
