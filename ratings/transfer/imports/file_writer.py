"""Add a file's players and entries to a workspace: in memory for a preview, or to the next generation."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import count
from typing import NamedTuple

from msgspec import Struct

from integrations import database
from integrations.database import RowWriter
from ratings.corrections.plans import FIRST_UNSAVED_ID, Plan
from ratings.corrections.previews import Preview
from ratings.corrections.rebuild.staging import Stage
from ratings.corrections.workspace import Workspace
from ratings.ledger.entries import LedgerEntry
from ratings.ledger.revisions import write_revisions
from ratings.ledger.roster import DatedName, enrol, look_up, remember_names, write_dated_names
from ratings.ledger.storage import write_final_results
from ratings.models import Correction, Entry, FinalResult, FinalSeason, Player, Revision, StagedPlayer, Start, Upload
from ratings.transfer.imports.uploads import FILE_IS_GONE
from ratings.transfer.problems import BadFile


class EntryRow(Struct, gc=False):
    playlist_id: int
    at: int
    kind: str
    match_id: str | None
    body: str
    rule_set_id: int
    added: int
    correction_id: int | None


class NewEntry(NamedTuple):
    row: EntryRow
    # The corrections that were made to it where the file came from, oldest first. They are unsaved.
    revisions: Sequence[Revision] = ()


class _StagedRow(Struct, gc=False):
    owner_id: int
    generation_id: int
    player_id: int


_write_entries = RowWriter(Entry, EntryRow)
_write_staged = RowWriter(StagedPlayer, _StagedRow)


def writer_for(workspace: Workspace, correction: Correction) -> "PreviewWriter | StageWriter":
    plan = workspace.plan_for(correction)
    if isinstance(workspace, Stage):
        return StageWriter(workspace, plan, correction)
    assert isinstance(workspace, Preview)
    return PreviewWriter(workspace, plan)


class PreviewWriter:
    def __init__(self, preview: Preview, plan: Plan) -> None:
        self.plan = plan
        self._preview = preview
        self._unsaved_ids = count(FIRST_UNSAVED_ID)
        self._newcomers: dict[str, int] = {}

    def step(self) -> AbstractContextManager[None]:
        return nullcontext()

    def enrol(self, keys: Collection[str], names: Mapping[str, DatedName]) -> dict[str, int]:
        ids = look_up(self._preview.owner_id, keys).ids
        for key in keys:
            if key not in ids:
                if key not in self._newcomers:
                    self._newcomers[key] = self.add_blank_player(key)
                ids[key] = self._newcomers[key]
                if key in names:
                    self._preview.newcomers[ids[key]] = names[key].name
        return ids

    def add_other_name(self, player: int, name: str) -> None:
        pass

    def add_blank_player(self, key: str) -> int:
        player = next(self._unsaved_ids)
        self._preview.newcomers[player] = key
        return player

    def add_entries(self, entries: Sequence[NewEntry]) -> None:
        for row, revisions in entries:
            if not (revisions and revisions[-1].voided):
                pk = next(self._unsaved_ids)
                body = revisions[-1].body if revisions else ""
                self.plan.ledger.overrides[pk] = LedgerEntry(row.at, pk, row.kind, row.rule_set_id, body or row.body)

    def add_final_results(self, season: FinalSeason, results: list[FinalResult]) -> None:
        pass

    def add_start(self, start: Start) -> None:
        pass

    def save(self, record: Correction) -> None:
        pass


class StageWriter:
    """Writes in steps, and lets filing go on between them. Call the other methods within a step."""

    def __init__(self, stage: Stage, plan: Plan, correction: Correction) -> None:
        self.plan = plan
        self._stage = stage
        self._correction = correction
        self._made_players: set[int] = set()
        self._missing_names: dict[int, DatedName] = {}
        self._other_names: list[tuple[int, str]] = []
        stage.at_publishing.append(partial(write_dated_names, self._missing_names, keep_existing=True))
        stage.at_publishing.append(partial(remember_names, self._other_names))

    @contextmanager
    def step(self) -> Iterator[None]:
        database.check_disk_space()
        # The lock keeps a filing from claiming one of these ids, and an erasure from falling between check and write.
        with database.owner_transaction(self._stage.owner_id, exclusive=True):
            self._stage.lease.check()
            if not Upload.objects.filter(correction=self._correction).exists():
                raise BadFile(FILE_IS_GONE)
            yield
        database.let_others_write()

    def enrol(self, keys: Collection[str], names: Mapping[str, DatedName]) -> dict[str, int]:
        known = look_up(self._stage.owner_id, keys)
        roster = enrol(self._stage.owner_id, keys, known)
        self._note_made(roster.ids[key] for key in keys if key not in known.ids)
        by_person = {roster.person(key): name for key, name in names.items() if key in roster.ids}
        write_dated_names({player: name for player, name in by_person.items() if player in self._made_players})
        # A file only fills in the names of those who were here before it, and a failed file sets none.
        here_before = Player.objects.filter(id__in=by_person.keys() - self._made_players)
        for player, name in here_before.values_list("id", "name"):
            if name and name != by_person[player].name:
                self.add_other_name(player, by_person[player].name)
            elif not name and (
                player not in self._missing_names or self._missing_names[player].at < by_person[player].at
            ):
                self._missing_names[player] = by_person[player]
        return roster.ids

    def add_other_name(self, player: int, name: str) -> None:
        self._other_names.append((player, name))

    def add_blank_player(self, key: str) -> int:
        player = Player.objects.create(owner_id=self._stage.owner_id).pk
        self._note_made([player])
        return player

    def add_entries(self, entries: Sequence[NewEntry]) -> None:
        _write_entries([row for row, _ in entries])
        for row, revisions in entries:
            if revisions:
                entry = Entry.objects.get(
                    playlist=row.playlist_id, at=row.at, match_id=row.match_id, correction=row.correction_id
                )
                for revision in revisions:
                    revision.entry = entry
                    if revision.correction.pk is None:
                        revision.correction.entry = entry
                        revision.correction.save()
                write_revisions(revisions)

    def add_final_results(self, season: FinalSeason, results: list[FinalResult]) -> None:
        season.save()
        write_final_results(season, results)

    def add_start(self, start: Start) -> None:
        start.save(force_insert=True)

    def save(self, record: Correction) -> None:
        record.save(update_fields=["arguments"] if record.pk else None)

    def _note_made(self, players: Iterable[int]) -> None:
        """Note new players, who are deleted again if the file is never published."""
        rows = [_StagedRow(self._stage.owner_id, self.plan.ledger.generation.pk, player) for player in players]
        _write_staged(rows)
        self._made_players.update(row.player_id for row in rows)
