"""A split divides players into sides that differ in size by at most one.

A party stays on one side, and two rivals are kept apart. Players are numbered from 0, and their skill plays no part.
"""

from collections.abc import Iterator, Sequence
from math import ceil
from random import Random

from integrations.refusal import invalid

# Parties and rivals together make a packing problem, which has no quick answer in general.
MAX_DEAD_ENDS = 20_000

Side = tuple[int, ...]
Split = tuple[Side, ...]


class Splitter:
    def __init__(
        self,
        players: int,
        teams: int,
        parties: Sequence[list[int]],
        apart: Sequence[list[int]],
        max_dead_ends: int = MAX_DEAD_ENDS,
    ) -> None:
        self._max_dead_ends = max_dead_ends
        self.players = players
        self.teams = teams
        self._small_size, self._large_sides = divmod(players, teams)
        self._party_of = {player: (player,) for player in range(players)} | merge_parties(parties)
        self._rivals: dict[int, set[int]] = {}
        largest_size = ceil(players / teams)
        for index, party in enumerate(parties):
            if party and len(self._party_of[party[0]]) > largest_size:
                raise invalid(f"parties[{index}]", "is larger than a side, counting any party that shares a player")
        for index, (first, second) in enumerate(apart):
            if second in self._party_of[first]:
                raise invalid(f"apart[{index}]", "names two who have to stay together")
            self._rivals.setdefault(first, set()).add(second)
            self._rivals.setdefault(second, set()).add(first)
        # The groups that are hardest to place go first.
        self.groups = sorted(
            set(self._party_of.values()),
            key=lambda group: (-sum(len(self._rivals.get(player, ())) for player in group), -len(group), group),
        )

    def parties_in(self, side: Side) -> list[int | None]:
        """Number each player's party. A player who came alone has a number of their own."""
        return [self._party_of[player][0] for player in side]

    def all(self) -> Iterator[Split]:
        """Yield each split once, whatever the order of its sides. Raise a refusal if there is none."""
        self._dead_ends = 0
        splits = self._completions([()] * self.teams, 0, 0)
        if (first := next(splits, None)) is None:
            raise self._no_split_error()
        yield first
        yield from splits

    def exchange(self, side: Side, other: Side, rng: Random) -> tuple[Side, Side] | None:
        """Trade a few random players between two sides. Return the new sides, or None if the trade breaks a rule."""
        going = {player for _ in range(rng.choice((1, 1, 2))) for player in self._party_of[rng.choice(side)]}
        wanted = len(going)
        coming = set[int]()
        if len(side) > len(other) and rng.random() < 0.5:
            wanted -= 1
        for _ in range(3 * wanted):
            if len(coming) < wanted:
                coming.update(self._party_of[rng.choice(other)])
        if len(side) - len(going) + len(coming) not in (len(side), len(other)):
            return None
        kept = [player for player in side if player not in going]
        others_kept = [player for player in other if player not in coming]
        if self._rivals and not (self._has_no_rivals(coming, kept) and self._has_no_rivals(going, others_kept)):
            return None
        return tuple(sorted([*kept, *coming])), tuple(sorted([*others_kept, *going]))

    def _completions(self, sides: list[Side], placed: int, large_sides: int) -> Iterator[Split]:
        """Yield every way to place the remaining groups. `large_sides` counts the sides with an extra player."""
        if placed == len(self.groups):
            yield tuple(sides)
            return
        group = self.groups[placed]
        has_room = False
        size_limit = self._small_size + 1 if large_sides < self._large_sides else self._small_size
        # The emptiest side is tried first, which spreads the parties. Empty sides are all alike, so only one is tried.
        emptiest_first = sorted(range(self.teams), key=lambda index: len(sides[index]))
        for index in emptiest_first[max(0, sides.count(()) - 1) :]:
            side = sides[index]
            size = len(side) + len(group)
            if size > size_limit or (self._rivals and not self._has_no_rivals(group, side)):
                continue
            has_room = True
            sides[index] = side + group
            yield from self._completions(sides, placed + 1, large_sides + 1 if size > self._small_size else large_sides)
            sides[index] = side
            if self._dead_ends > self._max_dead_ends:
                return
        if not has_room:
            self._dead_ends += 1

    def _has_no_rivals(self, group: Side | set[int], side: Sequence[int]) -> bool:
        return all(self._rivals[player].isdisjoint(side) for player in group if player in self._rivals)

    def _no_split_error(self) -> Exception:
        field = "parties"
        if self._rivals:
            # This raises its own refusal if the parties alone are the cause.
            next(Splitter(self.players, self.teams, list(map(list, self.groups)), [], self._max_dead_ends).all())
            field = "apart"
        within = f" that {self._max_dead_ends:,} tries could find" if self._dead_ends > self._max_dead_ends else ""
        return invalid(field, f"leaves no way{within} to make {self.teams} sides that differ in size by at most one")


def merge_parties(parties: Sequence[list[int]]) -> dict[int, Side]:
    """Map each member to their party. Two parties that share a player are merged."""
    party_of: dict[int, Side] = {}
    for party in parties:
        members = tuple(sorted({member for player in party for member in party_of.get(player, (player,))}))
        party_of.update(dict.fromkeys(members, members))
    return party_of
