"""The other rules that a playlist is compared with: each model that fits, at a few settings."""

from itertools import product
from typing import Any

from playlists.rules import Rules, read_rules

# Steps of about two or more around each default, wide enough to find a playlist whose pace is far from it.
SEARCH: dict[str, dict[str, list[float]]] = {
    "glicko2_team": {"ratingPeriodDays": [1, 4, 14, 60, 365]},
    "elo_performance": {"kFactor": [8, 16, 32, 48, 72], "performanceWeight": [0.25, 0, 0.75]},
    "margin_league": {"kFactor": [0.08, 0.16, 0.33, 0.66, 1.3]},
}
# Seasons, leavers and placements are the operator's policy, not something to optimize.
POLICY = (
    "ranked",
    "placementGames",
    "minParticipation",
    "leaverTakesLoss",
    "seasonLength",
    "seasonReset",
    "regularGames",
    "timeZone",
)


def candidates(own: Rules, model: str, *, has_stats: bool) -> list[Rules]:
    """Starting from the playlist's own settings for its own model, and from the defaults for another."""
    settings = own.settings()
    base: dict[str, Any] = (
        settings if model == own.model else {"model": model, **{name: settings[name] for name in POLICY}}
    )
    grid = {name: values for name, values in SEARCH.get(model, {}).items() if has_stats or name != "performanceWeight"}
    found = [
        read_rules(base),
        *(read_rules(base | dict(zip(grid, values, strict=True))) for values in product(*grid.values())),
    ]
    return list(dict.fromkeys(found))


def tuned_settings(rules: Rules) -> dict[str, Any]:
    return {name: rules.settings()[name] for name in SEARCH.get(rules.model, {})}
