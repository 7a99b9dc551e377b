from collections.abc import Iterable
from functools import cache
from math import fsum
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from ratings.analysis.forecasts.predicting import Entrants, Odds, lead, odds, quality_of
from ratings.analysis.matchmaking.splits import Side, Split, Splitter
from ratings.engines.advantages import party_share, situation_of
from ratings.engines.base import Strength

# Qualities this close count as equal.
ABOUT_EQUAL = 0.005
# After this many steps without a gain, the search accepts a worse split, to escape a local optimum.
PATIENCE = 120


class Effort(NamedTuple):
    # Every split is tried up to this many players or parties: for two sides, and for more.
    exact_up_to: int
    exact_for_many_up_to: int
    # Above that, the search tries this many swaps.
    steps: int


THOROUGH = Effort(exact_up_to=16, exact_for_many_up_to=9, steps=1200)


class Option(NamedTuple):
    sides: Split
    odds: Odds


def balance(
    entrants: Entrants,
    splitter: Splitter,
    wanted: int,
    map_name: str | None = None,
    roles: list[str] | None = None,
    effort: Effort = THOROUGH,
) -> list[Option]:
    """Return up to `wanted` splits, the fairest first. The same lobby always gives the same splits.

    With `roles`, the sides of each split are in that order, and the weaker sides have the better roles.
    """
    scorer = _SplitScorer(entrants, splitter, map_name, roles)
    if len(splitter.groups) <= (effort.exact_up_to if splitter.teams == 2 else effort.exact_for_many_up_to):
        splits: Iterable[Split] = splitter.all()
    else:
        splits = _search(splitter, scorer, wanted, effort.steps)
    qualities = {split: scorer.quality(split) for split in splits}
    chosen: list[Option] = []
    while qualities and len(chosen) < wanted:
        good_enough = max(qualities.values()) - ABOUT_EQUAL
        close = [split for split, quality in qualities.items() if quality >= good_enough]
        best = min(close, key=lambda split: (scorer.clustering(split), -round(qualities[split], 9)))
        del qualities[best]
        sides = scorer.in_order_of_roles(tuple(sorted(tuple(sorted(side)) for side in best)))
        chosen.append(Option(sides, odds(entrants.engine, scorer.strengths(sides), entrants.fit)))
    return sorted(chosen, key=lambda option: -option.odds.quality)


class _SplitScorer:
    def __init__(self, entrants: Entrants, splitter: Splitter, map_name: str | None, roles: list[str] | None) -> None:
        self._engine = entrants.engine
        self._fit = entrants.fit
        self._entrants = entrants
        self._splitter = splitter
        self._map = map_name
        teams = splitter.teams
        self._roles = roles or [""] * teams
        everybody = range(len(entrants.skills))
        self._average = replace(entrants.strength(everybody), players=len(everybody) / teams)
        placed = max(1, self._engine.rules.placement_games)
        newcomers = {player for player in everybody if entrants.skills[player].games < placed}
        by_rating = sorted(set(everybody) - newcomers, key=lambda player: (-entrants.skills[player].rating, player))
        to_spread = newcomers, set(by_rating[:teams]), set(by_rating[: 2 * teams])
        self._has_parties = len(splitter.groups) < splitter.players
        self._strength = cache(self._strength_in_role)
        self.level = cache(self._level)
        situations = [situation_of(map_name, role, 0.0) for role in self._roles]
        worth = [self._lead_over_average(self._average.placed(each, self._engine.advantages)) for each in situations]
        # Positions of the roles, the best first. None if all are worth the same.
        self._best_roles = sorted(range(teams), key=lambda index: -worth[index]) if len(set(worth)) > 1 else None
        self._side_clustering = cache(lambda side: [len(group.intersection(side)) ** 2 for group in to_spread])

    def in_order_of_roles(self, split: Split) -> Split:
        """Give the weakest side the best role, the next weakest the next best, and so on."""
        if self._best_roles is None:
            return split
        by_role = dict(zip(self._best_roles, sorted(split, key=self.level), strict=True))
        return tuple(by_role[index] for index in range(len(split)))

    def strengths(self, sides: Split) -> list[Strength]:
        return list(map(self._strength, sides, self._roles))

    def quality(self, split: Split) -> float:
        strengths = self.strengths(self.in_order_of_roles(split))
        if len(split) > 2:
            return odds(self._engine, strengths, self._fit).quality
        return quality_of(lead(self._engine, strengths[0], strengths[1], self._fit))

    def clustering(self, split: Split) -> tuple[int, ...]:
        """Measure how unevenly a split spreads the newcomers, and then the strongest players. Lower is better."""
        return tuple(map(sum, zip(*map(self._side_clustering, split), strict=True)))

    def cost(self, split: Split) -> tuple[float, tuple[int, ...]]:
        """What the search minimizes. With many sides it is their spread, since quality misses some gains."""
        if len(split) == 2:
            unfairness = 1 - self.quality(split)
        else:
            levels = list(map(self.level, self.in_order_of_roles(split), self._roles))
            mean = fsum(levels) / len(levels)
            unfairness = fsum([(level - mean) ** 2 for level in levels]) ** 0.5
        return max(unfairness, ABOUT_EQUAL / 2), self.clustering(split)

    def _strength_in_role(self, side: Side, role: str) -> Strength:
        party = party_share(self._splitter.parties_in(side)) if self._has_parties else 0.0
        return self._entrants.strength(side, situation_of(self._map, role, party))

    def _level(self, side: Side, role: str = "") -> float:
        return self._lead_over_average(self._strength(side, role))

    def _lead_over_average(self, strength: Strength) -> float:
        return lead(self._engine, strength, self._average, self._fit)


def _search(splitter: Splitter, scorer: _SplitScorer, wanted: int, steps: int) -> list[Split]:
    """Trade players between two sides at a time, and return the best splits that were seen."""
    rng = Random(0)
    split = tuple(sorted(tuple(sorted(side)) for side in next(splitter.all())))
    cost = scorer.cost(split)
    idle = 0
    costs = {split: cost}
    for _ in range(steps):
        sides = rng.sample(split, 2)
        if len(split) > 2:
            weakest_or_strongest = rng.choice((min, max))(split, key=scorer.level)
            if weakest_or_strongest != sides[1]:
                sides[0] = weakest_or_strongest
        if traded := splitter.exchange(sides[0], sides[1], rng):
            tried = tuple(sorted([*(side for side in split if side not in sides), *traded]))
            tried_cost = costs[tried] = costs.get(tried) or scorer.cost(tried)
            idle = 0 if tried_cost < cost else idle + 1
            if tried_cost <= cost or idle > PATIENCE:
                if idle > PATIENCE:
                    idle = 0
                split, cost = tried, tried_cost
    return sorted(costs, key=costs.__getitem__)[: wanted + 5]
