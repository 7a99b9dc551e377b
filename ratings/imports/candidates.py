"""Finding the stored entries that a file's rows could be."""

from collections import defaultdict
from collections.abc import Container, Mapping
from datetime import tzinfo

from django.db.models import Q

from playlists.models import Generation
from ratings.imports.likeness import FileMatch
from ratings.imports.stored_entries import StoredEntry, read_stored_entries
from ratings.ledger.reading import entries_on_record
from ratings.ledger.roster import look_up
from ratings.models import Correction, Entry
from ratings.models.times import DAY_SECONDS, SECOND

DAY = DAY_SECONDS * SECOND


class StoredEntries:
    """This class reads a playlist's entries on demand, and keeps one object for each."""

    def __init__(
        self, generation: Generation, imports: Mapping[int | None, Correction], own: Correction | None
    ) -> None:
        """`imports` is keyed by job id. `own` is the import that is being staged, whose entries are not read."""
        self.entries = entries_on_record(generation)
        self._generation, self._imports = generation, imports
        self._earlier = self.entries.exclude(correction__job=own.job_id) if own else self.entries
        self._cache: dict[int, StoredEntry] = {}
        self._by_players: defaultdict[tuple[int, frozenset[int]], list[StoredEntry]] = defaultdict(list)
        self._days_read: set[int] = set()

    def find_candidates(
        self, owner_id: int, rows: list[FileMatch], loose: list[FileMatch], zone: tzinfo, matched: Container[int]
    ) -> None:
        """Look up all `rows` by id. Look up the `loose` ones by players and time too, skipping `matched` entries."""
        by_id = {entry.match_id: entry for entry in self.read(Q(match_id__in=[row.line.match_id for row in rows]))}
        self._read_days({day for row in loose for day in _days_around(row)})
        if not by_id and not self._by_players:
            return
        roster = look_up(owner_id, {key for row in rows for key in row.line.player_keys()})
        people = {key: roster.person(key) for key in roster.ids}
        for row in rows:
            row.people, row.entry_with_id = people, by_id.get(row.line.match_id or "")
        for row in loose:
            players = row.players()
            near = (entry for day in _days_around(row) for entry in self._by_players.get((day, players), ()))
            row.nearby = [entry for entry in near if entry.id not in matched and row.is_at_time_of(entry, zone)]

    def _read_days(self, days: set[int]) -> None:
        """Read the imported matches of these days. Days that are about a week apart or less share a query."""
        runs: list[list[int]] = []
        for day in sorted(days - self._days_read):
            if runs and day - runs[-1][1] < 8 and self._days_read.isdisjoint(range(runs[-1][1], day)):
                runs[-1][1] = day + 1
            else:
                runs.append([day, day + 1])
        for first, end in runs:
            self._days_read.update(range(first, end))
            wanted = Q(at__gte=first * DAY, at__lt=end * DAY, kind=Entry.Kind.MATCH, correction__job__in=self._imports)
            for entry in self.read(wanted):
                self._by_players[entry.at // DAY, entry.players()].append(entry)

    def read(self, wanted: Q) -> list[StoredEntry]:
        entries = read_stored_entries(self._generation, self._earlier.filter(wanted), self._imports)
        return [self._cache.setdefault(entry.id, entry) for entry in entries]


def _days_around(row: FileMatch) -> range:
    return range(row.at // DAY - 2, row.at // DAY + 3)
