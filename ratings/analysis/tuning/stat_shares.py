"""Find which stats say most about a player, in one pass however many there are.

Each player has a running mean of how their stats compare with their team-mates'. Results are then set against the
sides' averages of those means. So a stat counts only if players who do well on it go on to win.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from ratings.analysis.forecasts.regression import Array
from ratings.engines.base import Result
from ratings.engines.stat_readings import distances_in

MAX_TRIED = 16
MAX_KEPT = 4
# A player's running mean starts from this many ordinary games.
PRIOR_GAMES = 2
# A stat is kept at this many standard errors. The fit then tests the stats as a whole.
CLEAR_ERRORS = 2.5
# Keeps a stat that hardly ever differs from looking clear.
RIDGE = 1.0


def stat_shares(results: Iterable[Result], games_with: Counter[str]) -> dict[str, float]:
    """Return a signed weight for each stat that foretells wins. Their sizes add up to 1, unless there are none."""
    names = [name for name, _ in games_with.most_common(MAX_TRIED)]
    squares, with_results = _sums(results, names)
    # Each stat is judged by itself. Several that tell the same are all worth having, as their noise then cancels.
    # A result is 1 or −1, so its variance is at most 1.
    errors = dict(zip(names, (with_results / np.sqrt(squares + RIDGE)).tolist(), strict=True))
    clear = sorted((name for name in names if abs(errors[name]) >= CLEAR_ERRORS), key=lambda name: -abs(errors[name]))
    return as_shares({name: errors[name] for name in clear[:MAX_KEPT]})


def as_shares(weights: dict[str, float]) -> dict[str, float]:
    total = sum(map(abs, weights.values()))
    return {name: weight / total for name, weight in weights.items() if weight}


def _sums(results: Iterable[Result], names: Sequence[str]) -> tuple[Array, Array]:
    squares = np.zeros(len(names))
    with_results = np.zeros(len(names))
    totals: dict[int, Array] = defaultdict(lambda: np.zeros(len(names)))
    games = Counter[int]()
    for result in results:
        means = [
            sum(totals[seat.player] / (games[seat.player] + PRIOR_GAMES) for seat in side) / len(side)
            for side in result.sides
        ]
        pairs = list(combinations(zip(result.placements, means, strict=True), 2))
        leads = np.array([np.sign(other_place - place) * (own - other) for (place, own), (other_place, other) in pairs])
        lead = leads.mean(axis=0)
        squares += lead * lead
        with_results += lead
        by_stat = [distances_in(result, name) for name in names]
        for player in set().union(*by_stat):
            totals[player] += [distances.get(player, 0.0) for distances in by_stat]
            games[player] += 1
    return squares, with_results
