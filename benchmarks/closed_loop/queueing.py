"""Players queue in parties and in two regions, and play the matches that a matchmaker forms from their ratings."""

from collections.abc import Callable
from itertools import count
from statistics import fmean
from typing import NamedTuple

from benchmarks.closed_loop.game import LAUNCH, Rater
from benchmarks.closed_loop.worlds import Person, Population, World
from integrations.times import SECOND
from ratings.analysis.matchmaking.lobbies import Ticket, Tolerance, form_lobbies, spread_of

WAVE_SECONDS = 5
PARTY_SIZES = [1] * 14 + [2] * 4 + [3, 5]
REGIONS = [["eu"], ["eu"], ["us"], ["us"], ["eu", "us"]]

# The tickets of each side of a match.
Sides = list[list[Ticket]]
# It gets the queue, and the seconds since the launch.
Matchmaker = Callable[[list[Ticket], int], list[Sides]]


class Waves(NamedTuple):
    mean_wait: float
    longest_wait: float
    spread: float
    # Of the matches that had a party, the share in which only one side had one.
    unopposed: float


def ours(world: World, tolerance: Tolerance) -> Matchmaker:
    def form(queue: list[Ticket], now: int) -> list[Sides]:
        matches = []
        for lobby in form_lobbies(queue, world.sides, world.side_size, tolerance):
            sides = _fit_into_sides(world, sorted(lobby.tickets, key=lambda ticket: -len(ticket.players)))
            left = list(lobby.tickets)
            packed = [
                [left.pop([len(each.players) for each in left].index(size)) for size in side] for side in lobby.packing
            ]
            matches.append(sides or packed)
        return matches

    return form


def sorting_and_cutting(world: World, every: int) -> Matchmaker:
    """Every so many seconds, sort each region's tickets by rating and cut them into lobbies."""

    def form(queue: list[Ticket], now: int) -> list[Sides]:
        matches: list[Sides] = []
        for region in ("eu", "us") if now % every == 0 else ():
            placed = {ticket for sides in matches for side in sides for ticket in side}
            line = [ticket for ticket in queue if region in ticket.regions and ticket not in placed]
            # The ends take turns, or the strongest players would always be the ones left over.
            line.sort(key=lambda ticket: ticket.rating, reverse=now // every % 2 == 0)
            while line:
                sides = _fit_into_sides(world, line)
                taken = [ticket for side in sides for ticket in side] or line[:1]
                line = [ticket for ticket in line if ticket not in taken]
                matches += [sides] if sides else []
        return matches

    return form


def _fit_into_sides(world: World, line: list[Ticket]) -> Sides:
    """Give each ticket in turn to the emptiest side, and pass over one that does not fit."""
    sides: Sides = [[] for _ in range(world.sides)]
    room = [world.side_size] * world.sides
    for ticket in line:
        emptiest = room.index(max(room))
        if len(ticket.players) <= room[emptiest]:
            sides[emptiest].append(ticket)
            room[emptiest] -= len(ticket.players)
        if not any(room):
            return sides
    return []


def run_queue(world: World, rater: Rater, matchmaker: Matchmaker, tickets_a_wave: int, seed: int) -> Waves:
    """The figures are of the second half of the matches."""
    population = Population(world, seed)
    dice = population.dice
    queue: dict[Ticket, list[Person]] = {}
    waits: list[float] = []
    spreads: list[float] = []
    unopposed = []
    played = 0
    for now in count(0, WAVE_SECONDS):
        queued = {person.id for party in queue.values() for person in party}
        idle = [person for person in population.next_queue() if person.id not in queued]
        for size in dice.choices([size for size in PARTY_SIZES if size <= world.side_size], k=tickets_a_wave):
            if party := [idle.pop() for _ in range(min(size, len(idle)))]:
                players = [person.id for person in party]
                queue[Ticket(players, list(map(rater.rating, party)), regions=dice.choice(REGIONS))] = party
        for sides in matchmaker(list(queue), now):
            tickets = [ticket for side in sides for ticket in side]
            if played >= world.matches / 2:
                waits += [ticket.waited for ticket in tickets for _ in ticket.players]
                spreads.append(spread_of([rating for ticket in tickets for rating in ticket.ratings]))
                if with_a_party := [side for side in sides if len(side) < world.side_size]:
                    unopposed.append(len(with_a_party) == 1)
            people = [[person for ticket in side for person in queue.pop(ticket)] for side in sides]
            played += 1
            rater.rate(population.play(people), people, LAUNCH + now * SECOND + played)
        if played >= world.matches:
            break
        for ticket in queue:
            ticket.waited += WAVE_SECONDS
    return Waves(fmean(waits), max(waits), fmean(spreads), fmean(unopposed or [0]))
