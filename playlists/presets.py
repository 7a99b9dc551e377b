"""A preset is a named set of starting settings for a new playlist. It has no effect after that."""

from typing import Annotated, Any, NamedTuple

from integrations.api.decoding import one_of
from playlists.rules.base import RATING_BOUND


class Preset(NamedTuple):
    purpose: str
    description: str
    settings: dict[str, Any]


_DIVISIONS = {"Bronze": 0, "Silver": 1100, "Gold": 1250, "Platinum": 1400, "Diamond": 1600, "Master": 1800}
_RANKED = {
    "rankPoints": True,
    "pointsLevel": 1250,
    "divisions": [{"name": name, "from": start} for name, start in _DIVISIONS.items()],
    "demotionMargin": 50,
    "seasonLength": "quarterly",
    "seasonReset": "soft",
    "seasonCarry": 0.75,
}

# Where tuning sets out from. In most games, newcomers differ widely, begin weak, and keep changing as they play.
TUNES_ITSELF: dict[str, Any] = {
    "model": "adaptive_team",
    "autoTune": True,
    "startDeviation": 300,
    "driftPerMatch": 10,
    "newcomerGap": 400,
    "statStyle": 175,
    "marginReplacesResult": True,
}
_TUNED_IN_WORDS = "Rank points and divisions in quarterly seasons, over a skill rating that tunes itself."

PRESETS = {
    "team": Preset("Ranked team games", _TUNED_IN_WORDS, TUNES_ITSELF | _RANKED),
    "duel": Preset("Ranked 1v1", _TUNED_IN_WORDS, TUNES_ITSELF | _RANKED),
    "royale": Preset("Ranked free-for-alls and squads", _TUNED_IN_WORDS, TUNES_ITSELF | _RANKED),
    "pickup": Preset(
        "A community's servers", "Elo, in which kills, deaths and damage count a little.", {"model": "elo_performance"}
    ),
    "club": Preset(
        "A club",
        "A monthly league, in which the margin of a win counts.",
        {"model": "margin_league", "placementGames": 3},
    ),
}
PresetName = Annotated[str, one_of(*PRESETS)]


def with_preset(fields: dict[str, Any]) -> dict[str, Any]:
    """Fill in a declaration from its preset, if it names one. The settings that it gives itself come first."""
    if "preset" not in fields:
        return fields
    settings = dict(PRESETS[fields["preset"]].settings)
    if settings.get("rankPoints"):
        # The guards cost some fairness, and matter only where players see the rating.
        settings["placeGuards"] = fields.get("rankPoints") is False
    if fields.get("model") == "elo_performance":
        # Elo has another scale, and divisions of its own.
        settings.pop("divisions", None)
    elif "divisions" in settings and fields.get("rankPoints") is False:
        # Unlike points, a score can be negative.
        settings["divisions"] = [{"name": "Bronze", "from": -RATING_BOUND}, *settings["divisions"][1:]]
    return settings | fields
