"""The two-sided update of Herbrich, Minka and Graepel (2007), with fixed uncertainty and a margin weight."""

from collections.abc import Mapping, Sequence
from math import copysign, erfc, exp, fsum, log, log1p, pi, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

from playlists.rules.margin_league import MarginLeagueRules
from ratings.engines.base import Engine, Move, Result, Seat, Skills, Strength, Weighted
from ratings.engines.parameters import Choices

SIGMA = 6.0
BETA = 25 / 6
TAU = 25 / 300
SKILL_VARIANCE = SIGMA**2 + TAU**2
DRAW_QUANTILE = NormalDist().inv_cdf(0.55)
POINTS_PER_MU = 60.0
MAX_MARGIN = 1.6
# Participations may be any small fraction, and dividing by their spread must not overflow.
MIN_SPREAD = 1e-3
MIN_WEIGHT = 1e-9


class MatchContext(NamedTuple):
    spread: float
    first_side_lead: float
    draw_margin: float
    scores: list[float] | None
    sizes: list[float]


class MarginLeague(Engine[MarginLeagueRules, MatchContext]):
    choices = {"kFactor": Choices([0.08, 0.16, 0.33, 0.66, 1.3])}
    weighs_margin = weighs_size = True
    forecast_damping = 4.8

    def prepare(self, result: Result, skills: Skills, now: int) -> MatchContext:
        weights = [self.weight(seat) for side in result.sides for seat in side]
        spread = max(MIN_SPREAD, sqrt(fsum([weight * weight for weight in weights]) * (SKILL_VARIANCE + BETA**2)))
        first, second = (
            fsum([self.weight(seat) * _mu(skills[seat.player].rating) for seat in side]) for side in result.sides
        )
        draw_margin = DRAW_QUANTILE * sqrt(len(weights)) * BETA / spread
        sizes = [fsum(map(self.weight, side)) for side in result.sides]
        return MatchContext(spread, (first - second) / spread, draw_margin, result.scores, sizes)

    def rate_side(
        self, context: MatchContext, side: int, placements: list[int], seats: Weighted, skills: Skills
    ) -> list[Move]:
        lead = -context.first_side_lead if side else context.first_side_lead
        if placements[0] == placements[1]:
            v = _v_draw(lead, context.draw_margin)
            margin = 1.0
        else:
            winner = 0 if placements[0] < placements[1] else 1
            v = _v_win(lead, context.draw_margin) if side == winner else -_v_win(-lead, context.draw_margin)
            margin = _margin(context.scores[winner], context.scores[1 - winner]) if context.scores else 1.0
        full_change = self.rules.k_factor * margin * SKILL_VARIANCE / context.spread * v * POINTS_PER_MU
        figures: dict[str, Any] = {"expectation": _tail(-lead), "k": self.rules.k_factor, "margin": margin}
        if context.sizes[0] != context.sizes[1]:
            figures["sizes"] = [context.sizes[side], context.sizes[1 - side]]
        if margin == MAX_MARGIN:
            figures["guards"] = ["marginCap"]
        flat = (self.start_deviation, self.start_volatility)
        return [
            Move(skills[seat.player].rating + weight * full_change, *flat, figures=dict(figures))
            for seat, weight in seats
        ]

    def strength_as_played(self, side: Sequence[Seat], skills: Skills, now: int) -> Strength:
        weights = [max(self.weight(seat), MIN_WEIGHT) for seat in side]
        total = fsum([weight * skills[seat.player].rating for weight, seat in zip(weights, side, strict=True)])
        return Strength(total / fsum(weights), self.start_deviation, fsum(weights))

    def log_odds(self, side: Strength, other: Strength) -> float:
        gap = side.players * _mu(side.rating) - other.players * _mu(other.rating)
        z = gap / sqrt((side.players + other.players) * (BETA**2 + SIGMA**2)) / self.forecast_damping
        size = abs(z)
        log_losing = log(_mills_ratio(size)) - size * size / 2 - log(sqrt(2 * pi))
        return copysign(log1p(-_tail(size)) - log_losing, z) if z else 0.0

    def reasons(self, figures: Mapping[str, Any]) -> list[str]:
        extra = round(figures["margin"] * 100) - 100
        return [f"the margin made it count {extra}% more"] if extra else []


def _mu(rating: float) -> float:
    return (rating - 1500) / POINTS_PER_MU + 3 * SIGMA


def _margin(winner: float, loser: float) -> float:
    if winner <= max(0.0, loser):
        return 1.0
    return min(MAX_MARGIN, 1 + 0.5 * log1p((winner - loser) / winner))


def _density(x: float) -> float:
    return exp(-x * x / 2) / sqrt(2 * pi)


def _tail(x: float) -> float:
    """The chance that a standard normal variable exceeds x."""
    return erfc(x / sqrt(2)) / 2


def _mills_ratio(x: float) -> float:
    """Tail over density, for x ≥ 0. For large x both underflow, so a series is used."""
    if x < 30:
        return _tail(x) / _density(x)
    y = 1 / (x * x)
    return (1 - y * (1 - 3 * y * (1 - 5 * y * (1 - 7 * y * (1 - 9 * y))))) / x


def _v_win(lead: float, draw_margin: float) -> float:
    shortfall = draw_margin - lead
    return 1 / _mills_ratio(shortfall) if shortfall > 0 else _density(shortfall) / _tail(shortfall)


def _v_draw(lead: float, draw_margin: float) -> float:
    near, far = abs(lead) - draw_margin, abs(lead) + draw_margin
    if near > 0:
        density_ratio = exp(-2 * abs(lead) * draw_margin)
        pull = (1 - density_ratio) / (_mills_ratio(near) - density_ratio * _mills_ratio(far))
    else:
        pull = (_density(near) - _density(far)) / (_tail(near) - _tail(far))
    return -copysign(pull, lead)
