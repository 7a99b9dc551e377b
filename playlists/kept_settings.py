"""Tuning leaves alone what a person or a lobby has set. The rules list those, so an owner can free one again."""

from collections.abc import Collection

from playlists.presets import TUNES_ITSELF
from playlists.rules import Rules, read_rules, with_settings
from playlists.rules.adaptive_team import TUNED, AdaptiveTeamRules


def as_set_by_hand(old: Rules | None, new: Rules, declared: Collection[str] = ()) -> Rules:
    """Return the new rules, with the settings that changed or that a lobby declared among those that tuning keeps."""
    if not isinstance(new, AdaptiveTeamRules):
        return new
    settings = new.settings()
    weights = {name: weight for name, weight in new.stat_weights.items() if name not in new.ignored_stats}
    if not new.auto_tune:
        return with_settings(new, {"statWeights": weights})
    if isinstance(old, AdaptiveTeamRules) and old.auto_tune:
        untouched = [old.settings()]
    else:
        untouched = [AdaptiveTeamRules().settings(), read_rules(TUNES_ITSELF).settings()]
    changed = {name for name in TUNED if all(settings[name] != other[name] for other in untouched)}
    kept = [name for name in TUNED if name in {*changed, *declared, *new.kept_settings}]
    return with_settings(new, {"statWeights": weights, "keptSettings": kept})
