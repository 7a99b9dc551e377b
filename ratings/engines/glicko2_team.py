"""Glicko-2 for teams and free-for-alls. Step numbers follow Glickman's "Example of the Glicko-2 system"."""

from collections.abc import Sequence
from math import exp, fsum, hypot, log, pi, sqrt
from typing import Any

from msgspec import Struct

from playlists.rules.glicko2_team import Glicko2TeamRules
from ratings.engines.base import Move, Result, Skill, Skills, Strength, Weighted, logistic, points
from ratings.engines.parameters import Choices
from ratings.engines.uncertain import MAX_DEVIATION, MAX_MOVE, MIN_DEVIATION, SCALE, UncertainEngine

TOLERANCE = 0.000001
MAX_ITERATIONS = 100

# These limits, with MAX_MOVE, keep extreme results from breaking the arithmetic.
MAX_VOLATILITY = 0.1
MIN_SEEDED_VOLATILITY = 0.001
MIN_INFORMATION = 1e-12
MIN_TAU = 1e-6

_G_FACTOR = 3.0 / (pi * SCALE) ** 2


class MatchContext(Struct, gc=False):
    aged_deviations: dict[int, float]
    # Each side's mean rating, and the paper's g of its deviation.
    sides: list[tuple[float, float]]


class Glicko2Team(UncertainEngine[Glicko2TeamRules, MatchContext]):
    choices = {"ratingPeriodDays": Choices([1, 4, 14, 60, 365])}
    start_deviation = MAX_DEVIATION

    def __init__(self, rules: Glicko2TeamRules) -> None:
        super().__init__(rules)
        self._period_seconds = rules.rating_period_days * 86400.0
        self._tau = max(rules.tau, MIN_TAU)

    def seeded_volatility(self, volatility: float | None) -> float | None:
        return volatility and min(max(volatility, MIN_SEEDED_VOLATILITY), MAX_VOLATILITY)

    def prepare(self, result: Result, skills: Skills, now: int) -> MatchContext:
        aged_deviations = {}
        sides = []
        for side in result.sides:
            ratings = []
            variances = []
            for seat in side:
                skill = skills[seat.player]
                deviation = aged_deviations[seat.player] = self._aged_deviation(skill, now)
                ratings.append(skill.rating)
                variances.append(deviation * deviation)
            sides.append((fsum(ratings) / len(side), _g(fsum(variances) / len(side))))
        return MatchContext(aged_deviations, sides)

    def rate_side(
        self, context: MatchContext, side: int, placements: list[int], seats: Weighted, skills: Skills
    ) -> list[Move]:
        # Each opponent is shifted by the player's distance from their own side's mean. That distance cancels,
        # so a whole side shares the sums of steps 3 and 4.
        own_rating, _ = context.sides[side]
        expectations = []
        information_terms = []
        surprise_terms = []
        for other, (rating, g) in enumerate(context.sides):
            if other != side:
                expected = logistic(g * (own_rating - rating) / SCALE)
                expectations.append(expected)
                information_terms.append(g * g * expected * (1.0 - expected))
                surprise_terms.append(g * (points(placements[side], placements[other]) - expected))
        expectation = fsum(expectations) / len(expectations)
        information = fsum(information_terms)
        surprise = fsum(surprise_terms)

        moves = []
        for seat, weight in seats:
            figures = {"expectation": expectation, "deviation": context.aged_deviations[seat.player]}
            moves.append(_update(skills[seat.player], weight * information, weight * surprise, self._tau, figures))
        return moves

    def strength(self, side: Sequence[Skill], now: int) -> Strength:
        mean = fsum([skill.rating for skill in side]) / len(side)
        deviation = sqrt(fsum([self._aged_deviation(skill, now) ** 2 for skill in side]) / len(side))
        return Strength(mean, deviation, len(side))

    def log_odds(self, side: Strength, other: Strength) -> float:
        return _g(hypot(side.deviation, other.deviation) ** 2) * (side.rating - other.rating) / SCALE

    def _aged_deviation(self, skill: Skill, now: int) -> float:
        deviation = skill.deviation
        idle = now - skill.last_played
        if idle > 0:
            drift = skill.volatility * SCALE
            deviation = sqrt(deviation * deviation + idle / self._period_seconds * drift * drift)
        return deviation if MIN_DEVIATION <= deviation <= MAX_DEVIATION else _nearest_limit(deviation)


def _g(squared_deviation: float) -> float:
    return 1.0 / sqrt(1.0 + _G_FACTOR * squared_deviation)


def _nearest_limit(deviation: float) -> float:
    return MIN_DEVIATION if deviation < MIN_DEVIATION else MAX_DEVIATION


def _update(skill: Skill, information: float, surprise: float, tau: float, figures: dict[str, Any]) -> Move:
    """Do steps 5 to 8, and note each limit that applied. `information` is the paper's 1/v, and `surprise` its Δ/v."""
    if information < MIN_INFORMATION:
        information = MIN_INFORMATION
        figures.setdefault("guards", []).append("informationFloor")
    phi: float = figures["deviation"] / SCALE
    volatility = solve_volatility(phi, skill.volatility, surprise / information, 1.0 / information, tau)
    if volatility > MAX_VOLATILITY:
        volatility = MAX_VOLATILITY
        figures.setdefault("guards", []).append("volatilityCap")
    variance = 1.0 / (1.0 / (phi * phi + volatility * volatility) + information)
    change = variance * surprise * SCALE
    if abs(change) > MAX_MOVE:
        change = MAX_MOVE if change > 0.0 else -MAX_MOVE
        figures.setdefault("guards", []).append("moveCap")
    deviation = sqrt(variance) * SCALE
    if not MIN_DEVIATION <= deviation <= MAX_DEVIATION:
        deviation = _nearest_limit(deviation)
        figures.setdefault("guards", []).append("deviationLimit")
    return Move(skill.rating + change, deviation, volatility, figures=figures)


def solve_volatility(phi: float, sigma: float, delta: float, v: float, tau: float) -> float:
    """Find the new volatility by step 5's Illinois iteration. The paper's x is measured here from ln σ²."""
    variance = sigma * sigma
    spread = phi * phi + v
    stiffness = 1.0 / (tau * tau)
    excess = delta * delta - spread

    def f(x: float) -> float:
        candidate = variance * exp(x)
        total = spread + candidate
        return 0.5 * candidate * (excess - candidate) / (total * total) - x * stiffness

    # In step 5.2 the paper steps down by τ until f is positive. With σ and τ within our bounds, one step is enough.
    a = 0.0
    b = log(excess / variance) if excess > 0.0 else -tau
    # Steps 5.3 to 5.5.
    f_a, f_b = f(a), f(b)
    for _ in range(MAX_ITERATIONS):
        if abs(b - a) <= TOLERANCE or f_a == f_b:
            break
        c = a + (a - b) * f_a / (f_b - f_a)
        f_c = f(c)
        if f_c * f_b <= 0.0:
            a, f_a = b, f_b
        else:
            f_a *= 0.5
        b, f_b = c, f_c
    return sigma * exp(0.5 * a)
