"""Limit what stats can give a player, so that padding them pays less."""

from math import fsum, sqrt

from ratings.engines.base import Skill
from ratings.engines.stat_readings import Belief

# Without styles, stats take back at most this share of what a win gained or a loss cost.
MAX_STAT_RELIEF = 0.5
# In standard deviations of a record that luck alone decides.
LOSING_RECORD = 1.0
PADDERS_RECORD = 2.0
PADDERS_GAMES = 20


def _within_the_result(bonus: float, change: float, is_first: bool, is_last: bool) -> float:
    if is_first:
        return max(bonus, -MAX_STAT_RELIEF * max(change, 0.0))
    if is_last:
        return min(bonus, MAX_STAT_RELIEF * max(-change, 0.0))
    return bonus


def stat_bonuses(
    steps: dict[int, Belief], changes: dict[int, float], on_a_losing_record: set[int], is_first: bool, is_last: bool
) -> dict[int, float]:
    """Limit what stats give each player. `changes` are what the result alone gives them."""
    bonuses = {
        player: _within_the_result(step.rating, changes[player], is_first, is_last) for player, step in steps.items()
    }
    padders = [player for player in on_a_losing_record if bonuses[player] > 0]
    others = bonuses.keys() - on_a_losing_record
    # What is withheld goes back to the team-mates whom it was taken from. Otherwise all ratings would sink.
    returned = fsum([bonuses[player] for player in padders]) / max(1, len(others))
    for player in others:
        bonuses[player] = _within_the_result(bonuses[player] + returned, changes[player], is_first, is_last)
    return bonuses | dict.fromkeys(padders, 0.0)


def has_a_losing_record(skill: Skill) -> bool:
    """Whether a player loses more than luck explains. Good stats then suggest padding more than skill."""
    return skill.losses - skill.wins > LOSING_RECORD * sqrt(skill.wins + skill.losses)


def looks_like_a_padder(skill: Skill) -> bool:
    """Styles allow for most players, so this asks for more than a losing record, and spares those still learning."""
    decided = skill.wins + skill.losses
    return decided >= PADDERS_GAMES and skill.losses - skill.wins > PADDERS_RECORD * sqrt(decided)
