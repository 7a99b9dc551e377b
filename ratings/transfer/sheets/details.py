from collections.abc import Sequence
from functools import partial
from typing import Any

from ratings.engines.base import ELO_STATS
from ratings.transfer.sheets import cells
from ratings.transfer.sheets.headers import words_of
from ratings.transfer.sheets.rows import SheetRow

# Words for a side that also say what role it had.
_ROLE_WORDS = {
    "home": "home host hosts",
    "away": "away visitor visitors visiting guest guests",
    **{colour: colour for colour in ("white", "black", "red", "blue")},
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
_OPPOSITE_ROLES = ({"home", "away"}, {"white", "black"}, {"red", "blue"})


def roles_named(labels: Sequence[str]) -> list[str] | None:
    """Return the roles of two sides that have headers such as “Home team” and “Away team”."""
    roles = [next((_ROLES[word] for word in words_of(label) if word in _ROLES), "") for label in labels]
    return roles if len(roles) == 2 and set(roles) in _OPPOSITE_ROLES else None


def details_of_match(rows: Sequence[SheetRow], roles: list[str] | None) -> dict[str, Any]:
    """Return the match's map, roles and tags, as fields of `rating/submit`. Any of its rows may give them."""
    details: dict[str, Any] = {"map": None, "roles": roles, "tags": {}}
    for row in rows:
        if map_name := row.optional("map", cells.label):
            if details["map"] not in (None, map_name):
                raise row.problem("map", "this differs from an earlier row, and a match has only one map")
            details["map"] = map_name
        details["tags"] |= row.optional("tags", cells.json_object) or {}
        details["tags"] |= row.by_header("tag", cells.label)
        if row.optional("neutral", cells.is_neutral) or cells.says_neutral(row["venue"]):
            details["roles"] = None
    return details


def stats_of_player(row: SheetRow) -> dict[str, Any] | None:
    usual = {name: row.optional(name, partial(row.sheet.number, low=0)) for name in ELO_STATS}
    stats: dict[str, Any] = {name: value for name, value in usual.items() if value is not None}
    stats |= row.by_header("stat", partial(row.sheet.number, low=-cells.STAT_LIMIT, high=cells.STAT_LIMIT))
    stats |= row.optional("stats", cells.json_object) or {}
    return stats or None
