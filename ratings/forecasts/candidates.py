"""These functions list the settings that an evaluation tries for a model."""

from collections.abc import Collection
from itertools import product
from typing import Any

from playlists.rules import Rules, with_settings
from ratings.engines import engine_for
from ratings.engines.tuning import Trait


def candidates(base: Rules, traits: Collection[Trait]) -> list[Rules]:
    """Return rules for every combination of the model's choices. `base` comes first, so that it wins a tie."""
    choices = engine_for(base).choices.items()
    grid = {name: choice.values for name, choice in choices if choice.needs is None or choice.needs in traits}
    others = (with_settings(base, dict(zip(grid, values, strict=True))) for values in product(*grid.values()))
    return list(dict.fromkeys([base, *others]))


def tuned_settings(rules: Rules) -> dict[str, Any]:
    engine, settings = engine_for(rules), rules.settings()
    return {name: settings[name] for name in [*engine.choices, *engine.dials]}
