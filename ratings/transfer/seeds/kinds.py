from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import count
from typing import Any

from integrations import database
from integrations.api.decoding import FieldProblem
from integrations.database import as_json
from integrations.refusal import invalid
from playlists.models import Playlist
from ratings.corrections.kinds import SeedingRecord
from ratings.corrections.kinds.base import playlist_of
from ratings.corrections.plans import FIRST_UNSAVED_ID
from ratings.corrections.previews import try_out
from ratings.corrections.rebuild.staging import Stage
from ratings.corrections.workspace import Workspace
from ratings.ledger.entries import LedgerEntry
from ratings.ledger.replay import Progress
from ratings.ledger.roster import DatedName, enrol, look_up, write_names
from ratings.models import Correction, Entry
from ratings.transfer.imports.file_writer import EntryRow, FileWriter, write_entries
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.kinds import scrub_preview
from ratings.transfer.imports.uploads import uploaded_file
from ratings.transfer.problems import BadFile, Question
from ratings.transfer.seeds.rows import SeedRow
from ratings.transfer.seeds.scales import DEFAULT_START_MU, Conversion
from ratings.transfer.seeds.table import RatingTable

ADJUSTMENT = Entry.Kind.ADJUSTMENT.value
# The share of the progress that reading takes. The replay is the rest.
READING_SHARE = 0.5


class Seeding(SeedingRecord):
    name = Correction.Kind.SEED

    # How to read the file.
    scale: str = ""
    start_mu: float = DEFAULT_START_MU
    games: int | None = None

    @classmethod
    def from_rows(
        cls, playlist: Playlist, rows: Sequence[SeedRow], conversion: Conversion | None, *, with_names: bool = True
    ) -> Correction:
        """Draft a seeding. Call it in the transaction that requests it, as it creates and names the players."""
        with database.owner_transaction(playlist.owner_id, exclusive=True):
            roster = enrol(playlist.owner_id, {row.player for row in rows})
            first_rows: dict[int, int] = {}
            for index, row in enumerate(rows):
                try:
                    row.convert(conversion)
                except FieldProblem as problem:
                    raise invalid(f"players[{index}].{problem.field}", problem.problem) from None
                first = first_rows.setdefault(roster.person(row.player), index)
                if first != index:
                    raise invalid(f"players[{index}].player", f"is the same player as players[{first}]")
            if with_names:
                write_names(roster, {row.player: row.name.strip() for row in rows if row.name and row.name.strip()})
        return cls(seeds=[row.adjustment(roster.ids[row.player]) for row in rows]).draft(playlist)

    def stage(self, correction: Correction, stage: Stage) -> None:
        if self.seeds:
            return super().stage(correction, stage)
        assert correction.job_id
        playlist = playlist_of(correction)
        writer = FileWriter(stage, correction)
        plan = stage.plan(playlist.pk)
        table = self._table(playlist, uploaded_file(correction))
        rule_set_id = plan.ledger.rule_book.in_force(correction.at)
        added = writer.generation.pk
        for rows in table.batches(lambda fraction: stage.lease.report(fraction * READING_SHARE)):
            with writer.step():
                names = {row.player: DatedName(row.name, correction.at) for row in rows if row.name}
                ids = writer.enrol([row.player for row in rows], names).ids
                bodies = (as_json(row.adjustment(ids[row.player])) for row in rows)
                entries = [
                    EntryRow(playlist.pk, correction.at, ADJUSTMENT, None, body, rule_set_id, added, correction.pk)
                    for body in bodies
                ]
                write_entries(entries)
        plan.imported += table.report.players
        plan.reach_back_to(correction.at)
        stage.lease.results[correction.job_id] = {"seeding": asdict(table.report)}
        return None

    def preview(self, correction: Correction, progress: Progress) -> dict[str, Any]:
        if self.seeds:
            return super().preview(correction, progress)
        try:
            return self.try_file(playlist_of(correction), uploaded_file(correction), progress)
        except Question as question:
            return {"problem": f"{question.doubt} Discard this draft, and say which when you upload the file again."}
        except BadFile as problem:
            return {"problem": problem.for_admin}

    def try_file(self, playlist: Playlist, file: HistoryFile, progress: Progress) -> dict[str, Any]:
        """Return how the file is read, and the board that it would give. Call this within a snapshot."""
        workspace = Workspace(playlist.owner_id)
        table = self._table(playlist, file)
        now = database.clock()
        plan = workspace.plan(playlist.pk)
        unsaved_ids = count(FIRST_UNSAVED_ID)
        newcomers = {}
        rule_set_id = plan.ledger.rule_book.in_force(now)
        for rows in table.batches(lambda fraction: progress(fraction * READING_SHARE)):
            ids = look_up(playlist.owner_id, [row.player for row in rows]).ids
            for row, entry_id in zip(rows, unsaved_ids, strict=False):
                if row.player not in ids:
                    newcomers[entry_id] = row.name or row.player
                body = as_json(row.adjustment(ids.get(row.player, entry_id)))
                plan.ledger.overrides[entry_id] = LedgerEntry(now, entry_id, ADJUSTMENT, rule_set_id, body)
        plan.reach_back_to(now)
        [summary] = try_out(workspace, lambda _: progress(READING_SHARE), with_board=True)
        shown = {row["player"] for row in (*summary["movers"], *summary["leaders"])}
        return {
            "playlists": [summary],
            "newcomers": {player: newcomers[player] for player in shown & newcomers.keys()},
            "seeding": asdict(table.report),
        }

    def scrub(self, correction: Correction, erase: Callable[[str], str]) -> None:
        scrub_preview(correction, erase)

    def _table(self, playlist: Playlist, file: HistoryFile) -> RatingTable:
        return RatingTable(playlist, file, self.scale, self.start_mu, self.games)
