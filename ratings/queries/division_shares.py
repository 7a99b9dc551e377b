"""Turn each division's share of the ranked players into the score at which it starts, and back."""

from collections import Counter
from collections.abc import Sequence
from math import floor
from typing import NamedTuple

from playlists.rules import Rules
from playlists.rules.base import RATING_BOUND, Division
from ratings.queries.boards import Board

# A division that nobody reaches starts at least this far above the one below it.
EMPTY_STEP = 100


class Shares(NamedTuple):
    # Each division's own share of the players, from the highest division down.
    by_division: list[tuple[str, float]]
    # The division of everybody else, or "" if they have none.
    rest: str


def count_by_division(board: Board, rules: Rules) -> Counter[Division | None]:
    """Count the ranked players in each division, as these rules would divide them."""
    return Counter(rules.division_at(*row) for row in board.ranked.values_list("score", "held").iterator())


def shares_of(board: Board) -> Shares | None:
    counts = count_by_division(board, board.rules)
    if not (counts and board.rules.divisions):
        return None
    highest_first = sorted(board.rules.divisions, key=lambda division: -division.start)
    rest = "" if counts[None] else highest_first.pop().name
    return Shares([(division.name, counts[division] / counts.total()) for division in highest_first], rest)


def draw_lines(shares: Shares, scores: Sequence[float], rules: Rules) -> tuple[Division, ...]:
    """Return divisions that give these scores these shares, the lowest first. `scores` must not be empty."""
    best_first = sorted(scores, reverse=True)
    reaching = []
    total = 0.0
    count = 0
    for _, share in shares.by_division:
        total += share
        # On a small board, a small share is still one player.
        count = min(len(scores), max(round(total * len(scores)), count + (share > 0)))
        reaching.append(count)
    divisions = []
    start = 0 if rules.rank_points else -RATING_BOUND
    if shares.rest:
        divisions.append(Division(shares.rest, float(start)))
    for (name, _), count in reversed(list(zip(shares.by_division, reaching, strict=True))):
        wanted = floor(best_first[count - 1]) if count else max(floor(best_first[0]) + 1, start + EMPTY_STEP)
        start = max(wanted, start + 1)
        divisions.append(Division(name, float(start)))
    return tuple(divisions)
