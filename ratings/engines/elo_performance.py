"""Elo in whole numbers. The result decides which way a rating moves, and performance only how far."""

from collections.abc import Mapping
from math import copysign, floor, fsum, log
from typing import Any, NamedTuple

from playlists.rules.elo_performance import EloPerformanceRules
from ratings.engines.advantages import Advantages
from ratings.engines.base import Engine, Move, Result, Skills, Strength, Weighted, logistic, points
from ratings.engines.parameters import Choices, Trait

LOG_ODDS_PER_POINT = log(10) / 400
SETTLING_GAMES = 10
DUEL_SPREAD = 0.25
ADR_SPREAD = 25.0
# Scores may be any small fraction, and dividing by their sum must not overflow.
MIN_ROUNDS = 1e-9


class MatchContext(NamedTuple):
    sides: list[Strength]
    performances: dict[int, float]


class EloPerformance(Engine[EloPerformanceRules, MatchContext]):
    choices = {
        "kFactor": Choices([8, 16, 32, 48, 72]),
        "performanceWeight": Choices([0.25, 0, 0.75], needs=Trait.STATS),
    }
    judges_each_player = True
    settling_games = SETTLING_GAMES

    def __init__(self, rules: EloPerformanceRules) -> None:
        super().__init__(rules)
        self.advantages = Advantages(party=rules.party_advantage)

    def why_unsuitable(self, result: Result) -> tuple[str, str] | None:
        for index, score in enumerate(result.scores or ()):
            if score < 0:
                return f"scores[{index}]", "must not be negative, because elo_performance counts rounds"
        return super().why_unsuitable(result)

    def no_contest(self, result: Result) -> str | None:
        if result.scores and not any(result.scores):
            return "A score of 0–0 is no contest."
        return super().no_contest(result)

    def prepare(self, result: Result, skills: Skills, now: int) -> MatchContext:
        sides = [self.strength([skills[seat.player] for seat in side], now) for side in result.sides]
        return MatchContext(self.place(sides, result), _performances(result))

    def rate_side(
        self, context: MatchContext, side: int, placements: list[int], seats: Weighted, skills: Skills
    ) -> list[Move]:
        rules = self.rules
        actual = points(placements[side], placements[1 - side])
        own, other = context.sides[side], context.sides[1 - side]
        opposition = other.rating + (other.advantage - own.advantage)
        moves = []
        for seat, weight in seats:
            skill = skills[seat.player]
            decided = skill.wins + skill.losses + (skill.untallied or 0)
            k = rules.k_factor * (1 + max(0, SETTLING_GAMES - decided) / SETTLING_GAMES)
            expected = logistic((skill.rating - opposition) * LOG_ODDS_PER_POINT)
            performance = context.performances.get(seat.player, 0.0)
            change = _round(weight * k * (actual - expected + rules.performance_weight * performance))

            guards = []
            wins_nothing = actual == 1 and change < 1
            loses_nothing = actual == 0 and change > -1
            if wins_nothing or loses_nothing:
                change = 1 if actual else -1
                guards.append("minimumChange")
            # If the floor was raised above a player's rating, they stay where they are, so that a loss never gains.
            lowest = min(float(rules.rating_floor), skill.rating)
            if skill.rating + change < lowest:
                guards.append("ratingFloor")

            figures: dict[str, Any] = {"expectation": expected, "k": k}
            if own.advantage:
                figures |= self.advantage_figures(own)
            if k > rules.k_factor:
                figures["settling"] = True
            if seat.player in context.performances:
                figures["performance"] = performance
                figures["performanceBonus"] = weight * k * rules.performance_weight * performance
            if guards:
                figures["guards"] = guards
            moves.append(Move(max(lowest, skill.rating + change), skill.deviation, skill.volatility, figures=figures))
        return moves

    def log_odds(self, side: Strength, other: Strength) -> float:
        return (side.rating - other.rating + (side.advantage - other.advantage)) * LOG_ODDS_PER_POINT

    def reasons(self, figures: Mapping[str, Any]) -> list[str]:
        reasons = [f"a newcomer's rating moves faster (K {figures['k']:.3g})"] if figures.get("settling") else []
        if bonus := round(figures.get("performanceBonus", 0)):
            effect = "above the match's average was worth" if bonus > 0 else "below the match's average cost"
            reasons.append(f"playing {effect} about {abs(bonus)}")
        return reasons

    def nearest_valid_rating(self, rating: float) -> float:
        return max(float(self.rules.rating_floor), _round(rating))


def _performances(result: Result) -> dict[int, float]:
    """Each player's performance, from −1 to 1, against the average of those in the match who have stats."""
    stats = {seat.player: seat.stats for side in result.sides for seat in side if seat.stats}
    if not stats or not result.scores:
        return {}
    rounds = max(fsum(result.scores), MIN_ROUNDS)
    duels = {player: ((own.kills or 0.0) - (own.deaths or 0.0)) / rounds for player, own in stats.items()}
    adrs = {player: own.adr or 0.0 for player, own in stats.items()}
    mean_duel = fsum(duels.values()) / len(stats)
    mean_adr = fsum(adrs.values()) / len(stats)
    performances = {}
    for player in stats:
        performance = 0.5 * (duels[player] - mean_duel) / DUEL_SPREAD + 0.5 * (adrs[player] - mean_adr) / ADR_SPREAD
        performances[player] = max(-1.0, min(1.0, performance))
    return performances


def _round(number: float) -> float:
    """Round halves away from zero. Python's `round` would take them to the even neighbour."""
    return copysign(floor(abs(number) + 0.5), number)
