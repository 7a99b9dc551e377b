"""Choose who plays together. This knows only ratings, and neither the model nor the database.

The longest-waiting ticket takes the nearest others that fill a lobby, then the next does, and so on. That leaves
holes between lobbies, so the tickets are then dealt out again in order of rating.
"""

import heapq
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from math import fsum, inf, sqrt
from typing import NamedTuple

from msgspec import Struct

from ratings.analysis.matchmaking.packing import Packer, Packing

# A lobby in which a party faces only strangers counts as having this much more spread.
UNOPPOSED_PARTY = 30
PARTIES_LOOKED_FOR = 40
DEALS = 3
# The search stops after it has looked at this many tickets. The longest-waiting ones have had their turn by then.
MAX_WORK = 400_000
# A try at packing takes about as long as looking at this many tickets.
WORK_OF_A_TRY = 20


class Ticket(Struct, eq=False):
    # The players' positions in the caller's list.
    players: list[int]
    ratings: list[float]
    waited: float = 0.0
    # Empty if any region will do.
    regions: Sequence[str] = ()
    rating: float = 0.0

    def __post_init__(self) -> None:
        self.rating = fsum(self.ratings) / len(self.ratings)


class Tolerance(NamedTuple):
    """The widest spread that a ticket accepts."""

    at_first: float = 60
    per_second: float = 3

    def after(self, waited: float) -> float:
        return self.at_first + self.per_second * waited


ANY_SPREAD = Tolerance(inf, 0)


class Lobby(Struct):
    tickets: list[Ticket]
    # The region whose queue it was drawn from.
    region: str
    packing: Packing

    @property
    def spread(self) -> float:
        return spread_of([rating for ticket in self.tickets for rating in ticket.ratings])

    @property
    def waited(self) -> float:
        return max(ticket.waited for ticket in self.tickets)

    @property
    def has_an_unopposed_party(self) -> bool:
        return len(self.packing) == 2 and [len(ticket.players) > 1 for ticket in self.tickets].count(True) == 1

    @property
    def mismatch(self) -> float:
        """The spread between the tickets. The spread within a party is left out, since no waiting would mend it."""
        spread = spread_of([ticket.rating for ticket in self.tickets for _ in ticket.players])
        return spread + UNOPPOSED_PARTY if self.has_an_unopposed_party else spread

    def is_within(self, tolerance: Tolerance) -> bool:
        """The longest wait decides. Otherwise a steady flow of new tickets could keep an outlier waiting for ever."""
        return self.mismatch <= tolerance.after(self.waited)


def spread_of(ratings: Sequence[float]) -> float:
    mean = fsum(ratings) / len(ratings)
    return sqrt(fsum([(rating - mean) ** 2 for rating in ratings]) / len(ratings))


def form_lobbies(tickets: Sequence[Ticket], sides: int, side_size: int, tolerance: Tolerance) -> list[Lobby]:
    """Return lobbies that share no ticket, the longest-waiting first. No ticket may be larger than a side."""
    search = _Search(sides, side_size)
    lobbies = search.form(tickets, ANY_SPREAD)
    for _ in range(DEALS):
        _deal_again(lobbies)
    lobbies = [lobby for lobby in lobbies if lobby.is_within(tolerance)]
    # A lobby that an outlier spoiled may still hold the makings of a good one.
    placed = {ticket for lobby in lobbies for ticket in lobby.tickets}
    lobbies += search.form([ticket for ticket in tickets if ticket not in placed], tolerance)
    return sorted(lobbies, key=lambda lobby: -lobby.waited)


class _Queue:
    """The tickets that can play in one region, in order of rating."""

    def __init__(self, tickets: list[Ticket]) -> None:
        self._tickets = sorted(tickets, key=_rating)
        self.sizes = Counter(len(ticket.players) for ticket in tickets)

    def remove(self, ticket: Ticket) -> None:
        del self._tickets[self._position(ticket)]
        self.sizes[len(ticket.players)] -= 1

    def nearest_to(self, anchor: Ticket) -> Iterator[Ticket]:
        """Yield the other tickets, the nearest first. Of two that are as near, the one that has waited longer is."""
        tickets = self._tickets
        position = self._position(anchor)
        below = map(tickets.__getitem__, range(position - 1, -1, -1))
        above = map(tickets.__getitem__, range(position + 1, len(tickets)))
        return heapq.merge(below, above, key=lambda ticket: (abs(ticket.rating - anchor.rating), -ticket.waited))

    def _position(self, ticket: Ticket) -> int:
        return self._tickets.index(ticket, bisect_left(self._tickets, ticket.rating, key=_rating))


class _Search:
    def __init__(self, sides: int, side_size: int) -> None:
        self._packer = Packer(sides, side_size)
        self._players = sides * side_size
        self._looked_at = 0

    @property
    def work(self) -> int:
        return self._looked_at + WORK_OF_A_TRY * self._packer.work

    def form(self, tickets: Sequence[Ticket], tolerance: Tolerance) -> list[Lobby]:
        # Among equal ratings, as newcomers have, those who have waited longest then stand next to each other.
        longest_first = sorted(tickets, key=lambda ticket: (-ticket.waited, ticket.rating))
        regions = list(dict.fromkeys(region for ticket in longest_first for region in ticket.regions)) or [""]
        queues = {
            region: _Queue([ticket for ticket in longest_first if region in ticket.regions or not ticket.regions])
            for region in regions
        }
        lobbies = []
        placed: set[Ticket] = set()
        for anchor in longest_first:
            if self.work > MAX_WORK:
                break
            if anchor in placed:
                continue
            options = (self._around(anchor, queues[region], region) for region in anchor.regions or regions)
            acceptable = [lobby for lobby in chain.from_iterable(options) if lobby.is_within(tolerance)]
            if acceptable:
                lobbies.append(min(acceptable, key=lambda lobby: lobby.mismatch))
                placed.update(lobbies[-1].tickets)
                for ticket in lobbies[-1].tickets:
                    for region in ticket.regions or regions:
                        queues[region].remove(ticket)
        return lobbies

    def _around(self, anchor: Ticket, queue: _Queue, region: str) -> Iterator[Lobby]:
        """Yield the tightest lobby around the anchor. If that has a lone party, also yield one with a second."""
        size = len(anchor.players)
        self._looked_at += len(queue.sizes)
        if self.work > MAX_WORK or self._packer.pack(size, queue.sizes - Counter([size])) is None:
            return
        candidates = queue.nearest_to(anchor)
        near: list[Ticket] = []
        players = size
        lobby = None
        for ticket in candidates:
            near.append(ticket)
            players += len(ticket.players)
            if players >= self._players and (lobby := self._fill(anchor, near, region)):
                break
            if self.work > MAX_WORK:
                return
        if lobby is None:
            return
        yield lobby
        if lobby.has_an_unopposed_party:
            reach = abs(near[-1].rating - anchor.rating) + 4 * UNOPPOSED_PARTY
            for ticket in islice(candidates, PARTIES_LOOKED_FOR):
                if abs(ticket.rating - anchor.rating) > reach:
                    break
                near.append(ticket)
                if (
                    len(ticket.players) > 1
                    and (other := self._fill(anchor, near, region))
                    and not other.has_an_unopposed_party
                ):
                    yield other
                    break

    def _fill(self, anchor: Ticket, near: list[Ticket], region: str) -> Lobby | None:
        self._looked_at += len(near)
        packing = self._packer.pack(len(anchor.players), Counter([len(ticket.players) for ticket in near]))
        if packing is None:
            return None
        wanted = Counter(chain.from_iterable(packing))
        chosen = []
        for ticket in (anchor, *near):
            if wanted[len(ticket.players)]:
                wanted[len(ticket.players)] -= 1
                chosen.append(ticket)
        return Lobby(chosen, region, packing)


def _deal_again(lobbies: list[Lobby]) -> None:
    """Give the weakest lobby the weakest tickets, and so on. Each keeps its region and the sizes of its tickets."""
    piles = defaultdict(list)
    for lobby in lobbies:
        for ticket in lobby.tickets:
            piles[lobby.region, len(ticket.players)].append(ticket)
    for pile in piles.values():
        pile.sort(key=_rating, reverse=True)
    for lobby in sorted(lobbies, key=lambda lobby: fsum(chain.from_iterable(each.ratings for each in lobby.tickets))):
        lobby.tickets = [piles[lobby.region, len(ticket.players)].pop() for ticket in lobby.tickets]


def _rating(ticket: Ticket) -> float:
    return ticket.rating
