"""A match in a file, and the ways in which it can resemble an entry that the playlist already has."""

from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from ratings.filing.sameness import same_details, same_result
from ratings.imports.records import MatchLine
from ratings.imports.stored_entries import StoredEntry, Version
from ratings.ledger.results import decode_result
from ratings.models.times import SECOND, microseconds, to_datetime

# Two times are near if reading them in different time zones could explain the gap.
NEAR = 27 * 3600 * SECOND
# An id that we make up for a row starts with this.
MADE_UP = "import-"


@dataclass(eq=False)
class FileMatch:
    place: str
    line: MatchLine
    # If the file gives no id, this is None and `line` has a made-up one.
    given_id: str | None
    people: dict[str, int] = field(default_factory=dict)
    entry_with_id: StoredEntry | None = None
    nearby: list[StoredEntry] = field(default_factory=list)

    @property
    def at(self) -> int:
        return microseconds(self.line.played_at)

    def players(self) -> frozenset[int]:
        return frozenset(self.people.get(key, 0) for key in self.line.player_keys())

    def has_result(self, entry: StoredEntry, *versions: Version) -> bool:
        """Return whether any version has this result. A file may omit the scores and stats of a match filed live."""
        return any(
            same_result(result, entry.people, self.line, self.people)
            and same_details(result, self.line, may_be_missing=entry.source is None)
            for result in (decode_result(version.body) for version in versions)
        )

    def is_same(self, entry: StoredEntry, *, is_a_sheet: bool) -> bool:
        # An export gives a match as it was first filed, and lists its corrections separately.
        if self.line.rules_version or self.line.corrections:
            return self.has_result(entry, entry.as_filed, entry.as_last_imported)
        recent = (entry.as_last_imported, entry.current)
        if entry.source:
            return self.has_result(entry, *(version for version in recent if version.at == self.at))
        if is_a_sheet and all(abs(self.at - version.at) > NEAR for version in (entry.as_filed, *recent)):
            return False
        return self.has_result(entry, *recent)

    def could_have_id_of(self, entry: StoredEntry) -> bool:
        """Return whether the ids agree. An id that we made up, or that we added a date to, agrees too."""
        if not self.given_id:
            return True
        return entry.match_id == self.given_id or entry.match_id.startswith((MADE_UP, f"{self.given_id}-"))

    def is_at_time_of(self, entry: StoredEntry, zone: tzinfo) -> bool:
        return self.at == entry.at or local_time(self.at, zone) == local_time(entry.at, ZoneInfo(entry.time_zone))

    def is_on_day_of(self, entry: StoredEntry, zone: tzinfo) -> bool:
        return local_time(self.at, zone).date() == local_time(entry.at, ZoneInfo(entry.time_zone)).date()


def local_time(at: int, zone: tzinfo) -> datetime:
    """Return a time as its file wrote it, given the zone in which that file was read."""
    return to_datetime(at).astimezone(zone).replace(tzinfo=None)
