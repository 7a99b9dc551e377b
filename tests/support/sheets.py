"""Reading back what a sheet imported as."""

from itertools import pairwise
from pathlib import Path

SHEETS = Path(__file__).parents[1] / "sheets"
DAY = "2024-03-02"


def sheet(short):
    """Return the text of a sheet in which "|" ends a row and "@" stands for a date."""
    return short.replace("|", "\n").replace("@", DAY)


def in_short(sides, placements):
    """Such as "Ada, Bix > Cato = Dara"."""
    ordered = sorted((place, ", ".join(sorted(side))) for place, side in zip(placements, sides, strict=True))
    text = ordered[0][1]
    for (before, _), (place, names) in pairwise(ordered):
        text += f" {'=' if place == before else '>'} {names}"
    return text


def matches_of(lobby):
    return lobby.read("rating/matches", limit=100)["matches"][::-1]


def results_of(lobby):
    return [
        in_short([[each["name"] for each in side] for side in match["sides"]], match["placements"])
        for match in matches_of(lobby)
    ]
