"""The settings of each rating model: a file here, and a name in this table. Nothing here needs Django."""

from typing import Annotated, Any

import msgspec
from msgspec import Struct

from integrations.api.wire import convert, one_of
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


class _Choice(Struct):
    model: ModelName = DEFAULT_MODEL


def read_rules(settings: dict[str, Any], *, within: str = "") -> Rules:
    """Validate settings as `rating/define` spells them. Those of other models are ignored."""
    return convert(settings, MODELS[convert(settings, _Choice, within=within).model], within=within)


def with_settings(rules: Rules, settings: dict[str, Any], *, within: str = "") -> Rules:
    return read_rules(rules.settings() | settings, within=within)


def under_model(rules: Rules, model: str) -> Rules:
    """The same placements, seasons and so on. Divisions that were only the old model's default give way to the new."""
    if model == rules.model:
        return rules
    kept = SHARED_SETTINGS - ({"divisions"} if rules.divisions == type(rules)().divisions else set())
    return read_rules({name: value for name, value in rules.settings().items() if name in kept} | {"model": model})
