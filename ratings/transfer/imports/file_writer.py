"""Write a file's players and entries into the next generation, in steps that let filing go on between them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from msgspec import Struct

from integrations import database
from integrations.database import RowWriter
from ratings.corrections.rebuild.staging import Stage
from ratings.ledger.roster import DatedName, Roster, enrol, look_up, write_dated_names
from ratings.models import Correction, Entry, Player, StagedPlayer, Upload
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
    correction_id: int


class _StagedRow(Struct, gc=False):
    owner_id: int
    generation_id: int
    player_id: int


write_entries = RowWriter(Entry, EntryRow)
_write_staged = RowWriter(StagedPlayer, _StagedRow)


class FileWriter:
    def __init__(self, stage: Stage, correction: Correction) -> None:
        assert correction.playlist_id
        self.stage = stage
        self.correction = correction
        self.generation = stage.plan(correction.playlist_id).ledger.generation
        self._made_players: set[int] = set()
        self._missing_names: dict[int, DatedName] = {}
        stage.at_publishing.append(partial(write_dated_names, self._missing_names, keep_existing=True))

    @contextmanager
    def step(self) -> Iterator[None]:
        database.check_disk_space()
        # The lock keeps a filing from claiming one of these ids, and an erasure from falling between check and write.
        with database.owner_transaction(self.stage.owner_id, exclusive=True):
            self.stage.lease.check()
            if not Upload.objects.filter(correction=self.correction).exists():
                raise BadFile(FILE_IS_GONE)
            yield
        database.let_others_write()

    def enrol(self, keys: Collection[str], names: Mapping[str, DatedName]) -> Roster:
        """Find or create the players of these distinct keys, and name them. Call this within a step."""
        known = look_up(self.stage.owner_id, keys)
        roster = enrol(self.stage.owner_id, keys, known)
        self.note_made(roster.ids[key] for key in keys if key not in known.ids)
        by_person = {roster.person(key): name for key, name in names.items() if key in roster.ids}
        write_dated_names({player: name for player, name in by_person.items() if player in self._made_players})
        # A file only fills in the names of those who were here before it, and a failed file sets none.
        nameless = Player.objects.filter(id__in=by_person.keys() - self._made_players, name="")
        for player in nameless.values_list("id", flat=True):
            if player not in self._missing_names or self._missing_names[player].at < by_person[player].at:
                self._missing_names[player] = by_person[player]
        return roster

    def note_made(self, players: Iterable[int]) -> None:
        """Note new players, who are deleted again if the file is never published."""
        rows = [_StagedRow(self.stage.owner_id, self.generation.pk, player) for player in players]
        _write_staged(rows)
        self._made_players.update(row.player_id for row in rows)
