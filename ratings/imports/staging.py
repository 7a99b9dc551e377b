"""An import is written into the next generation, so that it shows all at once or not at all."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from typing import Any

from msgspec import Struct

from integrations import database
from integrations.database import RowWriter
from playlists.models import Playlist
from ratings.corrections.kinds import KINDS, Adjust, CloseSeason, CorrectionKind, Merge
from ratings.corrections.rebuild.staging import Stage
from ratings.imports.checking import CHUNK_RECORDS, ImportChecker
from ratings.imports.entries import EntryMaker, NewEntry
from ratings.imports.history import ImportRecord
from ratings.imports.problems import BadFile
from ratings.imports.records import AdjustmentLine, CloseLine, MatchLine, MergeLine, Note, Record, keys_in
from ratings.imports.uploads import FILE_IS_GONE, uploaded_file
from ratings.ledger.revisions import write_revisions
from ratings.ledger.roster import DatedName, enrol, look_up, write_dated_names
from ratings.models import Correction, Entry, Player, Revision, StagedPlayer, Upload
from ratings.models.times import microseconds

# Staging is this share of a job's progress, and the replay is the rest.
STAGING_SHARE = 0.5


class _EntryRow(Struct):
    playlist_id: int
    at: int
    kind: str
    match_id: str | None
    body: str
    rule_set_id: int
    added: int
    correction_id: int


_write_entries = RowWriter(Entry, _EntryRow)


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
    writer.entry_maker.finish(changes, ids)

    file_name = ImportRecord.read(correction).file
    record = ImportRecord(file_name, changes.replaced_imports, changes.recorded, keeps_details=True)
    correction.arguments = record.arguments()
    with writer.step():
        correction.save(update_fields=["arguments"])
    stage.at_publishing.append(partial(write_dated_names, writer.missing_names, keep_existing=True))
    if layout := checker.layout_to_remember():
        playlist = Playlist.objects.filter(pk=correction.playlist.pk)
        stage.at_publishing.append(partial(playlist.update, import_layout=layout.as_json()))
    return asdict(checker.report)


def _latest_names(records: Sequence[Record]) -> dict[str, DatedName]:
    """Return by key the name that each player had last, whatever the order of the records."""
    found: list[tuple[str, DatedName]] = []
    for record in records:
        if isinstance(record, MatchLine):
            at = microseconds(record.played_at)
            found += [(key, DatedName(name, at)) for lineup in record.lineups() for key, name in lineup.names().items()]
        elif isinstance(record, AdjustmentLine) and record.name:
            found.append((record.player, DatedName(record.name.strip(), microseconds(record.at))))
    return dict(sorted(found, key=lambda pair: pair[1].at))


class _Writer:
    def __init__(self, stage: Stage, correction: Correction, playlist: Playlist) -> None:
        self.stage = stage
        self.correction = correction
        self.playlist = playlist
        self.generation = stage.plan(playlist.pk).ledger.generation
        self.checker = ImportChecker(playlist, self.generation, uploaded_file(correction), being_staged=correction)
        self.entry_maker = EntryMaker(stage, self.checker, correction)
        self.missing_names: dict[int, DatedName] = {}
        self._made_players: set[int] = set()
        self._stand_ins: dict[str, int] = {}

    @contextmanager
    def step(self) -> Iterator[None]:
        database.check_disk_space()
        # The lock keeps a filing from claiming one of these ids, and an erasure from falling between check and write.
        with database.owner_transaction(self.playlist.owner_id, exclusive=True):
            self.stage.lease.check()
            if not Upload.objects.filter(correction=self.correction).exists():
                raise BadFile(FILE_IS_GONE)
            yield
        database.let_others_write()

    def write(self, records: Sequence[Record]) -> None:
        if not records:
            return
        ids = self.player_ids(records)
        entries = self.entry_maker.take(records, ids)
        rows = [self._row(entry, ids) for entry in entries]
        _write_entries(rows)
        for entry, row in zip(entries, rows, strict=True):
            if entry.revisions:
                self._write_revisions(entry, row, ids)
        for record in records:
            if isinstance(record, MergeLine):
                self._record(Merge(ids[record.source], ids[record.into]), record, player_id=ids[record.source])

    def player_ids(self, records: Sequence[Record]) -> dict[str, int]:
        keys = list(dict.fromkeys(key for record in records for key in keys_in(record)))
        owner_id, erased = self.playlist.owner_id, self.checker.erased
        self._stand_ins |= self.checker.erased_players.stand_ins()
        blank = {
            key: Player.objects.create(owner_id=owner_id).pk
            for key in keys
            if key in erased and key not in self._stand_ins
        }
        self._stand_ins |= blank
        keys = [key for key in keys if key not in erased]
        known = look_up(owner_id, keys)
        roster = enrol(owner_id, keys, known)
        made = [*blank.values(), *(roster.ids[key] for key in keys if key not in known.ids)]
        StagedPlayer.objects.bulk_create(
            StagedPlayer(owner_id=owner_id, generation_id=self.generation.pk, player_id=player) for player in made
        )
        self._made_players.update(made)
        names = {roster.person(key): name for key, name in _latest_names(records).items() if key in roster.ids}
        write_dated_names({player: name for player, name in names.items() if player in self._made_players})
        # A file only fills in the names of those who were here before it, and a failed file sets none.
        nameless = Player.objects.filter(id__in=names.keys() - self._made_players, name="")
        for player in nameless.values_list("id", flat=True):
            if player not in self.missing_names or self.missing_names[player].at < names[player].at:
                self.missing_names[player] = names[player]
        return roster.ids | self._stand_ins

    def _row(self, entry: NewEntry, ids: dict[str, int]) -> _EntryRow:
        record, match_id, correction = entry.record, None, self.correction
        if isinstance(record, MatchLine):
            match_id = record.match_id
        elif isinstance(record, CloseLine):
            correction = self._record(CloseSeason(), record)
        else:
            adjust = Adjust(delta=record.delta, rating=record.rating)
            correction = self._record(adjust, record, player_id=ids[record.player])
        added = self.generation.pk
        return _EntryRow(
            self.playlist.pk, entry.at, entry.kind, match_id, entry.body, entry.rule_set_id, added, correction.pk
        )

    def _write_revisions(self, new_entry: NewEntry, row: _EntryRow, ids: dict[str, int]) -> None:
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
        correction.job, correction.added = self.correction.job, self.generation.pk
        correction.save()
        return correction
