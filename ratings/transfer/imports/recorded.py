"""Find a file's rows that somebody has already recorded by hand, so that they do not count twice."""

from collections import defaultdict
from collections.abc import Collection, Container
from datetime import date, tzinfo

from integrations.database import ids_of
from integrations.times import DAY_SECONDS, SECOND, to_datetime
from playlists.models import Generation
from ratings.ledger.revisions import is_voided
from ratings.transfer.imports.file_matches import FileMatch
from ratings.transfer.imports.result_text import in_words
from ratings.transfer.imports.stored_entries import StoredEntries, StoredEntry
from ratings.transfer.problems import Question

ROWS_NAMED = 20


class RecordedMatches:
    def __init__(self, generation: Generation, stored: StoredEntries) -> None:
        self._stored = stored
        self._zone = generation.playlist.rules.zone
        self._entries = stored.earlier.filter(recording__isnull=False).exclude(is_voided(generation.pk))
        self.exist = self._entries.exists()

    def pair(self, rows: list[FileMatch], zone: tzinfo, taken: Container[StoredEntry]) -> dict[FileMatch, StoredEntry]:
        """Pair rows with recorded matches of the same day, players and result. `zone` is that of the file's times."""
        if not self.exist or not rows:
            return {}
        times = [row.at for row in rows]
        margin = 2 * DAY_SECONDS * SECOND
        nearby = self._entries.filter(at__range=(min(times) - margin, max(times) + margin)).order_by("at", "id")
        candidates = defaultdict(list)
        for entry in self._stored.with_ids(ids_of(nearby)):
            for version in {entry.as_filed, entry.current}:
                candidates[_day(version.at, self._zone), entry.players(version)].append((entry, version))
        rows_by_entry: dict[StoredEntry, FileMatch] = {}
        for row in rows:
            for entry, version in candidates[_day(row.at, zone), row.players()]:
                if entry not in taken and entry not in rows_by_entry and row.has_result(entry, version):
                    rows_by_entry[entry] = row
                    break
        return {row: entry for entry, row in rows_by_entry.items()}


def question_about(rows: Collection[FileMatch], zone: tzinfo) -> Question:
    lines = [f"{row.place}: {in_words(row.line)}, on {_day(row.at, zone)}." for row in list(rows)[:ROWS_NAMED]]
    if len(rows) > ROWS_NAMED:
        lines.append(f"These are the first {ROWS_NAMED} of {len(rows):,} rows.")
    lines.append("For each of these, a match with the same day, players and result has been recorded by hand.")
    return Question("\n".join(lines), "already_recorded")


def _day(at: int, zone: tzinfo) -> date:
    return to_datetime(at).astimezone(zone).date()
