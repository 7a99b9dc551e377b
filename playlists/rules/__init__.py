"""Each rating model has its settings in a file here, and an entry in `MODELS`. Nothing here needs Django."""

from typing import Annotated, Any

import msgspec
from msgspec import Struct

from integrations.api.decoding import convert, one_of
from playlists.rules.adaptive_team import AdaptiveTeamRules
from playlists.rules.base import Rules as Rules
from playlists.rules.elo_performance import EloPerformanceRules
from playlists.rules.glicko2_team import Glicko2TeamRules
from playlists.rules.margin_league import MarginLeagueRules

MODELS: dict[str, type[Rules]] = {
    rules.model: rules for rules in (Glicko2TeamRules, EloPerformanceRules, MarginLeagueRules, AdaptiveTeamRules)
}
SHARED_SETTINGS = {field.encode_name for field in msgspec.structs.fields(Rules)}
ALL_SETTINGS = {name for rules in MODELS.values() for name in rules.__struct_encode_fields__}
DEFAULT_MODEL = Glicko2TeamRules.model
ModelName = Annotated[str, one_of(*MODELS)]


class _ModelChoice(Struct):
    model: ModelName = DEFAULT_MODEL


def read_rules(settings: dict[str, Any], *, within: str = "") -> Rules:
    """Validate settings that are named as in `rating/define`. The settings of other models are ignored."""
    return convert(settings, MODELS[convert(settings, _ModelChoice, within=within).model], within=within)


def with_settings(rules: Rules, settings: dict[str, Any], *, within: str = "") -> Rules:
    return read_rules(rules.settings() | settings, within=within)


def under_model(rules: Rules, model: str) -> Rules:
    """Switch to another model, and keep the shared settings. Default divisions give way to the new model's."""
    if model == rules.model:
        return rules
    kept = set(SHARED_SETTINGS)
    if rules.divisions == type(rules)().divisions:
        kept.remove("divisions")
    return read_rules({name: value for name, value in rules.settings().items() if name in kept} | {"model": model})
