from math import fsum

from django.utils.text import get_text_list
from msgspec.structs import replace

from playlists.rules import Rules
from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.analysis.forecasts.calibration import Fit
from ratings.analysis.forecasts.predicting import lead
from ratings.analysis.tuning.advantage_findings import about_parties, about_roles
from ratings.analysis.tuning.clear_advantages import ClearAdvantages
from ratings.analysis.tuning.fitting import Fitted
from ratings.analysis.tuning.scoring import BATCHES, Scores
from ratings.analysis.tuning.trial import Trial
from ratings.engines.adaptive_team import LEARNING_GAMES, AdaptiveTeam
from ratings.engines.base import Strength, logistic
from ratings.engines.parameters import Trait

FIRST_GAMES = 20
NO_PRACTICE = "There is no clear sign that players improve with practice."
UNEARNED_PRACTICE = (
    "Your rules give points for practice all the same, which raises ratings and can make a loss cost nothing. "
    "To stop that, set Experience to 0."
)


def findings(
    fitted: Fitted, found: ClearAdvantages | None, trial: Trial, scores: Scores, own_rules: Rules
) -> list[str]:
    """Return a short paragraph on each effect. Only an effect that the fit found is given a size."""
    if not isinstance(fitted.rules, AdaptiveTeamRules) or len(scores.raw.losses) < BATCHES:
        return []
    engine = AdaptiveTeam(fitted.rules)
    fit = scores.last_fit
    sample = trial.sample
    paragraphs = []

    if found:
        if Trait.ROLES in trial.traits:
            paragraphs += about_roles(found, trial.points_per_log_odds)
        if Trait.PARTIES in trial.traits:
            paragraphs.append(about_parties(found, trial.usual_side_with_a_party, trial.points_per_log_odds))

    if "statWeights" in fitted.significant:
        paragraphs.append(_stats(fitted.rules))
    elif sample.has_stats and not fitted.rules.stat_weights:
        paragraphs.append("There is no clear sign that players' stats tell anything that their results do not.")

    if fitted.significant & {"experience", "newcomerGap"}:
        paragraphs.append(_practice(engine, fit, sample.most_games))
    elif isinstance(own_rules, AdaptiveTeamRules) and own_rules.experience:
        paragraphs.append(f"{NO_PRACTICE} {UNEARNED_PRACTICE}")
    elif fitted.rules.newcomer_gap:
        paragraphs.append(f"{NO_PRACTICE} There is none against it either, so newcomers still start lower.")
    else:
        paragraphs.append(NO_PRACTICE)

    if "sizeAdvantage" in fitted.significant:
        paragraphs.append(_extra_player(engine, fit, sample.usual_smaller_side))
    elif Trait.UNEVEN_SIDES in sample.traits:
        paragraphs.append("There is no clear sign of what an extra player is worth.")
    else:
        paragraphs.append(
            "Sides were all the same size in the matches that the fit used, so it cannot tell what an extra player "
            "is worth."
        )

    if "marginWeight" in fitted.significant:
        paragraphs.append(
            "The margin matters: counting it clearly improves the fit. For every 100 points that a side is stronger, "
            f"the fitted settings expect it to finish about {engine.margin_for_100_points} further ahead in the "
            "match's score."
        )
    elif Trait.MARGINS in sample.traits and not fitted.rules.margin_weight:
        paragraphs.append("There is no clear sign that the margin of a win tells anything that the win does not.")
    return paragraphs


def _stats(rules: AdaptiveTeamRules) -> str:
    weights = rules.stat_weights
    by_weight = sorted(weights, key=lambda name: -abs(weights[name]))
    stats = [f"{'more' if weights[name] > 0 else 'less'} “{name}”" for name in by_weight]
    return (
        "Stats matter: counting them clearly improves the fit. Beside their team-mates, better players have "
        f"{get_text_list(stats, 'and')}."
    )


def _practice(engine: AdaptiveTeam, fit: Fit, most_games: int) -> str:
    """Describe what players gain from practice, over no more games than somebody has really played."""
    first_games, all_games = min(FIRST_GAMES, most_games), min(LEARNING_GAMES, most_games)

    def gained(games: int) -> float:
        from_experience = fsum(
            engine.practice(replace(engine.newcomer(), games=game, gap=None)) for game in range(games)
        )
        return from_experience + engine.rules.newcomer_gap - engine.gap_left(games)

    early, in_all = gained(first_games), gained(all_games)
    gain = f"about {early:.0f} points over their first {first_games} games"
    if all_games > first_games:
        gain += f" and {in_all:.0f} over {all_games}"
    wins = _wins(lead(engine, Strength(early, 0, 1), Strength(0, 0, 1), fit))
    effect = f"After {first_games} games, a side would beat its first-day self {wins} times in 100."
    return f"Players improve, by {gain}. {effect}"


def _extra_player(engine: AdaptiveTeam, fit: Fit, size: int) -> str:
    wins = _wins(lead(engine, Strength(0, 0, size + 1), Strength(0, 0, size), fit))
    worth = f"among equals, {size + 1} beat {size} about {wins} times in 100"
    return f"An extra player {'helps' if wins >= 50 else 'is a handicap'}: {worth}."


def _wins(log_odds: float) -> int:
    return round(100 * logistic(log_odds))
