from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec import structs

from integrations.database import as_json, in_batches
from integrations.times import SECOND, microseconds
from playlists.models import BEGINNING_OF_TIME, Playlist
from ratings.corrections import kinds
from ratings.corrections.kinds import Adjust, CloseSeason, CorrectionKind, Merge, SeedingRecord
from ratings.corrections.kinds.base import playlist_of
from ratings.corrections.match_state import Edit
from ratings.corrections.workspace import Workspace
from ratings.ledger.applying import Close
from ratings.ledger.results import encode_result
from ratings.ledger.roster import DatedName
from ratings.models import Correction, Entry, FinalResult, FinalSeason, Revision, Start
from ratings.models.causes import BY_ITS_ID, Cause, VoidedBy, as_stored
from ratings.transfer.imports.checking import CHUNK_RECORDS, ImportChecker
from ratings.transfer.imports.comparing import FileChanges
from ratings.transfer.imports.file_writer import EntryRow, NewEntry, writer_for
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.history import ImportRecord
from ratings.transfer.imports.outcomes import ImportOutcome
from ratings.transfer.imports.standing_voids import StandingVoids
from ratings.transfer.records import (
    FINAL_TIMES,
    AdjustmentLine,
    BannedLine,
    CloseLine,
    FinalLine,
    FlagLine,
    Line,
    MatchLine,
    MergeLine,
    Note,
    RevisionNote,
    StartLine,
    VoidCause,
    keys_in,
)

Kind = Correction.Kind
MATCHES_LISTED = 20


class ImportPlanner:
    def __init__(self, workspace: Workspace, correction: Correction, file: HistoryFile) -> None:
        self._workspace = workspace
        self._correction = correction
        self._playlist = playlist_of(correction)
        self._writer = writer_for(workspace, correction)
        self._plan = self._writer.plan
        self._generation = self._plan.ledger.generation
        being_staged = correction if correction.job_id else None
        self.checker = ImportChecker(self._playlist, self._generation, file, being_staged=being_staged)
        self._standing_voids = StandingVoids(workspace, self._plan, correction)
        self.first_new_matches: list[MatchLine] = []
        self._rule_set_ids: dict[int | None, int] = {}
        self._stand_ins: dict[str, int] = {}
        # Each player's latest name, by key, whatever the order of the records.
        self._names: dict[str, DatedName] = {}
        self._earlier_names: defaultdict[str, set[str]] = defaultdict(set)
        # The seeds of one instant are one seeding, and share its record.
        self._seedings: dict[float, Correction] = {}
        self._final_seasons: dict[int, FinalSeason] = {}

    def run(self) -> FileChanges:
        checker = self.checker
        for chunk in checker.chunks(self._workspace.report_reading):
            with self._writer.step():
                self._add(checker.new_records(chunk))
        changes = checker.finish()
        for records in in_batches(changes.new, CHUNK_RECORDS // 10):
            with self._writer.step():
                self._add(records)
        self._edit_earlier_entries(changes)
        # Players are named once, at the end, and not again for each chunk that lists them.
        for keys in in_batches(key for key in self._names if key not in checker.erased):
            with self._writer.step():
                ids = self._writer.enrol(keys, {key: self._names[key] for key in keys})
            for key in self._earlier_names.keys() & keys:
                for name in self._earlier_names[key]:
                    self._writer.add_other_name(ids[key], name)
        # A file with only rules has those adopted here.
        self._rule_set_id(None)

        file_name = ImportRecord.read(self._correction).file
        lists = (changes.replaced_imports, changes.recorded, changes.shared, changes.released)
        record = ImportRecord(file_name, *lists, keeps_details=True)
        self._correction.arguments = record.arguments()
        with self._writer.step():
            self._writer.save(self._correction)
        if layout := checker.layout_to_remember():
            playlist = Playlist.objects.filter(pk=self._playlist.pk)
            self._workspace.at_publishing.append(partial(playlist.update, import_layout=layout.as_json()))
        self._workspace.add_result(self._correction, ImportOutcome(report=checker.report))
        return changes

    def _add(self, records: Sequence[Line]) -> None:
        if not records:
            return
        self._plan.reasons.add(Kind.IMPORT)
        ids = self._player_ids(records)
        entries = []
        for record in records:
            if isinstance(record, BannedLine):
                until = round(record.until * SECOND) if record.until else None
                self._workspace.bans.add(ids[record.player], self._correction.pk or 0, until)
            elif isinstance(record, FlagLine):
                self._workspace.hidden.add(ids[record.player])
            elif isinstance(record, MergeLine):
                self._workspace.merge(ids[record.source], ids[record.into])
                self._save(Merge(ids[record.source], ids[record.into]), record, player_id=ids[record.source])
            elif isinstance(record, StartLine):
                self._add_start(record, ids[record.player])
            elif isinstance(record, FinalLine):
                self._add_final_results(record, ids)
            elif isinstance(record, MatchLine | CloseLine | AdjustmentLine):
                entries.append(self._entry(record, ids))
                self._plan.reach_back_to(entries[-1].row.at)
        self._writer.add_entries(entries)
        self._plan.imported += len(entries)

    def _player_ids(self, records: Sequence[Line]) -> dict[str, int]:
        keys = dict.fromkeys(key for record in records for key in keys_in(record))
        erased = self.checker.erased
        self._stand_ins |= self.checker.erased_players.stand_ins()
        for key in keys:
            if key in erased and key not in self._stand_ins:
                self._stand_ins[key] = self._writer.add_blank_player(key)
        for record in records:
            for key, name in _names_in(record):
                latest = self._names.get(key, name)
                if latest.name != name.name:
                    self._earlier_names[key].update((latest.name, name.name))
                if latest.at <= name.at:
                    self._names[key] = name
        return self._writer.enrol([key for key in keys if key not in erased], {}) | self._stand_ins

    def _edit_earlier_entries(self, changes: FileChanges) -> None:
        edits = [Edit(entry_id, Kind.RESTORE) for entry_id in changes.restored]
        for batch in in_batches(changes.edited, CHUNK_RECORDS // 10):
            with self._writer.step():
                ids = self._player_ids([line for _, line in batch])
            for entry_id, line in batch:
                edits.append(Edit(entry_id, Kind.AMEND, encode_result(line.result(ids)), microseconds(line.played_at)))
        edits += [Edit(entry_id, Revision.REORDER, at=at) for entry_id, at in changes.reordered.items()]
        edits += [Edit(entry_id, Kind.VOID) for entry_id in changes.removed]
        self._plan.edit_by_file(self._correction, sorted(edits, key=lambda edit: edit.entry_id))

    def _entry(self, record: MatchLine | CloseLine | AdjustmentLine, ids: Mapping[str, int]) -> NewEntry:
        def row(at: float, kind: Entry.Kind, body: str, source: Correction, match_id: str | None = None) -> EntryRow:
            where = (self._rule_set_id(record.rules_version), self._generation.pk, source.pk)
            return EntryRow(self._playlist.pk, microseconds(at), kind.value, match_id, body, *where)

        if isinstance(record, CloseLine):
            body = as_json(Close(record.resets_only_after_matches))
            return NewEntry(row(record.at, Entry.Kind.CLOSE, body, self._save(CloseSeason(), record)))
        if isinstance(record, MatchLine):
            if len(self.first_new_matches) < MATCHES_LISTED:
                self.first_new_matches.append(record)
            body = encode_result(record.result(ids))
            new = row(record.played_at, Entry.Kind.MATCH, body, self._correction, record.match_id)
        else:
            body = as_json(record.adjustment(ids[record.player]))
            new = row(record.at, Entry.Kind.ADJUSTMENT, body, self._source_of(record, ids[record.player]))
        revisions = list(self._revisions(record, ids))
        if isinstance(record, MatchLine):
            self._void_for_its_players(new, revisions)
        if revisions:
            self._plan.displaced.update(ids[key] for key in keys_in(record))
        return NewEntry(new, revisions)

    def _void_for_its_players(self, row: EntryRow, revisions: list[Revision]) -> None:
        body = revisions[-1].body if revisions else ""
        was_voided = bool(revisions) and revisions[-1].voided
        for void, cause in self._standing_voids.covering(body or row.body, row.at):
            causes = revisions[-1].causes if revisions else frozenset()
            revisions.append(self._revision(void, body, causes | {cause}))
        if revisions and revisions[-1].voided and not was_voided:
            self.checker.report.voided += 1

    def _source_of(self, line: AdjustmentLine, player_id: int) -> Correction:
        if not line.seed:
            return self._save(Adjust(delta=line.delta, rating=line.rating), line, player_id=player_id)
        if line.at not in self._seedings:
            self._seedings[line.at] = self._save(SeedingRecord(), line)
        return self._seedings[line.at]

    def _revisions(self, line: MatchLine | AdjustmentLine, ids: Mapping[str, int]) -> Iterator[Revision]:
        causes: frozenset[Cause] = frozenset()
        body = ""
        for note in line.corrections:
            own = self._cause(VoidCause(note.player), ids)
            if note.voided_for is not None:
                causes = frozenset(self._cause(cause, ids) for cause in note.voided_for)
            elif note.kind == Kind.VOID:
                causes |= {own}
            elif note.kind == Kind.RESTORE:
                causes = (causes - {own} or causes or frozenset([BY_ITS_ID])) if note.still_voided else frozenset()
            if note.result:
                body = encode_result(note.result.result(ids))
            record = self._record(_kind_of(note, line), note, player_id=ids.get(note.player or ""))
            revision = self._revision(record, body, causes)
            revision.moved_from = None if note.moved_from is None else microseconds(note.moved_from)
            yield revision

    def _cause(self, cause: VoidCause, ids: Mapping[str, int]) -> Cause:
        if cause.player is None:
            return BY_ITS_ID
        return Cause(VoidedBy.A_BAN if cause.ban else VoidedBy.A_PLAYER, self._correction.pk or 0, ids[cause.player])

    def _revision(self, correction: Correction, body: str, causes: frozenset[Cause]) -> Revision:
        state = {"body": body, "voided": bool(causes), "stored_causes": as_stored(causes)}
        return Revision(playlist=self._playlist, correction=correction, added=self._generation.pk, **state)

    def _add_start(self, line: StartLine, player_id: int) -> None:
        if player_id not in self._plan.ledger.starts:
            where = {"playlist": self._playlist, "player_id": player_id, "added": self._generation.pk}
            start = Start(at=microseconds(line.at), lead=line.lead, deviation=line.deviation, **where)
            self._plan.ledger.starts[player_id] = start
            self._plan.reach_back_to(start.at)
            self._writer.add_start(start)

    def _add_final_results(self, line: FinalLine, ids: dict[str, int]) -> None:
        if line.season not in self._final_seasons:
            times = {name: microseconds(time) for name in FINAL_TIMES if (time := getattr(line, name)) is not None}
            self._final_seasons[line.season] = FinalSeason(
                playlist=self._playlist, number=line.season, added=self._generation.pk, actor=line.by, **times
            )
            self._plan.ledger.final_seasons.append(self._final_seasons[line.season])
            self._plan.reach_back_to(BEGINNING_OF_TIME)
        season = self._final_seasons[line.season]
        results = []
        for position, row in enumerate(line.rows, season.players):
            fields = structs.asdict(row)
            results.append(FinalResult(player_id=ids[fields.pop("player")], position=position, **fields))
        season.players += len(results)
        self._writer.add_final_results(season, results)

    def _record(self, kind: CorrectionKind, note: Note, **fields: Any) -> Correction:
        """Return the record of a correction that was made where the file came from."""
        fields |= {"job": self._correction.job, "added": self._generation.pk}
        return kind.draft(self._playlist, actor=note.by, reason=note.reason, at=microseconds(note.at), **fields)

    def _save(self, kind: CorrectionKind, note: Note, **fields: Any) -> Correction:
        record = self._record(kind, note, **fields)
        self._writer.save(record)
        return record

    def _rule_set_id(self, version: int | None) -> int:
        """Return the playlist's rules for a version that the file declares, or its latest rules for any other."""
        if not self._rule_set_ids:
            heading = self.checker.heading
            versions = heading.versions
            rule_sets = heading.rule_book.rule_sets
            if versions and heading.is_adopted:
                rule_sets = self._workspace.replace_rules(self._playlist.pk, [*versions.values()], self._correction)
                self._rule_set_ids = {number: rule_set.pk for number, rule_set in zip(versions, rule_sets, strict=True)}
            else:
                id_of = {rule_set.rules: rule_set.pk for rule_set in rule_sets}
                self._rule_set_ids = {number: id_of[rules] for number, (rules, _) in versions.items()}
            self._rule_set_ids[None] = rule_sets[-1].pk
        return self._rule_set_ids.get(version, self._rule_set_ids[None])


def _names_in(record: Line) -> Iterator[tuple[str, DatedName]]:
    if isinstance(record, MatchLine):
        at = microseconds(record.played_at)
        yield from ((key, DatedName(name, at)) for lineup in record.lineups() for key, name in lineup.names().items())
    elif isinstance(record, AdjustmentLine) and record.name:
        yield record.player, DatedName(record.name.strip(), microseconds(record.at))


def _kind_of(note: RevisionNote, line: MatchLine | AdjustmentLine) -> CorrectionKind:
    if note.kind == Kind.AMEND:
        return kinds.Amend()
    kind = kinds.Void if note.kind == Kind.VOID else kinds.Restore
    if note.player:
        return kind(kinds.PlayersMatches())
    return kind(kinds.OneMatch() if isinstance(line, MatchLine) else kinds.OneAdjustment())
