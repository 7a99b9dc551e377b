"""What a fit of `adaptive_team` has learned about the game, in plain words."""

from math import fsum

from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.engines.adaptive_team import LEARNING_GAMES, AdaptiveTeam
from ratings.engines.base import Strength, logistic
from ratings.engines.tuning import Trait
from ratings.forecasts.calibration import Fit
from ratings.forecasts.fitting import Fitted
from ratings.forecasts.predicting import lead
from ratings.forecasts.sample import Sample
from ratings.forecasts.scoring import BATCHES, Scores

FIRST_GAMES = 20
NOTABLE_POINTS = 10
GUESS = "The best guess, which the fitted settings go by, is"


def findings(fitted: Fitted, sample: Sample, scores: Scores) -> list[str]:
    if not isinstance(fitted.rules, AdaptiveTeamRules) or len(scores.raw.losses) < BATCHES:
        return []
    engine, fit, felt = AdaptiveTeam(fitted.rules), scores.last_fit, fitted.felt
    said = [_practice(engine, fit, is_clear="experience" in felt)]
    if Trait.UNEVEN_SIDES in sample.traits:
        said.append(_extra_player(engine, fit, sample.usual_smaller_side, is_clear="sizeAdvantage" in felt))
    else:
        said.append("Sides were all the same size, so the fit cannot tell what an extra player is worth.")
    if "marginWeight" in felt:
        said.append(
            "The margin matters: a stronger side also wins by more. For every 100 points of rating, expect it to "
            f"finish about {engine.margin_for_100_points} further ahead in the match's score."
        )
    elif Trait.MARGINS in sample.traits:
        said.append("There is no clear sign that the margin of a win tells anything that the win does not.")
    return said


def _practice(engine: AdaptiveTeam, fit: Fit, *, is_clear: bool) -> str:
    early, in_all = (fsum(map(engine.practice, range(games))) for games in (FIRST_GAMES, LEARNING_GAMES))
    gain = f"about {early:.0f} points over their first {FIRST_GAMES} games and {in_all:.0f} over {LEARNING_GAMES}"
    if not is_clear:
        guess = f" {GUESS} that they gain {gain}." * (early >= NOTABLE_POINTS)
        return f"There is no clear sign that players improve with practice.{guess}"
    wins = _wins(lead(engine, Strength(early, 0, 1), Strength(0, 0, 1), fit))
    effect = f"After {FIRST_GAMES} games, a side would beat its first-day self {wins} times in 100."
    return f"Players improve, by {gain}. {effect}"


def _extra_player(engine: AdaptiveTeam, fit: Fit, size: int, *, is_clear: bool) -> str:
    wins = _wins(lead(engine, Strength(0, 0, size + 1), Strength(0, 0, size), fit))
    worth = f"among equals, {size + 1} beat {size} about {wins} times in 100"
    if not is_clear:
        return f"There is no clear sign of what an extra player is worth. {GUESS} that {worth}."
    return f"An extra player {'helps' if wins >= 50 else 'is a handicap'}: {worth}."


def _wins(log_odds: float) -> int:
    return round(100 * logistic(log_odds))
