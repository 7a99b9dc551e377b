"""Find which stats say most about a player, in one pass however many there are.

Each player has a running mean of how their stats compare with their team-mates'. Results are then regressed on the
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
# Keeps two stats that always agree from making the regression singular.
RIDGE = 1.0


def stat_shares(results: Iterable[Result], games_with: Counter[str]) -> dict[str, float]:
    """Return a signed weight for each stat that foretells wins. Their sizes add up to 1, unless there are none."""
    names = [name for name, _ in games_with.most_common(MAX_TRIED)]
    squares, with_results = _normal_equations(results, names)
    kept = list(range(len(names)))
    while kept:
        covariance = np.linalg.inv(squares[np.ix_(kept, kept)] + RIDGE * np.eye(len(kept)))
        weights = covariance @ with_results[kept]
        # A result is 1 or −1, so its variance is at most 1.
        errors = np.abs(weights) / np.sqrt(np.diag(covariance))
        if len(kept) <= MAX_KEPT and errors.min() >= CLEAR_ERRORS:
            return {
                names[index]: float(weight / np.abs(weights).sum()) for index, weight in zip(kept, weights, strict=True)
            }
        del kept[errors.argmin()]
    return {}


def _normal_equations(results: Iterable[Result], names: Sequence[str]) -> tuple[Array, Array]:
    squares = np.zeros((len(names), len(names)))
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
        squares += leads.T @ leads / len(pairs)
        with_results += leads.mean(axis=0)
        by_stat = [distances_in(result, name) for name in names]
        for player in set().union(*by_stat):
            totals[player] += [distances.get(player, 0.0) for distances in by_stat]
            games[player] += 1
    return squares, with_results
