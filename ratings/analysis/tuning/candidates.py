from collections.abc import Collection
from itertools import product
from typing import Any

from playlists.rules import Rules, with_settings
from playlists.rules.base import MAX_ADVANTAGE
from ratings.engines import engine_for
from ratings.engines.advantages import Advantages
from ratings.engines.parameters import Trait

ADVANTAGE_SETTINGS = {"roleAdvantage": Trait.ROLES, "roleAdvantageByMap": Trait.ROLES, "partyAdvantage": Trait.PARTIES}


def candidates(base: Rules, traits: Collection[Trait]) -> list[Rules]:
    """Return rules for every combination of the model's choices. `base` comes first, so that it wins a tie."""
    choices = engine_for(base).choices.items()
    grid = {name: choice.values for name, choice in choices if choice.needs is None or choice.needs in traits}
    others = (with_settings(base, dict(zip(grid, values, strict=True))) for values in product(*grid.values()))
    return list(dict.fromkeys([base, *others]))


def tuned_settings(rules: Rules) -> dict[str, Any]:
    engine = engine_for(rules)
    settings = rules.settings()
    tuned = [*engine.choices, *engine.parameters, "fieldDamping", *ADVANTAGE_SETTINGS]
    return {name: settings[name] for name in tuned if name in settings}


def with_advantages(rules: Rules, found: Advantages, points_per_log_odds: float, traits: Collection[Trait]) -> Rules:
    """Set the advantages that the history can show, from log-odds. A model ignores the settings that it lacks."""

    def points(log_odds: float) -> int:
        return round(max(-MAX_ADVANTAGE, min(MAX_ADVANTAGE, log_odds * points_per_log_odds)))

    def by_role(roles: dict[str, float]) -> dict[str, int]:
        return {role: points(worth) for role, worth in roles.items() if points(worth)}

    settings: dict[str, Any] = {}
    if Trait.ROLES in traits:
        settings["roleAdvantage"] = by_role(found.roles)
        settings["roleAdvantageByMap"] = {name: by_role(roles) for name, roles in found.maps.items()}
    if Trait.PARTIES in traits:
        settings["partyAdvantage"] = points(found.party)
    kept = rules.settings().get("keptSettings", ())
    return with_settings(rules, {name: value for name, value in settings.items() if name not in kept})


def has_advantages_to_fit(rules: Rules, traits: Collection[Trait]) -> bool:
    return any(name in rules.settings() and trait in traits for name, trait in ADVANTAGE_SETTINGS.items())
