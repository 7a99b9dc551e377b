"""Finding the stored entries that a file's rows could be, and reading each of them once."""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from django.db.models import Q

from playlists.models import Generation
from ratings.imports.records import MatchLine
from ratings.imports.stored_entries import StoredEntry, read_stored_entries
from ratings.ledger.reading import entries_on_record
from ratings.ledger.roster import look_up
from ratings.models import Correction, Entry
from ratings.models.times import DAY_SECONDS, SECOND, microseconds, to_datetime

DAY = DAY_SECONDS * SECOND


@dataclass(eq=False)
class FileMatch:
    place: str
    line: MatchLine
    # The id that the file gives it. `line` has that, or else one made from what it says.
    given_id: str | None
    people: dict[str, int] = field(default_factory=dict)
    of_its_id: StoredEntry | None = None
    nearby: list[StoredEntry] = field(default_factory=list)

    @property
    def at(self) -> int:
        return microseconds(self.line.played_at)

    def players(self) -> frozenset[int]:
        return frozenset(self.people.get(key, 0) for key in self.line.player_keys())


class StoredEntries:
    def __init__(
        self, generation: Generation, imports: Mapping[int | None, Correction], own: Correction | None
    ) -> None:
        """`imports` are by their jobs. `own` is the import that is being staged, whose entries are not read."""
        self.entries = entries_on_record(generation)
        self._generation, self._imports = generation, imports
        self._own = Q(correction__job=own.job_id) if own else Q(pk__in=[])
        self._known: dict[int, StoredEntry] = {}
        self._by_players: defaultdict[tuple[int, frozenset[int]], list[StoredEntry]] = defaultdict(list)
        self._days_read: set[int] = set()

    def find_candidates(
        self, owner_id: int, rows: list[FileMatch], loose: list[FileMatch], zone: tzinfo, met: Container[int]
    ) -> None:
        """By id for all `rows`, and for the `loose` ones also by players and time, leaving out those already `met`."""
        by_id = {each.match_id: each for each in self.read(Q(match_id__in=[row.line.match_id for row in rows]))}
        self._read_days({row.at // DAY + step for row in loose for step in (-2, -1, 0, 1, 2)})
        if not by_id and not self._by_players:
            return
        roster = look_up(owner_id, {key for row in rows for key in row.line.player_keys()})
        people = {key: roster.person(key) for key in roster.ids}
        for row in rows:
            row.people, row.of_its_id = people, by_id.get(row.line.match_id or "")
        for row in loose:
            players = row.players()
            near = (
                each for step in (-2, -1, 0, 1, 2) for each in self._by_players.get((row.at // DAY + step, players), ())
            )
            row.nearby = [each for each in near if each.id not in met and _is_at_its_time(row, each, zone)]

    def _read_days(self, days: set[int]) -> None:
        runs: list[list[int]] = []
        for day in sorted(days - self._days_read):
            if runs and day - runs[-1][1] < 8 and self._days_read.isdisjoint(range(runs[-1][1], day)):
                runs[-1][1] = day + 1
            else:
                runs.append([day, day + 1])
        for first, end in runs:
            self._days_read.update(range(first, end))
            wanted = Q(at__gte=first * DAY, at__lt=end * DAY, kind=Entry.Kind.MATCH, correction__job__in=self._imports)
            for each in self.read(wanted):
                self._by_players[each.at // DAY, each.players()].append(each)

    def read(self, wanted: Q) -> list[StoredEntry]:
        found = read_stored_entries(self._generation, self.entries.filter(wanted).exclude(self._own), self._imports)
        return [self._known.setdefault(each.id, each) for each in found]


def on_the_clock(at: int, zone: tzinfo) -> datetime:
    """As a file had it, whichever zone that was read in."""
    return to_datetime(at).astimezone(zone).replace(tzinfo=None)


def _is_at_its_time(row: FileMatch, earlier: StoredEntry, zone: tzinfo) -> bool:
    return row.at == earlier.at or on_the_clock(row.at, zone) == on_the_clock(earlier.at, ZoneInfo(earlier.time_zone))
