"""Logistic regression of results on raw forecasts, sides' sizes, parties, roles and each map's roles."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratings.analysis.forecasts.calibration import Fit, Pair
from ratings.engines.advantages import Advantages, Situation

Array = NDArray[np.float64]

# The first three terms. The roles follow, and then the roles of each map.
CONFIDENCE, SIZE, PARTY = range(3)
# Only the most common roles and maps get terms, so that time and memory do not grow with how many there are.
MAX_ROLES = 32
MAX_MAPS = 64
MAX_MAP_TERMS = 256
MAX_STEPS = 50
TOLERANCE = 1e-4


class Priors(NamedTuple):
    """Standard deviations of normal priors. They pull the confidence to 1, and all else to 0."""

    confidence: float = 0.5
    size: float = 1.0
    party: float = 0.5
    role: float = 0.35
    # A map's term is added to the role's, so this pulls a map toward the playlist.
    map: float = 0.2


class Solution(NamedTuple):
    terms: Array
    # The curvature of the loss at the solution, which is the inverse of the terms' covariance.
    precision: Array


class Regression:
    def __init__(self, matches: Collection[list[Pair]], damping: float) -> None:
        self.pairs = [pair for match in matches for pair in match]
        self._damping = damping
        # A match counts once, however many sides it had.
        self._weights = np.array([1 / len(match) for match in matches for _ in match])
        self._offsets = np.array([pair.advantage for pair in self.pairs])
        self.roles: dict[str, int] = {}
        self.maps: dict[str, dict[str, int]] = {}
        self.size = PARTY + 1
        self._choose_terms()
        # Each pair uses only a few terms, so its row lists their numbers and their values.
        self._columns = np.tile([CONFIDENCE, SIZE], (len(self.pairs), 1))
        self._values = np.array([(pair.log_odds, pair.log_size_ratio) for pair in self.pairs]).reshape(-1, 2)
        if any(pair.ahead is not pair.behind for pair in self.pairs):
            terms_of = cache(self.terms_of)
            ahead = np.array([terms_of(pair.ahead) for pair in self.pairs])
            behind = np.array([terms_of(pair.behind) for pair in self.pairs])
            self._columns = np.hstack([self._columns, ahead[:, :, 0], behind[:, :, 0]]).astype(int)
            self._values = np.hstack([self._values, ahead[:, :, 1], -behind[:, :, 1]])

    def terms_of(self, situation: Situation) -> list[tuple[int, float]]:
        """Return the number and the value of the party's, the role's and the map's term. A missing one has value 0."""
        role = self.roles.get(situation.role)
        on_the_map = self.maps.get(situation.map, {}).get(situation.role)
        return [(PARTY, situation.party), *((0, 0.0) if term is None else (term, 1.0) for term in (role, on_the_map))]

    def calibration(self) -> Fit:
        terms = self.solve(Priors()).terms
        return Fit(float(terms[CONFIDENCE]), float(terms[SIZE]), self.advantages(terms, self.maps))

    def advantages(self, terms: Array, maps: Iterable[str]) -> Advantages:
        """Return what the terms make each situation worth, with roles of their own for these maps."""
        roles = {role: float(terms[term]) for role, term in self.roles.items()}
        by_map = {
            name: roles | {role: roles[role] + float(terms[term]) for role, term in self.maps[name].items()}
            for name in maps
        }
        return Advantages(float(terms[PARTY]), roles, by_map)

    def solve(self, priors: Priors) -> Solution:
        """Minimize the loss, which is convex, by Newton's method.

        It starts from a coin toss, where the loss curves most steeply. Each step therefore falls short of the optimum
        and does not overshoot, however wild the raw forecasts are.
        """
        # A model that damps its forecasts may need a correction that many times larger, so its prior is wider.
        widths = [priors.confidence * self._damping, priors.size, priors.party, *[priors.role] * len(self.roles)]
        stiffness = 1 / np.array(widths + [priors.map] * (self.size - len(widths))) ** 2
        terms = np.zeros(self.size)
        centre = np.eye(self.size)[CONFIDENCE]
        for _ in range(MAX_STEPS):
            slope, curvature = self._derivatives(terms)
            slope = slope + stiffness * (terms - centre)
            curvature = curvature + np.diag(stiffness)
            step = np.linalg.solve(curvature, slope)
            if step[CONFIDENCE] > terms[CONFIDENCE]:
                # The confidence may fall to 0, which ignores the ratings, but a negative one would invert them.
                step = np.append(terms[CONFIDENCE], np.linalg.solve(curvature[1:, 1:], slope[1:]))
            terms = terms - step
            if np.abs(step).sum() < TOLERANCE:
                break
        return Solution(terms, curvature)

    def _derivatives(self, terms: Array) -> tuple[Array, Array]:
        columns = self._columns
        values = self._values
        size = self.size
        miss = np.exp(-np.logaddexp(0, (values * terms[columns]).sum(axis=1) + self._offsets))
        pull = self._weights * miss
        curve = pull * (1 - miss)
        slope = -np.bincount(columns.ravel(), (values * pull[:, None]).ravel(), size).astype(float)
        curvature = np.zeros(size * size)
        for column, value in zip(columns.T, values.T, strict=True):
            cells = (column[:, None] * size + columns).ravel()
            curvature += np.bincount(cells, (values * (value * curve)[:, None]).ravel(), size * size)
        return slope, curvature.reshape(size, size)

    def _choose_terms(self) -> None:
        sides = Counter((side.map, side.role) for pair in self.pairs for side in (pair.ahead, pair.behind) if side.role)
        roles = Counter[str]()
        maps = Counter[str]()
        for (map_name, role), count in sides.items():
            roles[role] += count
            if map_name:
                maps[map_name] += count
        self.roles = self._add_terms([role for role, _ in roles.most_common(MAX_ROLES)])
        for map_name, _ in maps.most_common(MAX_MAPS):
            played = [role for role in self.roles if (map_name, role) in sides]
            if played and sum(map(len, self.maps.values())) + len(played) <= MAX_MAP_TERMS:
                self.maps[map_name] = self._add_terms(played)

    def _add_terms(self, roles: list[str]) -> dict[str, int]:
        terms = {role: term for term, role in enumerate(roles, self.size)}
        self.size += len(roles)
        return terms
