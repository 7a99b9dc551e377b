"""How far a file's row is like an entry that the playlist has."""

from datetime import tzinfo
from zoneinfo import ZoneInfo

from ratings.imports.candidates import FileMatch, on_the_clock
from ratings.imports.stored_entries import AS_FIRST_FILED, AS_IT_STANDS, AS_LAST_IMPORTED, StoredEntry
from ratings.models.times import SECOND

# As far as time zones are apart.
NEAR = 27 * 3600 * SECOND
# How an id starts that we made for a row without one.
MADE_UP = "import-"


def is_same(row: FileMatch, earlier: StoredEntry, *, is_a_sheet: bool) -> bool:
    line = row.line
    # An export has the first filing, with what has been done to it since.
    if line.rules_version or line.corrections:
        return any(earlier.has_result(each, line, row.people) for each in (AS_FIRST_FILED, AS_LAST_IMPORTED))
    lately = (AS_LAST_IMPORTED, AS_IT_STANDS)
    if earlier.source:
        return any(
            earlier.versions[each][1] == row.at and earlier.has_result(each, line, row.people) for each in lately
        )
    is_near = not is_a_sheet or any(abs(row.at - at) <= NEAR for _, at in earlier.versions)
    return is_near and any(earlier.has_result(each, line, row.people) for each in lately)


def could_have_its_id(row: FileMatch, earlier: StoredEntry) -> bool:
    """Also one that we made up, or that we added a date to."""
    return (
        not row.given_id
        or earlier.match_id == row.given_id
        or earlier.match_id.startswith((MADE_UP, f"{row.given_id}-"))
    )


def is_of_its_day(row: FileMatch, earlier: StoredEntry, zone: tzinfo) -> bool:
    return on_the_clock(row.at, zone).date() == on_the_clock(earlier.at, ZoneInfo(earlier.time_zone)).date()
