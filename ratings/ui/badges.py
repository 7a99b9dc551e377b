"""Give each division a colour. One that is named after a metal or a gem gets that colour."""

from functools import lru_cache
from itertools import cycle

from django.utils.html import format_html

from playlists.rules import Rules
from playlists.rules.base import Division

# badges.css has a class for each. Divisions with other names take the free ones in this order, from the lowest up.
COLOURS = (
    *("bronze", "silver", "gold", "platinum", "diamond", "master"),
    *("grandmaster", "emerald", "sapphire", "amethyst", "jade", "iron"),
)


@lru_cache(maxsize=256)
def colours_of(divisions: tuple[Division, ...]) -> dict[str, str]:
    names = [division.name for division in sorted(divisions, key=lambda division: division.start)]
    named = {name: colour for name in names if (colour := _colour_in(name))}
    free = cycle([colour for colour in COLOURS if colour not in named.values()] or COLOURS)
    return {name: named.get(name) or next(free) for name in dict.fromkeys(names)}


def colour_of(name: str, rules: Rules) -> str:
    """A past season may have a division that the rules no longer list."""
    return colours_of(rules.divisions).get(name) or _colour_in(name) or "iron"


def badge(name: str | None, rules: Rules) -> str:
    if not name:
        return ""
    return format_html('<span class="badge {}"><bdi>{}</bdi></span>', colour_of(name, rules), name)


def _colour_in(name: str) -> str | None:
    return next((word for word in name.lower().split() if word in COLOURS), None)
