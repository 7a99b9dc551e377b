"""A Gaussian belief about each player's skill, updated by one Newton step for each match."""

from collections.abc import Mapping, Sequence
from math import copysign, fsum, log, pi, prod, sqrt
from typing import Any

from msgspec import Struct

from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.engines.advantages import Advantages
from ratings.engines.base import (
    MIN_SIDE_SIZE,
    Elsewhere,
    Move,
    Result,
    Seat,
    Skill,
    Skills,
    Strength,
    Weighted,
    logistic,
    points,
)
from ratings.engines.parameters import Parameter, Prior, Trait
from ratings.engines.stat_limits import has_a_losing_record, looks_like_a_padder, stat_bonuses
from ratings.engines.stat_readings import Belief, Readings, kalman_step, read_stats
from ratings.engines.style import Joint
from ratings.engines.uncertain import MAX_MOVE, MIN_DEVIATION, SCALE, UncertainEngine

LEARNING_GAMES = 100
# The larger this is, the more evenly the points for practice are spread over those games.
LEARNING_DELAY = 5
# Caps on a freak score: in log-odds, and in the standard deviations that the margin's weight implies.
MAX_MARGIN_SURPRISE = 4.0
MAX_MARGIN_DEVIATIONS = 2.5
NOTABLE_POINTS = 2

# The share of what is left of a newcomer's gap that each game gives back. It follows the curve of `experience`.
_GAP_SHARES = [
    1 / (games + LEARNING_DELAY) / fsum([1 / (later + LEARNING_DELAY) for later in range(games, LEARNING_GAMES)])
    for games in range(LEARNING_GAMES)
]
_G_FACTOR = pi / 8.0 / SCALE**2


class MatchContext(Struct, gc=False):
    aged_variances: dict[int, float]
    # Each side's deviation is that of its mean.
    sides: list[Strength]
    listed: list[int]
    scores: list[float] | None
    readings: Readings | None


class AdaptiveTeam(UncertainEngine[AdaptiveTeamRules, MatchContext]):
    parameters = {
        "startDeviation": Parameter(in_games=Prior(300, 0.15)),
        "driftPerDay": Parameter(offset=1),
        "driftPerMatch": Parameter(offset=2, in_games=Prior(10, 0.3)),
        "experience": Parameter(offset=20, centre=80, needs_evidence=True),
        "newcomerGap": Parameter(offset=60, centre=250, needs_evidence=True, in_games=Prior(400, 0.2)),
        "sizeAdvantage": Parameter(offset=None, needs=Trait.UNEVEN_SIDES),
        "marginWeight": Parameter(offset=0.1, needs=Trait.MARGINS, needs_evidence=True, in_games=Prior(0.2, 0.3)),
        "marginScale": Parameter(step=0.3, needs=Trait.MARGINS, is_a_margin=True),
        "statWeights": Parameter(
            offset=0.1, centre=1, needs=Trait.STATS, needs_evidence=True, in_games=Prior(1.3, 0.3)
        ),
        "statScale": Parameter(step=0.5, needs=Trait.STATS, in_games=Prior(620, 0.2)),
        "statStyle": Parameter(step=0.5, offset=20, centre=100, needs=Trait.STATS, in_games=Prior(175, 0.15)),
        "startsFromShare": Parameter(step=0.25, offset=None, needs=Trait.STARTS),
        "startsFromGap": Parameter(offset=60, needs=Trait.STARTS),
    }
    settles_by = "games"

    def __init__(self, rules: AdaptiveTeamRules) -> None:
        super().__init__(rules)
        self.start_deviation = rules.start_deviation
        self.weighs_margin = rules.margin_weight > 0
        self.weighs_size = rules.size_advantage != 0
        self.advantages = Advantages(rules.party_advantage, rules.role_advantage, rules.role_advantage_by_map)
        self.settling_games = LEARNING_GAMES if rules.experience or rules.newcomer_gap else 0
        self.starts_from = rules.starts_from
        self.points_offset = rules.points_offset
        self._max_variance = rules.start_deviation**2
        self._variance_per_second = rules.drift_per_day**2 / 86400.0
        self._max_surprise = min(MAX_MARGIN_SURPRISE, MAX_MARGIN_DEVIATIONS / sqrt(rules.margin_weight or 1))

    def parameters_to_fit(self) -> dict[str, Parameter]:
        # Both say that players improve. Ratings that `experience` has raised would not suit a gap.
        left_out = {"newcomerGap" if self.rules.experience else "experience", *self.rules.kept_settings}
        return {name: parameter for name, parameter in self.parameters.items() if name not in left_out}

    def newcomer(self, elsewhere: Elsewhere | None = None) -> Skill:
        rules = self.rules
        if elsewhere is None or not rules.starts_from:
            gap = rules.newcomer_gap
            return Skill(rules.start - gap, self.start_deviation, self.start_volatility, gap or None)
        share, gap = rules.starts_from_share, rules.starts_from_gap
        known_there = max(0.0, self._max_variance - elsewhere.deviation**2)
        deviation = max(MIN_DEVIATION, sqrt(self._max_variance - share * share * known_there))
        return Skill(rules.start + share * elsewhere.lead - gap, deviation, self.start_volatility, gap or None)

    def gap_left(self, games: int) -> float:
        return self.rules.newcomer_gap * prod([1 - share for share in _GAP_SHARES[:games]])

    def prepare(self, result: Result, skills: Skills, now: int) -> MatchContext:
        aged: dict[int, float] = {}
        sides = [self._as_played(side, skills, now, aged) for side in result.sides]
        scores = result.scores if self.weighs_margin else None
        readings = read_stats(result, self.rules.stat_weights) if self.rules.stat_weights else None
        return MatchContext(aged, self.place(sides, result), list(map(len, result.sides)), scores, readings)

    def rate_side(
        self, context: MatchContext, side: int, placements: list[int], seats: Weighted, skills: Skills
    ) -> list[Move]:
        expectation, pull, margin_pull, precision = self._newton_terms(context, side, placements)
        own = context.sides[side]
        is_first, is_last = self._guarded(side, placements)
        joints = self._after_the_result(context, side, seats, skills, pull, precision)
        stat_steps = self._stat_steps(context, side, placements, seats, skills, pull, joints)
        moves = []
        for seat, weight in seats:
            skill = skills[seat.player]
            variance = context.aged_variances[seat.player]
            share = variance / context.listed[side]
            figures: dict[str, Any] = {"expectation": expectation, "deviation": sqrt(variance)}
            change = weight * share * pull
            variance += self.rules.drift_per_match**2 - weight * share * share * precision
            if own.advantage:
                figures |= self.advantage_figures(own)
            if margin_pull:
                figures["marginBonus"] = weight * share * margin_pull
                figures |= self._leads(context, side)
            if practice := weight * self.practice(skill):
                figures["experience"] = practice
                change += practice
            if step := stat_steps.get(seat.player):
                figures["statBonus"] = step.rating
                change += step.rating
                variance += step.variance
            withheld = max(0.0, change) if is_last else 0.0
            if (is_first and change < 0.0) or (is_last and change > 0.0):
                if step and step.rating and self.rules.stat_style:
                    # What the guard withholds has not been learned, so it must not make the rating more certain.
                    variance -= step.variance * min(1.0, abs(change / step.rating))
                change = 0.0
                figures["guards"] = ["firstPlace" if is_first else "lastPlace"]
            elif abs(change) > MAX_MOVE:
                change = copysign(MAX_MOVE, change)
                figures["guards"] = ["moveCap"]
            deviation = min(self.start_deviation, max(MIN_DEVIATION, sqrt(max(0.0, variance))))
            move = Move(skill.rating + change, deviation, self.start_volatility, figures=figures)
            if skill.gap and skill.games + 1 < LEARNING_GAMES:
                # Practice that a guard has withheld is still owed.
                move.gap = skill.gap - max(0.0, weight * skill.gap * _GAP_SHARES[skill.games] - withheld)
            if self.rules.stat_style and (joint := joints.get(seat.player)):
                move.style = joint.style
                move.style_variance = joint.style_variance
                move.style_covariance = joint.covariance
            moves.append(move)
        return moves

    def _after_the_result(
        self, context: MatchContext, side: int, seats: Weighted, skills: Skills, pull: float, precision: float
    ) -> dict[int, Joint]:
        """Return the skill and style of each player who has stats or a style, as the result alone leaves them."""
        joints = {}
        with_stats = context.readings.distances if context.readings else ()
        for seat, weight in seats:
            skill = skills[seat.player]
            if seat.player in with_stats or skill.style is not None:
                variance = context.aged_variances[seat.player]
                share = variance / context.listed[side]
                joints[seat.player] = joint = Joint.of(skill, variance, self.rules.stat_style)
                joint.learn_of_skill(weight * share * pull, -(weight * share * share * precision))
        return joints

    def _stat_steps(
        self,
        context: MatchContext,
        side: int,
        placements: list[int],
        seats: Weighted,
        skills: Skills,
        pull: float,
        joints: dict[int, Joint],
    ) -> dict[int, Belief]:
        """Return how the stats change each player's rating and variance, starting from where the result left them."""
        if not context.readings:
            return {}
        distances = context.readings.distances
        changes = {}
        for seat, weight in seats:
            if seat.player in distances:
                share = context.aged_variances[seat.player] / context.listed[side]
                changes[seat.player] = weight * (share * pull + self.practice(skills[seat.player]))
        if len(changes) < 2:
            return {}
        totals = [joints[player].total() for player in changes]
        read = [distances[player] for player in changes]
        found = kalman_step(totals, read, context.readings.weight, self.rules.stat_scale)
        steps = {player: joints[player].learn_of_total(step) for player, step in zip(changes, found, strict=True)}
        has_styles = bool(self.rules.stat_style)
        is_padding = looks_like_a_padder if has_styles else has_a_losing_record
        losing = {player for player in steps if len(placements) == 2 and is_padding(skills[player])}
        # With styles, only the guards on first and last place limit a bonus.
        is_first, is_last = (False, False) if has_styles else self._guarded(side, placements)
        bonuses = stat_bonuses(steps, changes, losing, is_first, is_last)
        for player in losing:
            joints[player].style += steps[player].rating - bonuses[player]
        return {player: Belief(bonuses[player], step.variance) for player, step in steps.items()}

    def _guarded(self, side: int, placements: list[int]) -> tuple[bool, bool]:
        """Return whether the side is guarded as first, and as last. If all sides drew, it is neither."""
        best, worst = min(placements), max(placements)
        if best == worst or not self.rules.place_guards:
            return False, False
        return placements[side] == best, placements[side] == worst

    def practice(self, skill: Skill) -> float:
        if skill.games >= LEARNING_GAMES:
            return 0.0
        return self.rules.experience / (skill.games + LEARNING_DELAY) + (skill.gap or 0.0) * _GAP_SHARES[skill.games]

    @property
    def margin_for_100_points(self) -> str:
        """The winning margin expected of a side 100 points stronger, to two significant digits."""
        margin = 100 / SCALE * self.rules.margin_scale
        return f"{float(f'{margin:.2g}'):,g}"

    def strength(self, side: Sequence[Skill], now: int) -> Strength:
        return self._as_played([Seat(index) for index in range(len(side))], dict(enumerate(side)), now, {})

    def strength_as_played(self, side: Sequence[Seat], skills: Skills, now: int) -> Strength:
        return self._as_played(side, skills, now, {})

    def log_odds(self, side: Strength, other: Strength) -> float:
        lead, g = self._compare(side, other)
        return g * lead

    def reasons(self, figures: Mapping[str, Any]) -> list[str]:
        parts = []
        if abs(bonus := round(figures.get("marginBonus", 0))) >= NOTABLE_POINTS:
            cause = f"a {'better' if bonus > 0 else 'worse'} score than expected"
            if "lead" in figures:
                cause = f"a margin of {_signed(figures['lead'])} where {_signed(figures['expectedLead'])} was expected"
            parts.append(f"{_signed(bonus)} for {cause}")
        if abs(bonus := round(figures.get("statBonus", 0))) >= NOTABLE_POINTS:
            parts.append(
                f"{_signed(bonus)} for {'better' if bonus > 0 else 'worse'} stats than expected beside team-mates"
            )
        if (practice := round(figures.get("experience", 0))) >= NOTABLE_POINTS:
            parts.append(f"+{practice} for practice, which each of the first {LEARNING_GAMES} games earns")
        return [f"that includes about {', and '.join(parts)}"] if parts else []

    def _as_played(self, side: Sequence[Seat], skills: Skills, now: int, aged: dict[int, float]) -> Strength:
        """Return the side's strength. Also store in `aged` each player's variance, grown by their idle time."""
        ratings = []
        variances = []
        weights = []
        for seat in side:
            skill = skills[seat.player]
            variance = skill.deviation * skill.deviation
            if now > skill.last_played:
                variance += (now - skill.last_played) * self._variance_per_second
            aged[seat.player] = variance = min(variance, self._max_variance)
            ratings.append(skill.rating)
            variances.append(variance)
            weights.append(self.weight(seat))
        return Strength(fsum(ratings) / len(side), sqrt(fsum(variances)) / len(side), max(MIN_SIDE_SIZE, fsum(weights)))

    def _compare(self, side: Strength, other: Strength) -> tuple[float, float]:
        """Return the side's lead in log-odds, and the factor g by which uncertainty discounts it."""
        lead = (side.rating - other.rating + (side.advantage - other.advantage)) / SCALE
        if side.players != other.players:
            lead += self.rules.size_advantage * log(side.players / other.players)
        return lead, 1.0 / sqrt(1.0 + _G_FACTOR * (side.deviation * side.deviation + other.deviation * other.deviation))

    def _leads(self, context: MatchContext, side: int) -> dict[str, float]:
        """Return the side's actual and expected lead on the scoreboard, or nothing unless there are two sides."""
        if not context.scores or len(context.sides) > 2:
            return {}
        lead, _ = self._compare(context.sides[side], context.sides[1 - side])
        return {"lead": context.scores[side] - context.scores[1 - side], "expectedLead": lead * self.rules.margin_scale}

    def _newton_terms(
        self, context: MatchContext, side: int, placements: list[int]
    ) -> tuple[float, float, float, float]:
        """Return the expected result, the pull on the rating, the margin's part of that pull, and the precision gained.

        The pull is the gradient G and the precision is the curvature H, both divided by the Newton step's divisor D.
        They are scaled for variances in rating points.
        """
        rules = self.rules
        own = context.sides[side]
        scores = context.scores
        chances = []
        surprises = []
        margins = []
        information = []
        variances = []
        for index, other in enumerate(context.sides):
            if index == side:
                continue
            lead, g = self._compare(own, other)
            chance = logistic(g * lead)
            result = points(placements[side], placements[index])
            spread = chance * (1.0 - chance)
            chances.append(chance)
            variances.append(other.deviation * other.deviation)
            result_weight = 1.0
            if scores and points(scores[index], scores[side]) == result:
                # A mismatch's score says little: the stronger side eases off, or could farm the weaker one.
                trust = rules.margin_weight * 4.0 * spread
                surprise = (scores[side] - scores[index]) / rules.margin_scale - lead
                margins.append(trust * max(-self._max_surprise, min(self._max_surprise, surprise)))
                information.append(trust)
                if rules.margin_replaces_result:
                    # An even match's result tells as much as a margin that has a trust of 1/4.
                    result_weight = max(0.0, 1.0 - 4.0 * trust)
            surprises.append(result_weight * g * (result - chance))
            information.append(result_weight * g * g * spread)
        rivals = len(chances)
        # The places against the rivals all come from one performance, so they are not independent.
        damping = 3.0 / (rivals + 2) if rules.field_damping is None else rivals**-rules.field_damping
        precision = damping * fsum(information) / (SCALE * SCALE)
        divisor = 1.0 + precision * (own.deviation * own.deviation + fsum(variances) / (rivals * rivals))
        step = damping / SCALE / divisor
        margin = fsum(margins)
        return fsum(chances) / rivals, step * (fsum(surprises) + margin), step * margin, precision / divisor


def _signed(number: float) -> str:
    shown = round(number, 1 if abs(number) >= 1 else 2)
    return f"{shown:+g}".replace("-", "−") if shown else "0"
