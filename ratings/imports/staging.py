"""Staging an import into the next generation, so that it shows all at once or not at all."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from typing import Any

from django.db.models import Q
from msgspec import Struct

from integrations import database
from integrations.database import RowWriter, as_json
from playlists.models import Playlist
from ratings.corrections.drafting import draft
from ratings.corrections.rebuild.staging import Stage
from ratings.imports.checking import CHUNK_RECORDS, Checker
from ratings.imports.dry_run import file_edits
from ratings.imports.problems import BadFile
from ratings.imports.records import AdjustmentLine, CloseLine, FlagLine, MatchLine, MergeLine, Note, Record, keys_in
from ratings.imports.uploads import FILE_IS_GONE, uploaded_file
from ratings.ledger.applying import Adjustment
from ratings.ledger.replay import MATCH
from ratings.ledger.revisions import write_revisions
from ratings.ledger.roster import DatedName, enrol, look_up, write_dated_names
from ratings.models import Correction, Entry, Player, Revision, StagedPlayer, Upload
from ratings.models.times import NEVER, microseconds

# Of a job's progress; the replay has the rest.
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


class _StagedRow(Struct):
    owner_id: int
    generation_id: int
    player_id: int


_write_entries = RowWriter(Entry, _EntryRow)
_write_staged = RowWriter(StagedPlayer, _StagedRow)


def stage_import(stage: Stage, correction: Correction) -> dict[str, Any]:
    try:
        return _stage_import(stage, correction)
    except BadFile as problem:
        raise BadFile(problem.for_admin if correction.preview_id else problem.message) from problem


def _stage_import(stage: Stage, correction: Correction) -> dict[str, Any]:
    assert correction.playlist
    writer = _Writer(stage, correction, correction.playlist)
    checker = writer.checker
    for chunk in checker.chunks(lambda fraction: stage.lease.report(fraction * STAGING_SHARE)):
        with writer.step():
            writer.write(checker.new_records(chunk))
    changes = checker.finish()
    for some in database.in_batches(changes.new, CHUNK_RECORDS // 10):
        with writer.step():
            writer.write(some)
    ids: dict[str, int] = {}
    for lines in database.in_batches((line for _, line in changes.edited), CHUNK_RECORDS // 10):
        with writer.step():
            ids |= writer.player_ids(lines)
    writer.plan.revise_by_file(correction, file_edits(changes, ids))
    writer.settle_rules()
    stage.at_publishing.append(partial(write_dated_names, writer.missing_names, keep_existing=True))

    correction.arguments |= {"timeZone": checker.time_zone, "series": changes.series or correction.pk}
    with writer.step():
        correction.save(update_fields=["arguments"])
    if layout := checker.layout_to_remember():
        stage.at_publishing.append(
            partial(Playlist.objects.filter(pk=correction.playlist.pk).update, import_layout=layout.stored())
        )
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
        self.plan = stage.plan(playlist.pk)
        self.generation = self.plan.ledger.generation
        self.checker = Checker(playlist, self.generation, uploaded_file(correction), own=correction)
        self.missing_names: dict[int, DatedName] = {}
        self._made_players: set[int] = set()
        self._stand_ins: dict[str, int] = {}
        self._rule_set_ids: dict[int | None, int] = {}

    @contextmanager
    def step(self) -> Iterator[None]:
        database.check_room()
        # Exclusive, so that no filing claims one of these ids, and no erasure falls, between check and write.
        with database.owner_transaction(self.playlist.owner_id, exclusive=True):
            self.stage.lease.check()
            if not Upload.objects.filter(correction=self.correction).exists():
                raise BadFile(FILE_IS_GONE)
            yield
        database.let_others_write()

    def write(self, records: Sequence[Record]) -> None:
        if not records:
            return
        self.settle_rules()
        ids = self.player_ids(records)
        rows, revised = [], list[tuple[MatchLine | AdjustmentLine, Q]]()
        for record in records:
            if isinstance(record, MatchLine):
                at, body = microseconds(record.played_at), as_json(record.result(ids))
                rows.append(self._row(record, at, MATCH, body, self.correction))
                revised += [(record, Q(match_id=record.match_id))] if record.corrections else []
            elif isinstance(record, CloseLine):
                noted = self._noted(record, Correction.Kind.CLOSE)
                rows.append(self._row(record, noted.at, Entry.Kind.CLOSE, "{}", noted))
            elif isinstance(record, AdjustmentLine):
                change = {"delta": record.delta, "rating": record.rating}
                noted = self._noted(record, Correction.Kind.ADJUST, player_id=ids[record.player], arguments=change)
                body = as_json(Adjustment(ids[record.player], **change))
                rows.append(self._row(record, noted.at, Entry.Kind.ADJUSTMENT, body, noted))
                revised += [(record, Q(at=noted.at, correction=noted))] if record.corrections else []
            elif isinstance(record, FlagLine):
                self.stage.flags[ids[record.player], record.flag] = True
            elif isinstance(record, MergeLine):
                source, target = ids[record.source], ids[record.into]
                self.stage.merge(source, target)
                self._noted(record, Correction.Kind.MERGE, player_id=source, arguments={"from": source, "into": target})
        _write_entries(rows)
        self.plan.kinds.add(self.correction.kind)
        self.plan.imported += len(rows)
        self.plan.reach_back_to(min((row.at for row in rows), default=NEVER))
        for record, its_entry in revised:
            self._revise(record, Entry.objects.get(its_entry, playlist=self.playlist), ids)

    def settle_rules(self) -> None:
        """Once the file's heading has been read, map its rule versions to the playlist's."""
        if self._rule_set_ids:
            return
        versions, own = self.checker.versions, self.checker.rule_book.rule_sets
        if versions and self.checker.adopts_rules:
            own = self.stage.replace_rules(self.playlist.pk, list(versions.values()), self.correction)
            self._rule_set_ids = {version: rule_set.pk for version, rule_set in zip(versions, own, strict=True)}
        else:
            id_of = {rule_set.rules: rule_set.pk for rule_set in own}
            self._rule_set_ids = {version: id_of[rules] for version, (rules, _) in versions.items()}
        self._rule_set_ids[None] = own[-1].pk

    def player_ids(self, records: Sequence[Record]) -> dict[str, int]:
        keys = list(dict.fromkeys(key for record in records for key in keys_in(record)))
        owner_id, erased = self.playlist.owner_id, self.checker.erased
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
        _write_staged([_StagedRow(owner_id, self.generation.pk, player) for player in made])
        self._made_players.update(made)
        names = {roster.person(key): name for key, name in _latest_names(records).items() if key in roster.ids}
        write_dated_names({player: name for player, name in names.items() if player in self._made_players})
        # A file only fills in the names of those who were here before it, and a failed file sets none.
        nameless = Player.objects.filter(id__in=names.keys() - self._made_players, name="")
        for player in nameless.values_list("id", flat=True):
            if player not in self.missing_names or self.missing_names[player].at < names[player].at:
                self.missing_names[player] = names[player]
        return roster.ids | self._stand_ins

    def _row(
        self, record: MatchLine | CloseLine | AdjustmentLine, at: int, kind: str, body: str, correction: Correction
    ) -> _EntryRow:
        rule_set_id = self._rule_set_ids.get(record.rules_version, self._rule_set_ids[None])
        match_id = record.match_id if isinstance(record, MatchLine) else None
        return _EntryRow(
            self.playlist.pk, at, str(kind), match_id, body, rule_set_id, self.generation.pk, correction.pk
        )

    def _revise(self, record: MatchLine | AdjustmentLine, entry: Entry, ids: dict[str, int]) -> None:
        self.plan.displaced.update(ids[key] for key in keys_in(record))
        voided, body = False, ""
        for note in record.corrections:
            if note.result:
                body = as_json(note.result.result(ids))
            else:
                voided = note.kind == Correction.Kind.VOID or note.still_voided
            correction = self._noted(
                note, Correction.Kind(note.kind), entry=entry, player_id=ids.get(note.player or "")
            )
            revision = Revision(
                playlist=self.playlist,
                entry=entry,
                correction=correction,
                added=self.generation.pk,
                voided=voided,
                body=body,
                moved_from=None if note.moved_from is None else microseconds(note.moved_from),
            )
            write_revisions([revision])

    def _noted(self, note: Note, kind: Correction.Kind, **fields: Any) -> Correction:
        """The record of a correction that was made where the file came from."""
        correction = draft(kind, self.playlist, actor=note.by, reason=note.reason, at=microseconds(note.at), **fields)
        correction.job, correction.added = self.correction.job, self.generation.pk
        correction.save()
        return correction
