"""Turn a file's records into ledger entries, both for an import's preview and for its staging."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from integrations.database import as_json
from ratings.corrections.match_state import Edit
from ratings.corrections.workspace import Workspace
from ratings.ledger.results import encode_result
from ratings.models import Correction, Entry, Revision
from ratings.models.times import SECOND, microseconds
from ratings.transfer.imports.checking import ImportChecker
from ratings.transfer.imports.comparing import FileChanges
from ratings.transfer.records import (
    AdjustmentLine,
    BannedLine,
    CloseLine,
    FlagLine,
    Line,
    MatchLine,
    MergeLine,
    RevisionNote,
)

Kind = Correction.Kind


class NewRevision(NamedTuple):
    note: RevisionNote
    voided: bool
    body: str


class NewEntry(NamedTuple):
    record: MatchLine | CloseLine | AdjustmentLine
    at: int
    kind: str
    body: str
    rule_set_id: int
    # The corrections that were made to it where the file came from, oldest first.
    revisions: list[NewRevision]


class EntryMaker:
    def __init__(self, workspace: Workspace, checker: ImportChecker, correction: Correction) -> None:
        self.plan = workspace.plan(checker.playlist.pk)
        self._workspace = workspace
        self._checker = checker
        self._correction = correction
        self._rule_set_ids: dict[int | None, int] = {}

    def take(self, records: Sequence[Line], ids: Mapping[str, int]) -> list[NewEntry]:
        """Put the records' merges and flags into the workspace, and return their entries for the caller to add."""
        entries = []
        for record in records:
            self.plan.reasons.add(Kind.IMPORT)
            if isinstance(record, FlagLine):
                self._workspace.player_fields[ids[record.player], record.flag] = True
                if isinstance(record, BannedLine) and record.until:
                    self._workspace.player_fields[ids[record.player], "banned_until"] = round(record.until * SECOND)
            elif isinstance(record, MergeLine):
                self._workspace.merge(ids[record.source], ids[record.into])
            elif isinstance(record, MatchLine | CloseLine | AdjustmentLine):
                entries.append(self._entry(record, ids))
                self.plan.reach_back_to(entries[-1].at)
        self.plan.imported += len(entries)
        return entries

    def finish(self, changes: FileChanges, ids: Mapping[str, int]) -> None:
        """Apply what the file changes in earlier entries. A file with only rules has those adopted here."""
        edits = [Edit(entry_id, Kind.RESTORE) for entry_id in changes.restored]
        for entry_id, line in changes.edited:
            edits.append(Edit(entry_id, Kind.AMEND, encode_result(line.result(ids)), microseconds(line.played_at)))
        edits += [Edit(entry_id, Revision.REORDER, at=at) for entry_id, at in changes.reordered.items()]
        edits += [Edit(entry_id, Kind.VOID) for entry_id in changes.removed]
        self.plan.edit_by_file(self._correction, sorted(edits, key=lambda edit: edit.entry_id))
        self._rule_set_id(None)

    def _entry(self, record: MatchLine | CloseLine | AdjustmentLine, ids: Mapping[str, int]) -> NewEntry:
        rule_set_id = self._rule_set_id(record.rules_version)
        if isinstance(record, CloseLine):
            return NewEntry(record, microseconds(record.at), Entry.Kind.CLOSE.value, "{}", rule_set_id, [])
        if isinstance(record, MatchLine):
            at = record.played_at
            kind = Entry.Kind.MATCH
            body = encode_result(record.result(ids))
        else:
            at = record.at
            kind = Entry.Kind.ADJUSTMENT
            body = as_json(record.adjustment(ids[record.player]))
        revisions = list(_revisions(record.corrections, ids))
        return NewEntry(record, microseconds(at), kind.value, body, rule_set_id, revisions)

    def _rule_set_id(self, version: int | None) -> int:
        """Return the playlist's rules for a version that the file declares, or its latest rules for any other."""
        if not self._rule_set_ids:
            checker = self._checker
            versions = checker.versions
            rule_sets = checker.rule_book.rule_sets
            if versions and checker.adopts_rules:
                rule_sets = self._workspace.replace_rules(checker.playlist.pk, [*versions.values()], self._correction)
                self._rule_set_ids = {number: rule_set.pk for number, rule_set in zip(versions, rule_sets, strict=True)}
            else:
                id_of = {rule_set.rules: rule_set.pk for rule_set in rule_sets}
                self._rule_set_ids = {number: id_of[rules] for number, (rules, _) in versions.items()}
            self._rule_set_ids[None] = rule_sets[-1].pk
        return self._rule_set_ids.get(version, self._rule_set_ids[None])


def _revisions(notes: list[RevisionNote], ids: Mapping[str, int]) -> Iterator[NewRevision]:
    voided = False
    body = ""
    for note in notes:
        if note.result:
            body = encode_result(note.result.result(ids))
        else:
            voided = note.kind == Kind.VOID or note.still_voided
        yield NewRevision(note, voided, body)
