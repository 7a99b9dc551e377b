"""Form lobbies from a rater's numbers, play them, and measure how fair they really were."""

from collections import defaultdict
from itertools import combinations
from statistics import fmean
from typing import NamedTuple, Protocol

from benchmarks.closed_loop.worlds import Person, Population, World, true_chance
from integrations.times import DAY_SECONDS, SECOND
from ratings.engines.base import Result

# 15 January 2030. A run then crosses the end of a quarter, with its reset.
LAUNCH = 1_894_665_600 * SECOND
FIRST_GAMES = 10
SETTLED_GAMES = 20
ESTABLISHED_GAMES = 100


class Rater(Protocol):
    def rating(self, person: Person) -> float: ...
    def deviation(self, person: Person) -> float | None: ...
    def rate(self, result: Result, sides: list[list[Person]], at: int) -> None: ...


class Figures(NamedTuple):
    # The share of pairs of sides whose true chance was outside 35% to 65%.
    lopsided: float
    novices_chance: float
    # The share of true skills within two deviations. None for a rater whose scale is not the world's.
    covered: float | None
    # How far second accounts were above their lobbies, in their games 20 to 50.
    second_accounts_lead: float | None
    padders_gain: float | None
    # After each tenth of the run: the mean rating of established players, and their mean true skill.
    means: list[tuple[float, float]]


def run(world: World, rater: Rater, seed: int) -> Figures:
    """The figures are of the second half of the matches."""
    population = Population(world, seed)
    seen: dict[str, list[float]] = defaultdict(list)
    means = []
    played = 0
    while played < world.matches:
        for sides in lobbies(population, rater):
            if played >= world.matches / 2:
                _judge(sides, seen)
            at = LAUNCH + int(played * DAY_SECONDS / world.matches_a_day) * SECOND
            rater.rate(population.play(sides), sides, at)
            played += 1
            if played % (world.matches // 10) == 0:
                if established := [person for person in population.people if person.games >= ESTABLISHED_GAMES]:
                    means.append((fmean(map(rater.rating, established)), fmean(person.skill for person in established)))
                if played > world.matches / 2:
                    _check_ratings(population, rater, seen)
    lopsided, novices, lead = fmean(seen["lopsided"]), fmean(seen["novices"]), _mean(seen["second accounts"])
    return Figures(lopsided, novices, _mean(seen["covered"]), lead, _mean(seen["padders"]), means)


def lobbies(population: Population, rater: Rater) -> list[list[list[Person]]]:
    """Sort the queue by rating and cut it into lobbies. The sides of each pick in turn, forward and then back."""
    world = population.world
    queue = sorted(population.next_queue(), key=rater.rating)
    size = world.sides * world.side_size
    order = [*range(world.sides), *reversed(range(world.sides))]
    lobbies = []
    for start in range(0, len(queue), size):
        sides: list[list[Person]] = [[] for _ in range(world.sides)]
        for pick, person in enumerate(queue[start : start + size]):
            sides[order[pick % len(order)]].append(person)
        lobbies.append(sides)
    return lobbies


def lopsided_share(sides: list[list[Person]]) -> float:
    return fmean(abs(true_chance(*pair) - 0.5) > 0.15 for pair in combinations(sides, 2))


def _judge(sides: list[list[Person]], seen: dict[str, list[float]]) -> None:
    seen["lopsided"].append(lopsided_share(sides))
    level = fmean(person.skill for side in sides for person in side)
    for side in sides:
        for person in side:
            if person.is_novice and person.games < FIRST_GAMES:
                seen["novices"].append(fmean(true_chance(side, other) for other in sides if other is not side))
            elif person.is_second_account and SETTLED_GAMES <= person.games < 50:
                seen["second accounts"].append(person.skill - level)


def _check_ratings(population: Population, rater: Rater, seen: dict[str, list[float]]) -> None:
    """A rating means something only beside the others, so the mean error is taken away."""
    rated = [person for person in population.people if person.games]
    offset = fmean(rater.rating(person) - person.skill for person in rated if not person.pads)
    for person in rated:
        error = rater.rating(person) - person.skill - offset
        deviation = rater.deviation(person)
        if deviation is not None and not person.pads:
            seen["covered"].append(abs(error) <= 2 * deviation)
        elif deviation is not None and person.games >= SETTLED_GAMES:
            seen["padders"].append(error)


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None
