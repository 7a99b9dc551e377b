"""Comparing a file with what its playlist has: which rows are there already, and whether it is a new edition of a file.

If it is, a row that was edited amends its match, and a row that is gone voids it. A file's editions form a series.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

import msgspec
from django.db.models import Q

from integrations.database import in_batches
from playlists.models import Generation, Playlist
from ratings.imports.candidates import StoredEntries
from ratings.imports.history import ImportRecord, imports_in_effect, imports_of, series_of
from ratings.imports.likeness import NEAR, FileMatch, local_time
from ratings.imports.options import ImportOptions
from ratings.imports.problems import BadFile, Problems, Question
from ratings.imports.records import AdjustmentLine, CloseLine, MatchLine
from ratings.imports.stored_entries import StoredEntry
from ratings.ledger.applying import Adjustment
from ratings.ledger.roster import look_up
from ratings.models import Correction, Entry
from ratings.models.times import microseconds, shown_in


@dataclass
class EditionChanges:
    """These changes can be decided only when the whole file has been read."""

    new: list[MatchLine | AdjustmentLine] = field(default_factory=list)
    edited: list[tuple[int, MatchLine]] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    restored: list[int] = field(default_factory=list)
    duplicates: int = 0
    # This counts the entries of an earlier file that stay, although this file lacks them.
    kept: int = 0
    series: int | None = None


class Comparison:
    """Give it a file's records through `sift` and `is_new`, and then call `finish`."""

    def __init__(
        self,
        playlist: Playlist,
        generation: Generation,
        options: ImportOptions,
        problems: Problems,
        own: Correction | None,
    ) -> None:
        """`own` is the import that is being staged, if any."""
        self.is_a_sheet, self.zone = False, playlist.rules.zone
        self._playlist, self._options, self._problems = playlist, options, problems
        self._imports = {earlier.job_id: earlier for earlier in imports_of(playlist.pk) if earlier != own}
        self._stored = StoredEntries(generation, self._imports, own)
        self._changes = EditionChanges()
        # These are the ids of the entries that already have a row of this file.
        self._matched: set[int] = set()
        self._unchanged: Counter[int] = Counter()
        self._held: list[FileMatch] = []
        self._held_times: set[int] = set()
        self._changed_adjustments: dict[StoredEntry, AdjustmentLine] = {}
        self._ids: set[str] = set()

    def sift(self, rows: list[FileMatch]) -> list[MatchLine]:
        """Return the matches that are clearly new. A row that may be an edit is held until `finish`."""
        # If a file has reliable ids, they alone say which match a row is. A spreadsheet's ids are not reliable.
        loose = [row for row in rows if self._imports and (self.is_a_sheet or not row.given_id)]
        self._stored.find_candidates(self._playlist.owner_id, rows, loose, self.zone, self._matched)
        new = []
        for row in rows:
            entry = row.entry_with_id
            with self._problems.collect(row.place):
                if entry and entry.id not in self._matched and row.is_same(entry, is_a_sheet=self.is_a_sheet):
                    self._note_unchanged(entry)
                elif entry and not entry.source and not (self.is_a_sheet and abs(row.at - entry.at) > NEAR):
                    raise BadFile(
                        f"The playlist has a different result under the match id {entry.match_id}. "
                        "It came from no file, so amend it there."
                    )
                # Later rows with the same time are held too, so that they keep their order.
                elif entry or row.nearby or row.at in self._held_times:
                    self._held.append(row)
                    self._held_times.add(row.at)
                else:
                    new.append(self._with_a_free_id(row))
        return new

    def is_new(self, line: AdjustmentLine | CloseLine) -> bool:
        kind = Entry.Kind.CLOSE if isinstance(line, CloseLine) else Entry.Kind.ADJUSTMENT
        entries = self._stored.read(Q(at=microseconds(line.at), kind=kind))
        entries = [entry for entry in entries if entry.id not in self._matched]
        if isinstance(line, AdjustmentLine):
            return self._is_new_adjustment(line, entries)
        if entries:
            self._note_unchanged(entries[0], is_a_match=False)
        return not entries

    def _is_new_adjustment(self, line: AdjustmentLine, at_same_time: list[StoredEntry]) -> bool:
        roster = look_up(self._playlist.owner_id, [line.player])
        person = roster.person(line.player) if roster.ids else None
        changed = []
        for entry in at_same_time:
            stored = msgspec.json.decode(entry.as_filed.body, type=Adjustment)
            # As with a match, an erased player could be anybody.
            if entry.people.get(stored.player, person) != person:
                continue
            if (stored.delta, stored.rating) == (line.delta, line.rating):
                self._note_unchanged(entry, is_a_match=False)
                return False
            if not entry.is_removed and stored.player in entry.people:
                changed.append(entry)
        if not changed:
            return True
        if not changed[0].source:
            raise BadFile("The playlist has another adjustment of this player at this time, which came from no file.")
        self._matched.add(changed[0].id)
        self._changed_adjustments[changed[0]] = line
        return False

    def finish(self, span: tuple[float, float] | None) -> EditionChanges:
        """Decide what the held rows are. `span` has the times of the file's first and last match, in seconds."""
        changes, pairs = self._changes, self._pair_held_rows()
        edits = Counter(
            _series(entry) for entry in (*pairs.values(), *self._changed_adjustments) if not entry.is_removed
        )
        chosen = self._chosen_series(has_relatives=bool(self._unchanged or edits))
        replaced = set()
        for series in sorted({*self._unchanged, *edits, *map(_series, pairs.values()), *chosen}):
            gone = [entry for entry in self._unmatched_entries(series) if not entry.is_removed]
            if self._replaces(series, edits[series], gone, span):
                replaced.add(series)
                changes.removed += [entry.id for entry in gone]
            else:
                changes.kept += len(gone)
        changes.series = min(replaced, default=None)

        for row in self._held:
            entry = pairs.get(row)
            with self._problems.collect(row.place):
                if entry and (entry.is_removed or _series(entry) in replaced):
                    if entry.is_removed:
                        changes.restored.append(entry.id)
                    if not row.is_same(entry, is_a_sheet=self.is_a_sheet):
                        changes.edited.append((entry.id, row.line))
                    elif not entry.is_removed:
                        changes.duplicates += 1
                elif row.given_id and row.entry_with_id and not self.is_a_sheet:
                    raise BadFile(f"An earlier import has another match under the match id {row.given_id}.")
                else:
                    changes.new.append(self._with_a_free_id(row))
        changes.removed += [entry.id for entry in self._changed_adjustments if _series(entry) in replaced]
        changes.new += self._changed_adjustments.values()
        return changes

    def _note_unchanged(self, entry: StoredEntry, *, is_a_match: bool = True) -> None:
        self._matched.add(entry.id)
        if entry.source:
            self._unchanged[_series(entry)] += 1
        if entry.is_removed:
            self._changes.restored.append(entry.id)
        elif is_a_match:
            self._changes.duplicates += 1

    def _pair_held_rows(self) -> dict[FileMatch, StoredEntry]:
        """Pair each held row with the entry that it probably edits. Rows that prove unchanged are no longer held."""
        unchanged = self._pair(
            self._held,
            lambda row, entry: row.could_have_id_of(entry) and row.is_same(entry, is_a_sheet=self.is_a_sheet),
        )
        for entry in unchanged.values():
            self._note_unchanged(entry)
        self._held = [row for row in self._held if row not in unchanged]
        # The most certain kind of pair is made first.
        pairs = self._pair(self._held, lambda row, entry: row.has_result(entry, entry.as_last_imported))
        for row in self._held:
            with_id = row.entry_with_id
            if row not in pairs and with_id and with_id.id not in self._matched and self._keeps_id(row, with_id):
                self._matched.add(with_id.id)
                pairs[row] = with_id
        unpaired = [row for row in self._held if row not in pairs]
        return pairs | self._pair(unpaired, lambda row, entry: not entry.is_removed)

    def _pair(
        self, rows: list[FileMatch], fits: Callable[[FileMatch, StoredEntry], bool]
    ) -> dict[FileMatch, StoredEntry]:
        """Pair each row with the first nearby entry that fits it and has no row yet."""
        pairs = {}
        for row in rows:
            for entry in row.nearby:
                if entry.id not in self._matched and fits(row, entry):
                    self._matched.add(entry.id)
                    pairs[row] = entry
                    break
        return pairs

    def _keeps_id(self, row: FileMatch, entry: StoredEntry) -> bool:
        """Return whether a row is an edit of the imported entry that has its id."""
        if not entry.source:
            return False
        if row.is_on_day_of(entry, self.zone) or not row.given_id:
            return True
        # A spreadsheet's numbering may start again, so the same number on another day is another match.
        return not self.is_a_sheet and bool(
            row.players() == entry.players() or entry.is_removed or self._options.replace
        )

    def _chosen_series(self, has_relatives: bool) -> list[int]:
        """Return the series that the user asked to replace, unless the file's own rows already show which it is."""
        chosen = self._options.replaced_import
        if not self._options.replace or (has_relatives and not chosen):
            return []
        standing = [earlier for earlier in imports_in_effect(self._playlist.pk) if chosen in (None, earlier.pk)]
        if not standing:
            raise BadFile("There is no earlier import for this file to replace.")
        return [series_of(standing[-1])]

    def _unmatched_entries(self, series: int) -> list[StoredEntry]:
        jobs = [job for job, earlier in self._imports.items() if series_of(earlier) == series]
        ids = set(self._stored.entries.filter(correction__job__in=jobs).values_list("id", flat=True)) - self._matched
        return [entry for batch in in_batches(sorted(ids)) for entry in self._stored.read(Q(id__in=batch))]

    def _replaces(self, series: int, edited: int, gone: list[StoredEntry], span: tuple[float, float] | None) -> bool:
        """Return whether the file is a new edition of a series. If in doubt, keep missing rows and ask about edits."""
        if not edited and not gone:
            return True
        if self._options.replace is not None:
            return self._options.replace
        latest = [earlier for earlier in self._imports.values() if series_of(earlier) == series][-1]
        has_its_name = _stem(self._options.file_name) == _stem(ImportRecord.read(latest).file)
        first, last = map(microseconds, span or (0, 0))
        # A file that has only the last month's matches also lacks the older ones, and must not remove them.
        is_within = all(first - NEAR <= entry.at and (has_its_name or entry.at <= last + NEAR) for entry in gone)
        unchanged = self._unchanged[series]
        if is_within and has_its_name and unchanged + edited >= len(gone):
            return True
        if is_within and edited and unchanged and unchanged + edited > len(gone):
            return True
        if not edited:
            return False
        named = ImportRecord.read(latest).file or "a file"
        raise Question(
            f"Of the matches imported from {named} on {shown_in(latest.at, self.zone)}, "
            f"this file seems to change {edited}, and lacks {len(gone)}.",
            "edition",
        )

    def _with_a_free_id(self, row: FileMatch) -> MatchLine:
        """Return the row's match, with a date added to its id if that is taken, as when a sheet's numbers restart."""
        match_id = row.line.match_id or ""
        if row.entry_with_id or match_id in self._ids:
            match_id = dated = f"{match_id[:100]}-{local_time(row.at, self.zone):%Y%m%d}"
            numbers = count(2)
            while match_id in self._ids or self._stored.entries.filter(match_id=match_id).exists():
                match_id = f"{dated}-{next(numbers)}"
        self._ids.add(match_id)
        row.line.match_id = match_id
        return row.line


def _series(entry: StoredEntry) -> int:
    assert entry.source
    return series_of(entry.source)


def _stem(file_name: str) -> str:
    """Return the part of a name that "Ladder.xlsx", "ladder (2).csv" and "ladder 2024-03-01.csv" have in common."""
    return re.sub(r"\.\w+$|copy|[\W\d_]", "", file_name.casefold())
