"""A preset is a named set of starting settings for a new playlist. It has no effect after that."""

from typing import Annotated, Any, NamedTuple

from integrations.api.decoding import one_of


class Preset(NamedTuple):
    purpose: str
    description: str
    settings: dict[str, Any]


# A division goes by the score, which is the rating less twice its deviation. A regular has 1200 to 1400.
_DIVISIONS = {"Bronze": 0, "Silver": 1100, "Gold": 1250, "Platinum": 1400, "Diamond": 1600, "Master": 1800}
_RANKED = {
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
    "newcomerGap": 300,
    "statStyle": 150,
}
_TUNED_IN_WORDS = "Adaptive ratings that tune themselves, with divisions, and a soft reset each quarter."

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
    if fields.get("model", settings["model"]) not in (settings["model"], "glicko2_team"):
        # Glicko-2 has the scale of the presets' divisions, and the other models do not.
        settings.pop("divisions", None)
    return settings | fields
