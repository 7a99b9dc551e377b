"""The fairest splits of a lobby: of all there are for a small one, and of a bounded search for a large one."""

from collections.abc import Iterable
from functools import cache
from math import fsum
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from ratings.forecasts.predicting import Entrants, Odds, lead, odds, quality_of
from ratings.forecasts.splits import Side, Split, Splitter

# Of players or parties, for two sides and for more.
EXACT_UP_TO, EXACT_FOR_MANY_UP_TO = 16, 9
# Qualities this close count as equal.
ABOUT_EQUAL = 0.005
SEARCH_STEPS = 1200
# So many steps without a gain, and the search takes a step downhill.
PATIENCE = 120


class Option(NamedTuple):
    sides: Split
    odds: Odds


def balance(entrants: Entrants, splitter: Splitter, wanted: int) -> list[Option]:
    """The fairest first. The same lobby gives the same splits."""
    judge = _Judge(entrants, splitter.teams)
    if len(splitter.groups) <= (EXACT_UP_TO if splitter.teams == 2 else EXACT_FOR_MANY_UP_TO):
        splits: Iterable[Split] = splitter.all()
    else:
        splits = _search(splitter, judge, wanted)
    qualities = {split: judge.quality(split) for split in splits}
    chosen: list[Option] = []
    while qualities and len(chosen) < wanted:
        good_enough = max(qualities.values()) - ABOUT_EQUAL
        close = [split for split, quality in qualities.items() if quality >= good_enough]
        best = min(close, key=lambda split: (judge.lumpiness(split), -round(qualities[split], 9)))
        del qualities[best]
        sides = tuple(sorted(tuple(sorted(side)) for side in best))
        chosen.append(Option(sides, judge.odds(sides)))
    return sorted(chosen, key=lambda option: -option.odds.quality)


class _Judge:
    def __init__(self, entrants: Entrants, teams: int) -> None:
        self._engine, self._fit = entrants.engine, entrants.fit
        everybody = range(len(entrants.skills))
        self._average = replace(entrants.strength(everybody), players=len(everybody) / teams)
        placed = max(1, self._engine.rules.placement_games)
        newcomers = {each for each in everybody if entrants.games[each] < placed}
        by_rating = sorted(set(everybody) - newcomers, key=lambda each: (-entrants.skills[each].rating, each))
        to_spread = newcomers, set(by_rating[:teams]), set(by_rating[: 2 * teams])
        self._strength = cache(entrants.strength)
        self.level = cache(self._level)
        self._lumps = cache(lambda side: [len(some.intersection(side)) ** 2 for some in to_spread])

    def odds(self, split: Split) -> Odds:
        return odds(self._engine, list(map(self._strength, split)), self._fit)

    def quality(self, split: Split) -> float:
        if len(split) > 2:
            return self.odds(split).quality
        return quality_of(lead(self._engine, self._strength(split[0]), self._strength(split[1]), self._fit))

    def lumpiness(self, split: Split) -> tuple[int, ...]:
        """How unevenly it spreads the newcomers, and then the strongest."""
        return tuple(map(sum, zip(*map(self._lumps, split), strict=True)))

    def cost(self, split: Split) -> tuple[float, tuple[int, ...]]:
        """For the search. Among many sides, their spread falls with each good trade, where the quality may not."""
        if len(split) == 2:
            unfairness = 1 - self.quality(split)
        else:
            levels = list(map(self.level, split))
            mean = fsum(levels) / len(levels)
            unfairness = fsum([(level - mean) ** 2 for level in levels]) ** 0.5
        return max(unfairness, ABOUT_EQUAL / 2), self.lumpiness(split)

    def _level(self, side: Side) -> float:
        return lead(self._engine, self._strength(side), self._average, self._fit)


def _search(splitter: Splitter, judge: _Judge, wanted: int) -> list[Split]:
    """Trades players between two sides at a time, and keeps the best splits that it meets."""
    dice, split = Random(0), tuple(sorted(tuple(sorted(side)) for side in next(splitter.all())))
    cost, idle = judge.cost(split), 0
    met = {split: cost}
    for _ in range(SEARCH_STEPS):
        sides = dice.sample(split, 2)
        if len(split) > 2 and (extreme := dice.choice((min, max))(split, key=judge.level)) != sides[1]:
            sides[0] = extreme
        if traded := splitter.exchange(sides[0], sides[1], dice):
            tried = tuple(sorted([*(side for side in split if side not in sides), *traded]))
            its_cost = met[tried] = met.get(tried) or judge.cost(tried)
            idle = 0 if its_cost < cost else idle + 1
            if its_cost <= cost or idle > PATIENCE:
                split, cost, idle = tried, its_cost, idle * (idle <= PATIENCE)
    return sorted(met, key=met.__getitem__)[: wanted + 5]
