"""The next round of a club night: who sits out, and who plays whom."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, combinations, product
from random import Random
from statistics import fmean

from ratings.analysis.forecasts.predicting import Entrants
from ratings.analysis.matchmaking.lobbies import ANY_SPREAD, Ticket, spread_of
from ratings.analysis.matchmaking.matchmaking import matchmake
from ratings.models.nights import Round, Sides

# What each earlier meeting tonight costs. A gap between the sides of one standard deviation of the ratings costs 1.
SAME_PARTNER = 6.0
SAME_OPPONENTS = 12.0
# A strong and a weak player are even with two average ones, but four of a kind have the better game.
WEIGHT_OF_THE_SPREAD = 0.3
MOST_PASSES = 10
LUCK_IN_ROUNDS = 2.5


def who_sits_out(present: Sequence[int], places: int, earlier: Iterable[Round]) -> list[int]:
    """Choose those who have sat out least, and among them those who have played the most rounds in a row."""
    rests = Counter[int]()
    in_a_row = Counter[int]()
    here: set[int] = set()

    def welcome(players: Iterable[int]) -> None:
        # Somebody who comes late does not owe the rests that they missed.
        fewest = min((rests[player] for player in here), default=0)
        for player in set(players) - here:
            rests[player] = max(rests[player], fewest)
            in_a_row[player] = 0
        here.clear()
        here.update(players)

    for played in earlier:
        welcome([*played.playing, *played.resting])
        in_a_row.update(played.playing)
        for player in played.resting:
            rests[player] += 1
            in_a_row[player] = 0
    welcome(present)
    # Without a little luck, a club in which half sit out would split into two groups that never meet.
    dice = Random(rests.total())
    in_turn = sorted(present, key=lambda player: (rests[player], LUCK_IN_ROUNDS * dice.random() - in_a_row[player]))
    return in_turn[: len(present) - places]


def pair_up(entrants: Entrants, players: Sequence[int], side_size: int, earlier: Iterable[Sides]) -> list[Sides]:
    """Return matches for all of these players, the strongest first. They are in the order of the entrants."""
    ratings = dict(zip(players, (skill.rating for skill in entrants.skills), strict=True))
    unit = spread_of(list(ratings.values())) or 1.0
    as_partners = Counter[frozenset[int]]()
    as_opponents = Counter[frozenset[int]]()
    for first, second in earlier:
        as_partners.update(map(frozenset, chain(combinations(first, 2), combinations(second, 2))))
        as_opponents.update(map(frozenset, product(first, second)))

    @cache
    def cost(seats: tuple[int, ...]) -> float:
        first, second = seats[:side_size], seats[side_size:]
        gap = fmean(ratings[player] for player in first) - fmean(ratings[player] for player in second)
        spread = spread_of([ratings[player] for player in seats])
        partners = SAME_PARTNER * (as_partners[frozenset(first)] + as_partners[frozenset(second)])
        # In doubles, meeting one of the two again is hard to avoid, and matters much less than meeting both.
        met = fmean(as_opponents[frozenset(pair)] for pair in product(first, second))
        opponents = SAME_OPPONENTS * met**2 / side_size
        return (gap**2 + WEIGHT_OF_THE_SPREAD * spread**2) / unit**2 + partners + opponents

    tickets = [Ticket([index], [ratings[player]]) for index, player in enumerate(players)]
    evenest = matchmake(entrants, tickets, 2, side_size, ANY_SPREAD)
    seats = [players[index] for match in evenest for side in match.sides for index in side]
    _swap_while_it_helps(seats, 2 * side_size, cost)
    tables = [seats[start : start + 2 * side_size] for start in range(0, len(seats), 2 * side_size)]
    tables.sort(key=lambda table: -sum(map(ratings.__getitem__, table)))
    return [(table[:side_size], table[side_size:]) for table in tables]


def _swap_while_it_helps(seats: list[int], table_size: int, cost: Callable[[tuple[int, ...]], float]) -> None:
    def cost_around(*positions: int) -> float:
        starts = {position - position % table_size for position in positions}
        return sum(cost(tuple(seats[start : start + table_size])) for start in starts)

    for _ in range(MOST_PASSES):
        before = list(seats)
        for one, other in combinations(range(len(seats)), 2):
            unswapped = cost_around(one, other)
            seats[one], seats[other] = seats[other], seats[one]
            if cost_around(one, other) > unswapped - 1e-9:
                seats[one], seats[other] = seats[other], seats[one]
        if seats == before:
            return
