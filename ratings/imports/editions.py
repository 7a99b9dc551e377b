"""Comparing a file with what its playlist has: which rows are there already, and whether it is a new edition of a file.

If it is, a row that was edited amends its match, and a row that is gone voids it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count

import msgspec
from django.db.models import Q

from integrations.database import in_batches
from playlists.models import Generation, Playlist
from ratings.corrections.imports import imports_of, series_of, standing_imports
from ratings.imports.candidates import FileMatch, StoredEntries, on_the_clock
from ratings.imports.likeness import NEAR, could_have_its_id, is_of_its_day, is_same
from ratings.imports.options import ImportOptions
from ratings.imports.problems import BadFile, Problems, Question
from ratings.imports.records import AdjustmentLine, CloseLine, MatchLine
from ratings.imports.stored_entries import AS_FIRST_FILED, AS_LAST_IMPORTED, StoredEntry
from ratings.ledger.applying import Adjustment
from ratings.ledger.roster import look_up
from ratings.models import Correction, Entry
from ratings.models.times import microseconds, shown_in

Kind = Correction.Kind


@dataclass
class Changes:
    """What the end of the file settles."""

    new: list[MatchLine | AdjustmentLine] = field(default_factory=list)
    edited: list[tuple[int, MatchLine]] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    restored: list[int] = field(default_factory=list)
    duplicates: int = 0
    # Entries of an earlier file that this one lacks, and that stay.
    kept: int = 0
    series: int | None = None


class Comparison:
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
        self._imports = {each.job_id: each for each in imports_of(playlist.pk) if each != own}
        self._stored = StoredEntries(generation, self._imports, own)
        self._changes = Changes()
        self._met: set[int] = set()
        self._unchanged: Counter[int] = Counter()
        self._held: list[FileMatch] = []
        self._held_times: set[int] = set()
        self._changed_adjustments: list[tuple[StoredEntry, AdjustmentLine]] = []
        self._ids: set[str] = set()
        self._span: tuple[int, int] | None = None

    def sift(self, rows: list[FileMatch]) -> list[MatchLine]:
        """Returns those that are plainly new. One that may be an edit is held until the end."""
        # Where a file's ids are its own, they alone say which match a row is.
        loose = [row for row in rows if self._imports and (self.is_a_sheet or not row.given_id)]
        self._stored.find_candidates(self._playlist.owner_id, rows, loose, self.zone, self._met)
        new = []
        for row in rows:
            self._span = (min(self._span[0], row.at), max(self._span[1], row.at)) if self._span else (row.at, row.at)
            earlier = row.of_its_id
            with self._problems.gathering(row.place):
                if earlier and earlier.id not in self._met and is_same(row, earlier, is_a_sheet=self.is_a_sheet):
                    self._meet(earlier)
                elif earlier and not earlier.source and not (self.is_a_sheet and abs(row.at - earlier.at) > NEAR):
                    raise BadFile(
                        f"The playlist has a different result under the match id {earlier.match_id}. "
                        "It came from no file, so amend it there."
                    )
                # Also what follows at the same instant, to keep their order.
                elif earlier or row.nearby or row.at in self._held_times:
                    self._held.append(row)
                    self._held_times.add(row.at)
                else:
                    new.append(self._with_a_free_id(row))
        return new

    def is_new(self, line: AdjustmentLine | CloseLine) -> bool:
        kind = Entry.Kind.CLOSE if isinstance(line, CloseLine) else Entry.Kind.ADJUSTMENT
        found = self._stored.read(Q(at=microseconds(line.at), kind=kind))
        found = [each for each in found if each.id not in self._met]
        if isinstance(line, AdjustmentLine):
            roster = look_up(self._playlist.owner_id, [line.player])
            person = roster.person(line.player) if roster.ids else None
            made = {each: msgspec.json.decode(each.versions[AS_FIRST_FILED][0], type=Adjustment) for each in found}
            # As with a match, an erased player could be anybody.
            theirs = [each for each in found if each.people.get(made[each].player, person) == person]
            found = [each for each in theirs if (made[each].delta, made[each].rating) == (line.delta, line.rating)]
            if changed := not found and [
                each for each in theirs if not each.is_removed and made[each].player in each.people
            ]:
                if not changed[0].source:
                    raise BadFile(
                        "The playlist has another adjustment of this player at this time, which came from no file."
                    )
                self._met.add(changed[0].id)
                self._changed_adjustments.append((changed[0], line))
                return False
        if found:
            self._meet(found[0], is_a_match=False)
        return not found

    def finish(self) -> Changes:
        changes, pairs = self._changes, self._pair_held_rows()
        edits: Counter[int] = Counter(
            _series(each) for each in (*pairs.values(), *dict(self._changed_adjustments)) if not each.is_removed
        )
        related = {
            *self._unchanged,
            *edits,
            *map(_series, pairs.values()),
            *self._chosen_series(bool(self._unchanged or edits)),
        }
        replaced = set()
        for series in sorted(related):
            gone = [each for each in self._entries_of(series) if each.id not in self._met and not each.is_removed]
            if self._replaces(series, edits[series], gone):
                replaced.add(series)
                changes.removed += [each.id for each in gone]
            else:
                changes.kept += len(gone)
        changes.series = min(replaced, default=None)

        for row in self._held:
            earlier = pairs.get(row)
            with self._problems.gathering(row.place):
                if earlier and (earlier.is_removed or _series(earlier) in replaced):
                    changes.restored += [earlier.id] * earlier.is_removed
                    if is_same(row, earlier, is_a_sheet=self.is_a_sheet):
                        changes.duplicates += not earlier.is_removed
                    else:
                        changes.edited.append((earlier.id, row.line))
                elif row.given_id and row.of_its_id and not self.is_a_sheet:
                    raise BadFile(f"An earlier import has another match under the match id {row.given_id}.")
                else:
                    changes.new.append(self._with_a_free_id(row))
        for earlier, line in self._changed_adjustments:
            changes.removed += [earlier.id] * (_series(earlier) in replaced)
            changes.new.append(line)
        return changes

    def _meet(self, earlier: StoredEntry, *, is_a_match: bool = True) -> None:
        self._met.add(earlier.id)
        if earlier.source:
            self._unchanged[_series(earlier)] += 1
        if earlier.is_removed:
            self._changes.restored.append(earlier.id)
        else:
            self._changes.duplicates += is_a_match

    def _pair_held_rows(self) -> dict[FileMatch, StoredEntry]:
        """The surest kinds of pair first. Rows that turn out to be unchanged are no longer held."""
        unchanged = set()
        for row in self._held:
            unmet = (each for each in row.nearby if each.id not in self._met and could_have_its_id(row, each))
            if same := next((each for each in unmet if is_same(row, each, is_a_sheet=self.is_a_sheet)), None):
                self._meet(same)
                unchanged.add(row)
        self._held = [row for row in self._held if row not in unchanged]
        kinds: list[Callable[[FileMatch], Iterator[StoredEntry]]] = [
            lambda row: (each for each in row.nearby if each.has_result(AS_LAST_IMPORTED, row.line, row.people)),
            self._edited_under_its_id,
            lambda row: (each for each in row.nearby if not each.is_removed),
        ]
        pairs: dict[FileMatch, StoredEntry] = {}
        for kind in kinds:
            for row in self._held:
                if row not in pairs and (
                    earlier := next((each for each in kind(row) if each.id not in self._met), None)
                ):
                    self._met.add(earlier.id)
                    pairs[row] = earlier
        return pairs

    def _edited_under_its_id(self, row: FileMatch) -> Iterator[StoredEntry]:
        """A sheet's numbers start again, so on another day the same one is another match."""
        earlier = row.of_its_id
        if not (earlier and earlier.source):
            return
        is_moved = not self.is_a_sheet and (
            row.players() == earlier.players() or earlier.is_removed or self._options.replace
        )
        if is_of_its_day(row, earlier, self.zone) or not row.given_id or is_moved:
            yield earlier

    def _chosen_series(self, has_relatives: bool) -> list[int]:
        if not self._options.replace or (has_relatives and not self._options.replaced_import):
            return []
        standing = [
            each for each in standing_imports(self._playlist.pk) if self._options.replaced_import in (None, each.pk)
        ]
        if not standing:
            raise BadFile("There is no earlier import for this file to replace.")
        return [series_of(standing[-1])]

    def _entries_of(self, series: int) -> list[StoredEntry]:
        jobs = [job for job, each in self._imports.items() if series_of(each) == series]
        ids = set(self._stored.entries.filter(correction__job__in=jobs).values_list("id", flat=True)) - self._met
        return [each for some in in_batches(sorted(ids)) for each in self._stored.read(Q(id__in=some))]

    def _replaces(self, series: int, edited: int, gone: list[StoredEntry]) -> bool:
        """Where it is not plain, rows that are gone stay, and rows that seem edited are asked about."""
        if not edited and not gone:
            return True
        if self._options.replace is not None:
            return self._options.replace
        latest = [each for each in self._imports.values() if series_of(each) == series][-1]
        has_its_name = _stem(self._options.file_name) == _stem(latest.arguments.get("file", "?"))
        first, last = self._span or (0, 0)
        # A file of the last month's matches lacks the older ones too.
        is_within = all(first - NEAR <= each.at and (has_its_name or each.at <= last + NEAR) for each in gone)
        is_mostly_the_same = self._unchanged[series] + edited >= len(gone) + (not has_its_name)
        if is_within and is_mostly_the_same and (has_its_name or (edited and self._unchanged[series])):
            return True
        if not edited:
            return False
        named = latest.arguments.get("file") or "a file"
        raise Question(
            f"Of the matches imported from {named} on {shown_in(latest.at, self.zone)}, "
            f"this file seems to change {edited}, and lacks {len(gone)}.",
            "edition",
        )

    def _with_a_free_id(self, row: FileMatch) -> MatchLine:
        """A sheet's numbers start again, each day or in the next sheet."""
        line = row.line
        if row.of_its_id or line.match_id in self._ids:
            dated = f"{(line.match_id or '')[:100]}-{on_the_clock(row.at, self.zone):%Y%m%d}"
            ids = (dated + f"-{number}" * (number > 1) for number in count(1))
            line.match_id = next(
                each
                for each in ids
                if each not in self._ids and not self._stored.entries.filter(match_id=each).exists()
            )
        self._ids.add(line.match_id or "")
        return line


def _series(earlier: StoredEntry) -> int:
    assert earlier.source
    return series_of(earlier.source)


def _stem(file_name: str) -> str:
    """The same for "Ladder.xlsx", "ladder (2).csv" and "ladder 2024-03-01.csv"."""
    return re.sub(r"\.\w+$|copy|[\W\d_]", "", file_name.casefold())
