"""The tables of wins against forecasts, and which of their differences are more than chance."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import sqrt
from statistics import fmean, median
from typing import Annotated

from msgspec import Meta

from integrations.api.wire import Shape
from playlists.models import Playlist
from ratings.analysis.fair_play.tallies import Tallies, Tally
from ratings.analysis.fair_play.weeks import Week
from ratings.queries.matches import records_without_players

# How many of the commonest groups each table has.
MOST_ROWS = {"role": 30, "map": 30, "party": 30, "character": 200, "newcomers": 1}
# A difference is clear if it is this many standard errors, and also large enough to matter.
CLEAR = 3.5
MATTERS = 0.03
# A character is only a part of its side. And a game has many, so one of them would often look clear by chance.
CLEAR_FOR_A_CHARACTER = 4.0
MATTERS_FOR_A_CHARACTER = 0.01
FEWEST_TO_COMPARE = 30


class Wins(Shape):
    by: Annotated[str, Meta(description="This is role, map, party, character or newcomers.")]
    map: str | None
    name: Annotated[str, Meta(description="A role, a party's size or a character. Null is the favourite.")] | None
    sides: int
    won: Annotated[float, Meta(description="This is the share that they won. A draw is half a win.")]
    expected: Annotated[float, Meta(description="Their ratings foretold this share.")]
    is_clear: Annotated[bool, Meta(description="The difference is too large to be chance, and is their own.")]
    is_allowed_for: Annotated[bool, Meta(description="The rules already give them about this advantage.")]
    picks: Annotated[float, Meta(description="This is a character's share of all picks.")] | None
    tag_value: Annotated[str, Meta(description="With `splitBy`, the row counts the matches with this value.")] | None


def name_of(row: Wins) -> str:
    if row.by == "newcomers":
        return "Newcomers"
    if row.by == "character":
        return f"Sides with “{row.name}”"
    if row.by == "party":
        return "Sides without a party" if row.name == "1" else f"Sides with a party of {row.name}"
    sides = f"“{row.name}” sides" if row.name else "Favourites"
    return f"{sides} on {row.map}" if row.map else sides


def wins_in(tallies: Iterable[Tally], tag_value: str | None = None) -> list[Wins]:
    totals = Tallies()
    totals.add(tallies)
    played = [total for total in totals.values() if total.sides]
    picks = sum(total.picks for total in totals.values())
    rows = []
    for by, most in MOST_ROWS.items():
        commonest = sorted((total for total in played if total.by == by), key=lambda total: -total.sides)
        for total in sorted(commonest[:most], key=_row_order):
            rows.append(
                Wins(
                    by=by,
                    map=total.map or None,
                    name=total.name or None,
                    sides=total.sides,
                    won=total.won / total.sides,
                    expected=total.expected / total.sides,
                    is_clear=_is_clear(total, total.surplus) and _is_their_own(total, played),
                    is_allowed_for=bool(total.allowed)
                    and not _is_clear(total, total.surplus - total.allowed / total.sides),
                    picks=total.picks / picks if total.picks else None,
                    tag_value=tag_value,
                )
            )
    return rows


def tallies_by_tag(playlist: Playlist, weeks: Sequence[Week]) -> dict[str, dict[str, list[Tally]]]:
    """Return the tallies for each value of each tag, in the order in which the values first came."""
    splits = [split for week in weeks for split in week.splits]
    entries = playlist.entries.in_bulk({split.entry for split in splits})
    records = records_without_players(playlist, list(entries.values()))
    tags_of = {record.entry.pk: list((record.result.tags or {}).items()) for record in records}
    found: dict[str, dict[str, list[Tally]]] = defaultdict(lambda: defaultdict(list))
    for split in splits:
        # The match may have changed since the review.
        for tag, value in tags_of.get(split.entry, [])[split.position : split.position + 1]:
            found[tag][value] += split.tallies
    return dict(found)


def _row_order(tally: Tally) -> tuple[str, int, str]:
    # A party's name is its size, so "10" must follow "9".
    return tally.map, len(tally.name) if tally.by == "party" else 0, tally.name


def _is_clear(total: Tally, difference: float, other_variance: float = 0.0) -> bool:
    error = sqrt(total.variance / total.sides**2 + other_variance)
    clear, matters = (CLEAR_FOR_A_CHARACTER, MATTERS_FOR_A_CHARACTER) if total.by == "character" else (CLEAR, MATTERS)
    return abs(difference) > max(clear * error, matters, 5 / total.sides)


def _is_their_own(total: Tally, everybody: list[Tally]) -> bool:
    """What all maps share is the role's, and what one map has is that map's. A strong character makes the rest lose."""
    if total.by == "character":
        peers = [other for other in everybody if other.by == "character"]
    elif total.by in ("role", "map"):
        peers = [other for other in everybody if other.by == "map" and other.name == total.name]
    else:
        return True
    peers = [other for other in peers if other is not total and other.sides >= FEWEST_TO_COMPARE]
    if not peers:
        # A role's only map has nothing of its own.
        return total.by != "map" or not total.name
    if total.by == "role":
        sharing = [other for other in peers if other.surplus / total.surplus > 1 / 3]
        return 2 * len(sharing) > len(peers)
    usual = median(other.surplus for other in peers)
    variance = fmean(other.variance / other.sides**2 for other in peers) / len(peers)
    return abs(total.surplus) > abs(usual) and _is_clear(total, total.surplus - usual, variance)
