"""Glicko-2 for teams and free-for-alls. Step numbers are those of Glickman's "Example of the Glicko-2 system"."""

from collections.abc import Sequence
from math import exp, fsum, hypot, log, pi, sqrt
from typing import Any, NamedTuple

from playlists.rules import Glicko2TeamRules
from ratings.engines.base import Engine, Move, Result, Skill, Skills, Strength, Weighted, logistic, points

SCALE = 173.7178
MIN_DEVIATION, MAX_DEVIATION = 30.0, 350.0
TOLERANCE = 0.000001
MAX_STEPS = 100

# The guards. Without them, repeated free-for-alls among a small pool overflow.
MAX_VOLATILITY = 0.1
MAX_MOVE = 700.0
MIN_INFORMATION = 1e-12
MIN_TAU = 1e-6


class Field(NamedTuple):
    aged_deviations: dict[int, float]
    ratings: list[float]
    attenuations: list[float]


class Glicko2Team(Engine[Glicko2TeamRules, Field]):
    tracks_uncertainty = True
    start_deviation = MAX_DEVIATION

    def survey(self, result: Result, skills: Skills, now: int) -> Field:
        field = Field({}, [], [])
        for side in result.sides:
            members = [skills[seat.player] for seat in side]
            deviations = self._aged(members, now)
            field.aged_deviations.update(zip([seat.player for seat in side], deviations, strict=True))
            strength = _strength(members, deviations)
            field.ratings.append(strength.rating)
            field.attenuations.append(_g(strength.deviation))
        return field

    def rate_side(self, field: Field, side: int, placements: list[int], seats: Weighted, skills: Skills) -> list[Move]:
        # Each opponent is shifted by the player's distance from their own side's mean. That distance cancels,
        # so a whole side shares the sums of steps 3 and 4.
        own_rating, own_place = field.ratings[side], placements[side]
        expectations, information_terms, surprise_terms = [], [], []
        for other, (rating, g) in enumerate(zip(field.ratings, field.attenuations, strict=True)):
            if other != side:
                expected = logistic(g * (own_rating - rating) / SCALE)
                expectations.append(expected)
                information_terms.append(g * g * expected * (1 - expected))
                surprise_terms.append(g * (points(own_place, placements[other]) - expected))
        expectation = fsum(expectations) / len(expectations)
        information, surprise = fsum(information_terms), fsum(surprise_terms)
        tau = max(self.rules.tau, MIN_TAU)
        aged = field.aged_deviations
        return [
            _update(skills[seat.player], aged[seat.player], weight * information, weight * surprise, tau, expectation)
            for seat, weight in seats
        ]

    def strength(self, side: Sequence[Skill], now: int) -> Strength:
        return _strength(side, self._aged(side, now))

    def log_odds(self, side: Strength, other: Strength) -> float:
        return _g(hypot(side.deviation, other.deviation)) * (side.rating - other.rating) / SCALE

    def score(self, rating: float, deviation: float) -> float:
        return rating - 2 * deviation

    def at_score(self, score: float, deviation: float) -> tuple[float, float]:
        return score + 2 * deviation, score

    def _aged(self, side: Sequence[Skill], now: int) -> list[float]:
        period = self.rules.rating_period_days * 86400
        deviations = []
        for skill in side:
            deviation = skill.deviation
            if now > skill.last_played:
                drift = skill.volatility * SCALE
                deviation = sqrt(deviation * deviation + (now - skill.last_played) / period * drift * drift)
            deviations.append(_within_limits(deviation))
        return deviations


def _strength(side: Sequence[Skill], deviations: list[float]) -> Strength:
    size = len(side)
    return Strength(
        fsum([skill.rating for skill in side]) / size, sqrt(fsum([each * each for each in deviations]) / size), size
    )


def _g(deviation: float) -> float:
    phi = deviation / SCALE
    return 1 / sqrt(1 + 3 * phi * phi / (pi * pi))


def _within_limits(deviation: float) -> float:
    return MAX_DEVIATION if deviation > MAX_DEVIATION else MIN_DEVIATION if deviation < MIN_DEVIATION else deviation


def _update(
    skill: Skill, deviation: float, information: float, surprise: float, tau: float, expectation: float
) -> Move:
    """Steps 5 to 8. `information` is the paper's 1/v, and `surprise` its Δ/v."""
    guards = []
    if information < MIN_INFORMATION:
        information = MIN_INFORMATION
        guards.append("informationFloor")
    phi = deviation / SCALE
    volatility = solve_volatility(phi, skill.volatility, surprise / information, 1 / information, tau)
    if volatility > MAX_VOLATILITY:
        volatility = MAX_VOLATILITY
        guards.append("volatilityCap")
    variance = 1 / (1 / (phi * phi + volatility * volatility) + information)
    change = variance * surprise * SCALE
    if not -MAX_MOVE <= change <= MAX_MOVE:
        change = MAX_MOVE if change > 0 else -MAX_MOVE
        guards.append("moveCap")
    unbounded = sqrt(variance) * SCALE
    new_deviation = _within_limits(unbounded)
    if new_deviation != unbounded:
        guards.append("deviationLimit")
    figures: dict[str, Any] = {"expectation": expectation, "deviation": deviation}
    if guards:
        figures["guards"] = guards
    return Move(skill.rating + change, new_deviation, volatility, figures)


def solve_volatility(phi: float, sigma: float, delta: float, v: float, tau: float) -> float:
    """Step 5: the Illinois iteration."""
    start = log(sigma * sigma)
    spread = phi * phi + v
    excess = delta * delta - spread
    tau_squared = tau * tau

    def f(x: float) -> float:
        e = exp(x)
        total = spread + e
        return e * (excess - e) / (2 * total * total) - (x - start) / tau_squared

    a, f_a = start, f(start)
    b = log(excess) if excess > 0 else start - tau
    f_b = f(b)
    steps = 1
    while excess <= 0 and f_b < 0 and steps < MAX_STEPS:
        steps += 1
        b = start - steps * tau
        f_b = f(b)

    for _ in range(MAX_STEPS):
        if -TOLERANCE <= b - a <= TOLERANCE or f_a == f_b:
            break
        c = a + (a - b) * f_a / (f_b - f_a)
        f_c = f(c)
        if f_c * f_b <= 0:
            a, f_a = b, f_b
        else:
            f_a /= 2
        b, f_b = c, f_c
    return exp(a / 2)
