"""The other rules that a playlist is compared with: each model that can rate it, at its best settings."""

from collections.abc import Collection
from itertools import product
from typing import Any

from playlists.rules import Rules, with_settings
from ratings.engines import engine_for
from ratings.engines.tuning import Trait


def candidates(base: Rules, traits: Collection[Trait]) -> list[Rules]:
    """`base` first, so that it wins a tie."""
    choices = engine_for(base).choices.items()
    grid = {name: each.values for name, each in choices if each.needs is None or each.needs in traits}
    others = (with_settings(base, dict(zip(grid, values, strict=True))) for values in product(*grid.values()))
    return list(dict.fromkeys([base, *others]))


def tuned_settings(rules: Rules) -> dict[str, Any]:
    engine, settings = engine_for(rules), rules.settings()
    return {name: settings[name] for name in [*engine.choices, *engine.dials]}
