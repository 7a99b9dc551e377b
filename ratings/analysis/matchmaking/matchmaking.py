"""From a queue to matches: choose the lobbies, and split each into even sides."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from integrations.refusal import Refusal
from ratings.analysis.forecasts.predicting import Entrants, Odds, predict
from ratings.analysis.matchmaking.balancing import Effort, balance
from ratings.analysis.matchmaking.lobbies import Lobby, Ticket, Tolerance, form_lobbies
from ratings.analysis.matchmaking.splits import Split, Splitter
from ratings.engines.base import Result, Seat

# A lobby's ratings are close, so a short search is enough. It keeps the time in proportion to the players.
EXACT_UP_TO = 8
STEPS_PER_PLAYER = 4


class Match(NamedTuple):
    lobby: Lobby
    sides: list[list[int]]
    odds: Odds

    @property
    def region(self) -> str | None:
        """None if any region will do for all of its tickets."""
        return self.lobby.region if any(ticket.regions for ticket in self.lobby.tickets) else None


def matchmake(
    entrants: Entrants,
    tickets: Sequence[Ticket],
    sides: int,
    side_size: int,
    tolerance: Tolerance,
    limit: int | None = None,
) -> list[Match]:
    """The tickets' players are positions among the entrants. The same queue always gives the same matches."""
    matches = []
    for lobby in form_lobbies(tickets, sides, side_size, tolerance)[:limit]:
        split = _even_sides(entrants, lobby)
        parties = {player: number for number, ticket in enumerate(lobby.tickets) for player in ticket.players}
        seats = [[Seat(player, party=parties[player]) for player in side] for side in split]
        matches.append(Match(lobby, split, predict(entrants, Result(seats, [1] * sides))))
    return matches


def _even_sides(entrants: Entrants, lobby: Lobby) -> list[list[int]]:
    tickets = sorted(lobby.tickets, key=lambda ticket: (-len(ticket.players), -ticket.rating))
    if len(tickets) == len(lobby.packing):
        return [ticket.players for ticket in tickets]
    players = [player for ticket in tickets for player in ticket.players]
    local = {player: index for index, player in enumerate(players)}
    groups = [[local[player] for player in ticket.players] for ticket in tickets]
    in_the_lobby = entrants._replace(skills=[entrants.skills[player] for player in players])
    effort = Effort(EXACT_UP_TO, EXACT_UP_TO, STEPS_PER_PLAYER * len(players))
    # The two largest parties face each other, if the rest can then be fitted in.
    opposed = [[[groups[0][0], groups[1][0]]]] if len(groups[1]) > 1 else []
    split = _as_packed(groups, lobby)
    for apart in (*opposed, []):
        with suppress(Refusal):
            splitter = Splitter(len(players), len(lobby.packing), groups, apart, max_dead_ends=effort.steps)
            split = balance(in_the_lobby, splitter, 1, effort=effort)[0].sides
            break
    return [[players[index] for index in side] for side in split]


def _as_packed(groups: list[list[int]], lobby: Lobby) -> Split:
    """The split that showed the lobby to be possible. It stands if the search for an even one finds none in time."""
    left = list(groups)

    def take(size: int) -> list[int]:
        return left.pop([len(group) for group in left].index(size))

    return tuple(tuple(player for size in side for player in take(size)) for side in lobby.packing)
