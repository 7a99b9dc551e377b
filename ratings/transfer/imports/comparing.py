"""Compare a file with its playlist, and work out the changes that make the two agree.

A row either is exactly an entry that the playlist has, or is new. No row is taken for an edit of a similar entry.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import lru_cache
from itertools import count

import msgspec
from django.db.models import Q

from integrations.database import ids_of
from integrations.times import SECOND, microseconds, seconds, to_datetime
from playlists.models import Generation, Playlist
from ratings.ledger.applying import Adjustment
from ratings.ledger.results import decode_result
from ratings.ledger.roster import look_up
from ratings.models import Correction, Entry, Revision
from ratings.transfer.imports.file_matches import FileMatch
from ratings.transfer.imports.history import ImportRecord, imports_in_effect, imports_of
from ratings.transfer.imports.holding import SharedEntries
from ratings.transfer.imports.ordering import Ordering
from ratings.transfer.imports.recorded import RecordedMatches, question_about
from ratings.transfer.imports.replacing import EarlierFiles
from ratings.transfer.imports.stored_entries import StoredEntries, StoredEntry
from ratings.transfer.options import ImportOptions
from ratings.transfer.problems import BadFile, Problems
from ratings.transfer.records import AdjustmentLine, CloseLine, MatchLine


@dataclass
class FileChanges:
    """Changes that can be decided only after the whole file is read. Stored entries are given by their ids."""

    new: list[MatchLine] = field(default_factory=list)
    edited: list[tuple[int, MatchLine]] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    restored: list[int] = field(default_factory=list)
    # The new instant of each entry that moves within its second.
    reordered: dict[int, int] = field(default_factory=dict)
    # Matches that were recorded by hand, and for which the file has a row.
    recorded: list[int] = field(default_factory=list)
    # In an unchanged row, each of these keys has the seat of an erased player.
    erased_ids: dict[str, int] = field(default_factory=dict)
    # These two are as in `ImportRecord`.
    shared: list[int] = field(default_factory=list)
    released: list[int] = field(default_factory=list)
    duplicates: int = 0
    notes: list[str] = field(default_factory=list)
    replaced_imports: list[int] = field(default_factory=list)


class Comparison:
    """Give it a file's records through `new_matches` and `takes_as_new`, and then call `finish`."""

    def __init__(
        self, playlist: Playlist, generation: Generation, problems: Problems, being_staged: Correction | None
    ) -> None:
        self._playlist = playlist
        self._problems = problems
        self._imports = [earlier for earlier in imports_of(playlist.pk) if earlier != being_staged]
        self._in_effect = imports_in_effect(playlist.pk, before=being_staged)
        self._stored = StoredEntries(generation, self._imports, being_staged)
        self._shared = SharedEntries(generation)
        self._ordering = Ordering(self._stored)
        self._recorded = RecordedMatches(generation, self._stored)
        self._adjustments_at = lru_cache(maxsize=1)(self._read_adjustments_at)
        self._changes = FileChanges()
        self._matched: set[StoredEntry] = set()
        # Rows that wait for `finish`, in the file's order: the time, and the row or else its entry.
        self._held: list[tuple[int, FileMatch | StoredEntry]] = []
        self._held_seconds: set[int] = set()
        self._new_ids: set[str] = set()
        self._redated: dict[FileMatch, StoredEntry] = {}

    def new_matches(self, rows: list[FileMatch]) -> list[MatchLine]:
        """Return the matches that are clearly new, and hold the others until `finish`."""
        self._look_up(rows)
        new = []
        for row in rows:
            entry = row.entry_with_id
            second = row.at // SECOND
            is_tied = second in self._held_seconds or self._ordering.imported_in(second)
            may_be_renumbered = self._imports and row.is_from_a_sheet
            with self._problems.collect(row.place):
                if entry and entry not in self._matched and row.is_same(entry):
                    self._note_same_match(row, entry)
                    self._hold(row.at, entry)
                elif entry and not entry.import_id and row.could_be_at_time_of(entry):
                    raise BadFile(
                        f"The playlist has a different result under the match id {entry.match_id}. "
                        "A file cannot change a match that was not imported, so amend that match in the admin."
                    )
                elif entry or is_tied or may_be_renumbered or self._recorded.exist:
                    self._hold(row.at, row)
                else:
                    new.append(self._as_new(row, self._ordering.place(row.at, None) if self._imports else row.at))
        return new

    def takes_as_new(self, line: AdjustmentLine | CloseLine) -> bool:
        """Return whether an adjustment or a close is new. If it is not, note that the file has it."""
        for entry in self._candidates_for(line):
            if entry not in self._matched and (isinstance(line, CloseLine) or self._is_same_adjustment(line, entry)):
                self._note_unchanged(entry)
                return False
        return True

    def finish(self, options: ImportOptions, first_at: int, zone: tzinfo, *, has_added: bool) -> FileChanges:
        """Decide what the held rows are. The file begins at `first_at`, and its times are in `zone`."""
        changes = self._changes
        self._match_by_content()
        self._leave_out_recorded(options.already_recorded, zone)
        has_new_rows = any(isinstance(row, FileMatch) for _, row in self._held)
        files = EarlierFiles(self._in_effect, self._stored, self._matched)
        replaced = files.replaced(options, first_at, adds_anything=has_added or has_new_rows)
        changes.replaced_imports = [file.pk for file in replaced]
        changes.notes = files.notes(options, replaced)
        own_imports = {import_id for file in replaced for import_id in files.versions[file]}
        self._match_redated([entry for file in replaced for entry in files.missing_from(file)])

        for time, held in self._held:
            if isinstance(held, FileMatch):
                with self._problems.collect(held.place):
                    self._add_or_amend(held, own_imports)
            # A match that staff have given another time stays there.
            elif (held.import_id in own_imports or held.is_removed) and held.current.at // SECOND == time // SECOND:
                at = self._ordering.place(time, held, own_imports)
                if at != held.current.at:
                    changes.reordered[held.id] = at
        self._drop({entry.id for file in replaced for entry in files.missing_from(file)}, own_imports)
        return changes

    def _match_redated(self, missing: list[StoredEntry]) -> None:
        """Take a new row for a dropped match that staff have voided, if only its date differs. So it stays voided."""
        voided = defaultdict(list)
        for entry in missing:
            if entry.is_voided_by_hand and entry.match_id:
                voided[entry.players(entry.as_last_imported)].append(entry)
        for _, row in self._held:
            if isinstance(row, FileMatch) and not row.has_a_reliable_id:
                for entry in voided.get(row.players(), ()):
                    if row.has_result(entry, entry.as_last_imported):
                        voided[row.players()].remove(entry)
                        self._redated[row] = entry
                        break

    def _drop(self, missing: set[int], own_imports: set[int]) -> None:
        """Void what the replaced files had and this one lacks, unless another file has it too."""
        changes = self._changes
        in_the_file = {entry.id for entry in self._matched}
        own = [earlier for earlier in self._in_effect if earlier.pk in own_imports]
        others = [earlier for earlier in self._in_effect if earlier.pk not in own_imports]
        dropped = (missing - self._shared.ids) | (self._shared.held_by(own) - in_the_file)
        held_elsewhere = self._shared.held_by(others)
        changes.removed = sorted(dropped - held_elsewhere)
        changes.released = sorted(dropped & held_elsewhere)
        changes.shared = sorted(
            entry.id
            for entry in self._matched
            if entry.import_id
            and not entry.is_removed
            and (entry.import_id not in own_imports or entry.id in self._shared.ids)
        )

    def _candidates_for(self, line: AdjustmentLine | CloseLine) -> list[StoredEntry]:
        if isinstance(line, CloseLine):
            return self._stored.read(Q(at=microseconds(line.at), kind=Entry.Kind.CLOSE))
        by_person = self._adjustments_at(microseconds(line.at))
        if not by_person:
            return []
        roster = look_up(self._playlist.owner_id, [line.player])
        return by_person[roster.person(line.player) if roster.ids else None] + by_person[None]

    def _read_adjustments_at(self, at: int) -> defaultdict[int | None, list[StoredEntry]]:
        """Return an instant's adjustments by person, or None for an erased one. A whole seeding has one instant."""
        by_person = defaultdict[int | None, list[StoredEntry]](list)
        for entry in self._stored.with_ids(ids_of(self._stored.earlier.filter(at=at, kind=Entry.Kind.ADJUSTMENT))):
            by_person[entry.people.get(msgspec.json.decode(entry.as_filed.body, type=Adjustment).player)].append(entry)
        return by_person

    def _look_up(self, rows: list[FileMatch]) -> None:
        entries = self._stored.read(Q(match_id__in=[row.line.match_id for row in rows]))
        if not (entries or self._imports or self._recorded.exist):
            return
        by_id = {entry.match_id: entry for entry in entries}
        roster = look_up(self._playlist.owner_id, {key for row in rows for key in row.line.player_keys()})
        people = {key: roster.person(key) for key in roster.ids}
        for row in rows:
            row.people = people
            row.entry_with_id = by_id.get(row.line.match_id or "")

    def _hold(self, time: int, row: FileMatch | StoredEntry) -> None:
        self._held.append((time, row))
        self._held_seconds.add(time // SECOND)

    def _note_same_match(self, row: FileMatch, entry: StoredEntry) -> None:
        self._note_unchanged(entry)
        if unknown_keys := set(row.line.player_keys()) - row.people.keys():
            erased = set(decode_result(entry.as_last_imported.body).players()) - entry.people.keys()
            if len(unknown_keys) == len(erased) == 1:
                self._changes.erased_ids[unknown_keys.pop()] = erased.pop()

    def _note_unchanged(self, entry: StoredEntry) -> None:
        self._matched.add(entry)
        if entry.is_removed:
            self._changes.restored.append(entry.id)
        elif entry.match_id:
            self._changes.duplicates += 1

    def _is_same_adjustment(self, line: AdjustmentLine, entry: StoredEntry) -> bool:
        stored = msgspec.json.decode(entry.as_filed.body, type=Adjustment)
        roster = look_up(self._playlist.owner_id, [line.player])
        is_erased = stored.player not in entry.people
        is_theirs = not is_erased and bool(roster.ids) and entry.people[stored.player] == roster.person(line.player)
        if stored == line.adjustment(stored.player):
            # An erased player could be anybody.
            return is_theirs or is_erased
        if is_theirs and not entry.import_id:
            raise BadFile("The playlist has another adjustment of this player at this time, which came from no file.")
        return False

    def _match_by_content(self) -> None:
        """Find the held rows that the playlist has under another id, as after a sheet has been renumbered."""
        rows = {index: row for index, (_, row) in enumerate(self._held) if isinstance(row, FileMatch)}
        rows = {index: row for index, row in rows.items() if not row.has_a_reliable_id}
        if not rows:
            return
        row_seconds = {row.at // SECOND for row in rows.values()}
        entry_ids = {entry_id for second in row_seconds for entry_id in self._ordering.imported_in(second)}
        moved_by_hand = Revision.objects.filter(playlist=self._playlist, action="", moved_from__isnull=False)
        entry_ids.update(moved_by_hand.values_list("entry", flat=True))
        entries = [entry for entry in self._stored.with_ids(entry_ids) if entry.match_id and entry.import_id]
        candidates = defaultdict(list)
        for entry in sorted(entries, key=lambda entry: (entry.is_removed, entry.current.at, entry.id)):
            for version in {entry.as_last_imported, entry.current}:
                candidates[version.at // SECOND, entry.players(version)].append(entry)
        for index, row in rows.items():
            for entry in candidates[row.at // SECOND, row.players()]:
                if entry not in self._matched and row.is_same(entry):
                    self._note_same_match(row, entry)
                    self._held[index] = row.at, entry
                    break

    def _leave_out_recorded(self, answer: bool | None, zone: tzinfo) -> None:
        """Leave out the rows that are matches recorded by hand. Ask first, unless an earlier import has settled it."""
        rows = [row for _, row in self._held if isinstance(row, FileMatch)]
        pairs = self._recorded.pair(rows, zone, self._matched)
        settled = {entry_id for earlier in self._in_effect for entry_id in ImportRecord.read(earlier).recorded}
        in_doubt = {row: entry for row, entry in pairs.items() if entry.id not in settled}
        if in_doubt and answer is None:
            raise question_about(in_doubt, zone)
        if not answer:
            pairs = {row: entry for row, entry in pairs.items() if row not in in_doubt}
        self._held = [(time, row) for time, row in self._held if row not in pairs]
        self._changes.recorded = [entry.id for entry in pairs.values()]

    def _add_or_amend(self, row: FileMatch, own_imports: set[int]) -> None:
        entry = self._redated.get(row, row.entry_with_id)
        may_amend = entry and entry not in self._matched and (entry.import_id in own_imports or entry.is_removed)
        if entry and may_amend and (row.has_a_reliable_id or row in self._redated or not entry.is_corrected_by_hand):
            self._matched.add(entry)
            row.line.played_at = seconds(self._ordering.place(row.at, entry, own_imports))
            self._changes.edited.append((entry.id, row.line))
            if entry.is_removed:
                self._changes.restored.append(entry.id)
        elif entry and row.has_a_reliable_id:
            raise BadFile(f"An earlier import has another match under the match id {row.given_id}.")
        else:
            self._changes.new.append(self._as_new(row, self._ordering.place(row.at, None, own_imports)))

    def _as_new(self, row: FileMatch, at: int) -> MatchLine:
        """Return the row's match at an instant. If its id is taken, as when a sheet's numbers restart, add the date."""
        match_id = row.line.match_id or ""
        if row.entry_with_id or match_id in self._new_ids:
            # An id has at most 128 characters.
            match_id = dated = f"{match_id[:100]}-{to_datetime(at).astimezone(self._playlist.rules.zone):%Y%m%d}"
            numbers = count(2)
            while match_id in self._new_ids or self._stored.all.filter(match_id=match_id).exists():
                match_id = f"{dated}-{next(numbers)}"
        self._new_ids.add(match_id)
        row.line.match_id = match_id
        row.line.played_at = seconds(at)
        return row.line
