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
_RANKED_IN_WORDS = "with divisions, and a soft reset each quarter."

PRESETS = {
    "team": Preset("Ranked team games", f"Adaptive ratings, {_RANKED_IN_WORDS}", {"model": "adaptive_team", **_RANKED}),
    "duel": Preset(
        "Ranked 1v1 or free-for-all", f"Glicko-2 ratings, {_RANKED_IN_WORDS}", {"model": "glicko2_team", **_RANKED}
    ),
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
    if fields.get("model", settings["model"]) != settings["model"]:
        # Another model has another scale.
        settings.pop("divisions", None)
    return settings | fields
