from collections import Counter, defaultdict
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from ratings.analysis.forecasts.regression import CONFIDENCE, PARTY, SIZE, Array, Priors, Regression
from ratings.engines.advantages import Advantages, Situation

# An effect that passes the test below is reported at its full size, so these priors hardly pull.
WIDE = Priors(party=2.0, role=1.0, map=1.0)
# An effect is clear if the summed log loss is this much worse without it. Luck does that once in 600 histories.
CLEAR_LOSS = 5.0
# A single difference between two roles is clear at this many standard errors.
CLEAR_ERRORS = 3.0
PAIRINGS_A_MAP = 3


class Edge(NamedTuple):
    """How much better one role does than another, on one map or else on all other maps."""

    map: str
    better: str
    worse: str
    log_odds: float
    is_clear: bool


class ClearAdvantages(NamedTuple):
    # In log-odds.
    advantages: Advantages
    edges: list[Edge]


class _Effect(NamedTuple):
    terms: list[int]
    # The effect is kept if it lowers the loss by more than this.
    cost: float
    map: str = ""


def clear_advantages(regression: Regression) -> ClearAdvantages:
    """Add the effect that lowers the loss most, until none is left that lowers it clearly.

    The loss is taken to be quadratic around the fit with every term, so no choice needs another pass over the matches.
    """
    solution = regression.solve(WIDE)
    pull = solution.precision @ solution.terms

    def gain(terms: list[int]) -> float:
        return float(pull[terms] @ np.linalg.solve(solution.precision[np.ix_(terms, terms)], pull[terms])) / 2

    kept = [CONFIDENCE, SIZE]
    maps = []
    effects = _effects(regression)
    while effects:
        best = max(effects, key=lambda effect: gain(kept + effect.terms) - effect.cost)
        if gain(kept + best.terms) - gain(kept) < best.cost:
            break
        effects.remove(best)
        kept += best.terms
        if best.map:
            maps.append(best.map)

    covariance = np.zeros_like(solution.precision)
    covariance[np.ix_(kept, kept)] = np.linalg.inv(solution.precision[np.ix_(kept, kept)])
    terms = covariance @ pull
    edges = _edges(regression, terms, covariance, maps)
    return ClearAdvantages(_from_zero(regression, regression.advantages(terms, maps)), edges)


def _effects(regression: Regression) -> list[_Effect]:
    def cost(roles: dict[str, int]) -> float:
        # Each further role is one more chance to fit luck.
        return CLEAR_LOSS + max(0, len(roles) - 2)

    effects = [_Effect([PARTY], CLEAR_LOSS), _Effect(list(regression.roles.values()), cost(regression.roles))]
    for name, roles in regression.maps.items():
        # So is each further map. A lone map must still give way to the playlist's roles, which say the same.
        effects.append(_Effect(list(roles.values()), cost(roles) + log(len(regression.maps) + 1), name))
    return effects


def _edges(regression: Regression, terms: Array, covariance: Array, maps: list[str]) -> list[Edge]:
    """Compare the roles that meet most often, on each of these maps and then on all the others."""
    pairings: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for pair in regression.pairs:
        if pair.ahead.role != pair.behind.role:
            played_on = pair.ahead.map or pair.behind.map
            pairings[played_on if played_on in maps else ""][tuple(sorted((pair.ahead.role, pair.behind.role)))] += 1
    edges = []
    for name in ["", *maps]:
        for (first, second), _ in pairings[name].most_common(PAIRINGS_A_MAP):
            contrast = np.zeros(regression.size)
            for role, sign in ((first, 1), (second, -1)):
                for term, value in regression.terms_of(Situation(name, role)):
                    contrast[term] += sign * value
            lead = float(contrast @ terms)
            error = sqrt(max(0.0, float(contrast @ covariance @ contrast)))
            better, worse = (first, second) if lead > 0 else (second, first)
            edges.append(Edge(name, better, worse, abs(lead), abs(lead) > CLEAR_ERRORS * error))
    return edges


def _from_zero(regression: Regression, advantages: Advantages) -> Advantages:
    """Give the worst role 0, since only differences count. A side without a role already has 0, if there is one."""
    if any(bool(pair.ahead.role) != bool(pair.behind.role) for pair in regression.pairs):
        return advantages

    def shifted(roles: dict[str, float]) -> dict[str, float]:
        return {role: worth - min(roles.values()) for role, worth in roles.items()}

    maps = {
        name: shifted({role: roles[role] for role in regression.maps[name]}) for name, roles in advantages.maps.items()
    }
    return Advantages(advantages.party, shifted(advantages.roles), maps)
