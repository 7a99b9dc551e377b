"""The other rules that a playlist is compared with: each model that fits, at a few settings."""

from itertools import product
from typing import Any

from playlists.rules import Rules, read_rules
from ratings.engines import engine_for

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
    grid = {
        name: values
        for name, values in engine_for(read_rules(base)).searched.items()
        if has_stats or name != "performanceWeight"
    }
    found = [
        read_rules(base),
        *(read_rules(base | dict(zip(grid, values, strict=True))) for values in product(*grid.values())),
    ]
    return list(dict.fromkeys(found))


def tuned_settings(rules: Rules) -> dict[str, Any]:
    return {name: rules.settings()[name] for name in engine_for(rules).searched}
