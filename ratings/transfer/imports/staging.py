"""Write an import into the next generation, so that it shows all at once or not at all."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from msgspec import structs

from integrations import database
from playlists.models import Playlist
from ratings.corrections.kinds import KINDS, Adjust, CloseSeason, CorrectionKind, Merge, SeedingRecord
from ratings.corrections.rebuild.staging import Stage
from ratings.ledger.revisions import write_revisions
from ratings.ledger.roster import DatedName
from ratings.ledger.storage import write_final_results
from ratings.models import Correction, Entry, FinalResult, Player, Revision
from ratings.models.times import microseconds
from ratings.transfer.imports.checking import CHUNK_RECORDS, ImportChecker
from ratings.transfer.imports.entries import EntryMaker, NewEntry
from ratings.transfer.imports.file_writer import EntryRow, FileWriter, write_entries
from ratings.transfer.imports.history import ImportRecord
from ratings.transfer.imports.uploads import uploaded_file
from ratings.transfer.records import AdjustmentLine, CloseLine, FinalLine, Line, MatchLine, MergeLine, Note, keys_in

# The share of a job's progress that staging takes. The replay is the rest.
STAGING_SHARE = 0.5


def stage_import(stage: Stage, correction: Correction) -> dict[str, Any]:
    """Write the correction's file, and return the figures of its report."""
    assert correction.playlist
    writer = _Writer(stage, correction, correction.playlist)
    checker = writer.checker
    for chunk in checker.chunks(lambda fraction: stage.lease.report(fraction * STAGING_SHARE)):
        with writer.step():
            writer.write(checker.new_records(chunk))
    changes = checker.finish()
    for records in database.in_batches(changes.new, CHUNK_RECORDS // 10):
        with writer.step():
            writer.write(records)
    ids: dict[str, int] = {}
    for lines in database.in_batches((line for _, line in changes.edited), CHUNK_RECORDS // 10):
        with writer.step():
            ids |= writer.player_ids(lines)
    writer.write_names()
    writer.entry_maker.finish(changes, ids)

    file_name = ImportRecord.read(correction).file
    record = ImportRecord(file_name, changes.replaced_imports, changes.recorded, keeps_details=True)
    correction.arguments = record.arguments()
    with writer.step():
        correction.save(update_fields=["arguments"])
    if layout := checker.layout_to_remember():
        playlist = Playlist.objects.filter(pk=correction.playlist.pk)
        stage.at_publishing.append(partial(playlist.update, import_layout=layout.as_json()))
    return asdict(checker.report)


def _names_in(record: Line) -> Iterator[tuple[str, DatedName]]:
    if isinstance(record, MatchLine):
        at = microseconds(record.played_at)
        yield from ((key, DatedName(name, at)) for lineup in record.lineups() for key, name in lineup.names().items())
    elif isinstance(record, AdjustmentLine) and record.name:
        yield record.player, DatedName(record.name.strip(), microseconds(record.at))


class _Writer(FileWriter):
    def __init__(self, stage: Stage, correction: Correction, playlist: Playlist) -> None:
        super().__init__(stage, correction)
        self.playlist = playlist
        self.checker = ImportChecker(playlist, self.generation, uploaded_file(correction), being_staged=correction)
        self.entry_maker = EntryMaker(stage, self.checker, correction)
        self._stand_ins: dict[str, int] = {}
        # Each player's latest name, by key, whatever the order of the records.
        self._names: dict[str, DatedName] = {}
        # The seeds of one instant are one seeding, and share its record.
        self._seedings: dict[float, Correction] = {}

    def write(self, records: Sequence[Line]) -> None:
        if not records:
            return
        ids = self.player_ids(records)
        entries = self.entry_maker.take(records, ids)
        rows = [self._row(entry, ids) for entry in entries]
        write_entries(rows)
        for entry, row in zip(entries, rows, strict=True):
            if entry.revisions:
                self._write_revisions(entry, row, ids)
        for record in records:
            if isinstance(record, MergeLine):
                self._record(Merge(ids[record.source], ids[record.into]), record, player_id=ids[record.source])
            elif isinstance(record, FinalLine):
                self._write_final_results(record, ids)

    def player_ids(self, records: Sequence[Line]) -> dict[str, int]:
        keys = list(dict.fromkeys(key for record in records for key in keys_in(record)))
        erased = self.checker.erased
        self._stand_ins |= self.checker.erased_players.stand_ins()
        blank = {
            key: Player.objects.create(owner_id=self.playlist.owner_id).pk
            for key in keys
            if key in erased and key not in self._stand_ins
        }
        self._stand_ins |= blank
        self.note_made(blank.values())
        for record in records:
            for key, name in _names_in(record):
                if key not in self._names or self._names[key].at <= name.at:
                    self._names[key] = name
        return self.enrol([key for key in keys if key not in erased], {}).ids | self._stand_ins

    def write_names(self) -> None:
        """Name the players once, at the end, and not again for each chunk that lists them."""
        for keys in database.in_batches(key for key in self._names if key not in self.checker.erased):
            with self.step():
                self.enrol(keys, {key: self._names[key] for key in keys})

    def _write_final_results(self, line: FinalLine, ids: dict[str, int]) -> None:
        season, _ = self.playlist.final_seasons.get_or_create(
            number=line.season,
            added=self.generation.pk,
            defaults={"closed_at": microseconds(line.closed_at), "at": microseconds(line.at), "actor": line.by},
        )
        results = []
        for position, row in enumerate(line.rows, season.players):
            fields = structs.asdict(row)
            results.append(FinalResult(player_id=ids[fields.pop("player")], position=position, **fields))
        write_final_results(season, results)
        season.players += len(results)
        season.save()

    def _row(self, entry: NewEntry, ids: dict[str, int]) -> EntryRow:
        record = entry.record
        match_id = None
        correction = self.correction
        if isinstance(record, MatchLine):
            match_id = record.match_id
        elif isinstance(record, CloseLine):
            correction = self._record(CloseSeason(), record)
        elif record.seed:
            if record.at not in self._seedings:
                self._seedings[record.at] = self._record(SeedingRecord(), record)
            correction = self._seedings[record.at]
        else:
            adjust = Adjust(delta=record.delta, rating=record.rating)
            correction = self._record(adjust, record, player_id=ids[record.player])
        added = self.generation.pk
        return EntryRow(
            self.playlist.pk, entry.at, entry.kind, match_id, entry.body, entry.rule_set_id, added, correction.pk
        )

    def _write_revisions(self, new_entry: NewEntry, row: EntryRow, ids: dict[str, int]) -> None:
        entry = Entry.objects.get(
            playlist=self.playlist, at=row.at, match_id=row.match_id, correction=row.correction_id
        )
        self.entry_maker.plan.displaced.update(ids[key] for key in keys_in(new_entry.record))
        for note, voided, body in new_entry.revisions:
            revision = Revision(
                playlist=self.playlist,
                entry=entry,
                correction=self._record(KINDS[note.kind](), note, entry=entry, player_id=ids.get(note.player or "")),
                added=self.generation.pk,
                voided=voided,
                body=body,
                moved_from=None if note.moved_from is None else microseconds(note.moved_from),
            )
            write_revisions([revision])

    def _record(self, kind: CorrectionKind, note: Note, **fields: Any) -> Correction:
        """Save the record of a correction that was made where the file came from."""
        correction = kind.draft(self.playlist, actor=note.by, reason=note.reason, at=microseconds(note.at), **fields)
        correction.job = self.correction.job
        correction.added = self.generation.pk
        correction.save()
        return correction
