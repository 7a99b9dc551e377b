import re
from typing import Any

from playlists.rules import Rules
from playlists.rules.base import RATING_BOUND

_LABELS = {"kFactor": "K factor", "tau": "Tau", "minParticipation": "Least participation", "autoTune": "Tunes itself"}


def label_of(setting: str) -> str:
    return _LABELS.get(setting) or re.sub("(?=[A-Z])", " ", setting).capitalize()


def in_words(rules: Rules) -> dict[str, str]:
    settings: dict[str, Any] = rules.settings() | {"model": rules.title, "seasonBand": list(rules.band)}
    if "keptSettings" in settings:
        settings["keptSettings"] = list(map(label_of, settings["keptSettings"]))
    return {label_of(name): value_in_words(value) for name, value in settings.items()}


def differences(old: Rules, new: Rules) -> list[str]:
    before = in_words(old)
    return [
        f"{label}: {before[label]} → {value}" if label in before else f"{label}: {value}"
        for label, value in in_words(new).items()
        if before.get(label) != value
    ]


def explained_differences(old: Rules, new: Rules) -> list[tuple[str, str]]:
    """Each difference with its setting's help text. If the model differs, only that is listed."""
    if old.model != new.model:
        return [(f"Model: {old.title} → {new.title}", "")]
    meanings = {label_of(name): new.help_for(name) for name in new.settings() if name != "model"}
    return [(line, meanings[line.partition(":")[0]]) for line in differences(old, new)]


def value_in_words(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return f"{value:.6g}"
        case [int() | float() as low, high]:
            return f"{low:g} to {high:g}"
        case None:
            return "automatic"
        case "":
            return "none"
        case [str(), *_]:
            return ", ".join(value)
        case list():
            return ", ".join(map(_division_in_words, value)) or "none"
        case dict():
            return ", ".join(_entry_in_words(name, entry) for name, entry in value.items()) or "none"
    return str(value)


def _entry_in_words(name: str, value: Any) -> str:
    return f"{name} ({value_in_words(value)})" if isinstance(value, dict) else f"{name} {value_in_words(value)}"


def _division_in_words(division: dict[str, Any]) -> str:
    start = "any score" if division["from"] == -RATING_BOUND else f"{division['from']:g}"
    return f"{division['name']} from {start}"
