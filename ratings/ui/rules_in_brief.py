from playlists.rules import Rules
from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.ui.numbers import counted

LENGTHS = {"monthly": "A season lasts a month", "quarterly": "A season lasts three months"}
RESETS = {
    "none": "and nothing is reset",
    "soft": "and ends with a soft reset",
    "squish": "and ends by rescaling the regulars",
}


def rules_in_brief(rules: Rules) -> str:
    if not rules.ranked:
        return "This playlist is unranked. It records results, and rates nobody."
    model = f"the {rules.title} model"
    if isinstance(rules, AdaptiveTeamRules) and rules.auto_tune:
        model += ", which tunes itself"
    rating = (
        f"Players earn rank points, over a skill rating by {model}."
        if rules.rank_points
        else f"Players are rated by {model}."
    )
    when = f"after {counted(rules.placement_games, 'game')}" if rules.placement_games else "at once"
    where = f", in one of {counted(len(rules.divisions), 'division')}" if rules.divisions else ""
    length = LENGTHS.get(rules.season_length, "A season lasts until an owner closes it")
    return f"{rating} They get a rank {when}{where}. {length}, {RESETS[rules.season_reset]}."
