"""What a fit of `adaptive_team` has learned about the game, in plain words."""

from math import fsum

from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.engines.adaptive_team import LEARNING_GAMES, AdaptiveTeam
from ratings.engines.base import Strength, logistic
from ratings.engines.tuning import Trait
from ratings.engines.uncertain import SCALE
from ratings.forecasts.calibration import Fit
from ratings.forecasts.fitting import Fitted
from ratings.forecasts.predicting import lead
from ratings.forecasts.sample import Sample
from ratings.forecasts.scoring import BATCHES, Scores

FIRST_GAMES = 20


def findings(fitted: Fitted, sample: Sample, scores: Scores) -> list[str]:
    if not isinstance(fitted.rules, AdaptiveTeamRules) or len(scores.raw.losses) < BATCHES:
        return []
    engine, fit = AdaptiveTeam(fitted.rules), scores.last_fit
    said = [
        _practice(engine, fit)
        if "experience" in fitted.felt
        else "There is no clear sign that players improve with practice."
    ]
    if Trait.UNEVEN_SIDES not in sample.traits:
        said.append("Sides were all the same size, so the fit cannot tell what an extra player is worth.")
    elif "sizeAdvantage" in fitted.felt:
        said.append(_extra_player(engine, fit, sample.usual_smaller_side))
    else:
        said.append("There is no clear sign that an extra player helps a side.")
    if "marginWeight" in fitted.felt:
        said.append(_margin(engine, fit))
    elif Trait.MARGINS in sample.traits:
        said.append("There is no clear sign that the score says more than who won.")
    return said


def _practice(engine: AdaptiveTeam, fit: Fit) -> str:
    early, in_all = (fsum(map(engine.practice, range(games))) for games in (FIRST_GAMES, LEARNING_GAMES))
    wins = _wins(lead(engine, Strength(early, 0, 1), Strength(0, 0, 1), fit))
    return (
        f"Players improve, by about {early:.0f} points over their first {FIRST_GAMES} games and {in_all:.0f} over "
        f"{LEARNING_GAMES}. After {FIRST_GAMES} games, a side would beat its first-day self {wins} times in 100."
    )


def _extra_player(engine: AdaptiveTeam, fit: Fit, size: int) -> str:
    wins = _wins(lead(engine, Strength(0, 0, size + 1), Strength(0, 0, size), fit))
    effect = "helps" if wins >= 50 else "is a handicap"
    return f"An extra player {effect}: among equals, {size + 1} beat {size} about {wins} times in 100."


def _margin(engine: AdaptiveTeam, fit: Fit) -> str:
    wins = _wins(lead(engine, Strength(SCALE, 0, 1), Strength(0, 0, 1), fit))
    return (
        f"The score says more than who won. A side that wins {wins} times in 100 is ahead by about "
        f"{float(f'{engine.rules.margin_scale:.2g}'):,g} on average, counting its defeats."
    )


def _wins(log_odds: float) -> int:
    return round(100 * logistic(log_odds))
