from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from integrations import database
from integrations.api.decoding import FieldProblem
from integrations.database import as_json
from integrations.refusal import invalid
from playlists.models import Playlist
from ratings.corrections.kinds import SeedingRecord
from ratings.corrections.kinds.base import playlist_of
from ratings.corrections.previews import Preview
from ratings.corrections.workspace import Workspace
from ratings.ledger.roster import DatedName, enrol, write_names
from ratings.models import Correction, Entry
from ratings.transfer.imports.file_writer import EntryRow, NewEntry, writer_for
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.kinds import scrub_preview
from ratings.transfer.imports.uploads import uploaded_file
from ratings.transfer.problems import BadFile, Question
from ratings.transfer.seeds.rows import SeedRow
from ratings.transfer.seeds.scales import DEFAULT_START_MU, Conversion
from ratings.transfer.seeds.table import RatingTable

ADJUSTMENT = Entry.Kind.ADJUSTMENT.value


class Seeding(SeedingRecord):
    name = Correction.Kind.SEED
    previews_the_board = True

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

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        if self.seeds:
            super().plan(correction, workspace)
        else:
            self.plan_file(correction, workspace, uploaded_file(correction))

    def plan_file(self, correction: Correction, workspace: Workspace, file: HistoryFile) -> None:
        playlist = playlist_of(correction)
        table = RatingTable(playlist, file, self.scale, self.start_mu, self.games)
        writer = writer_for(workspace, correction)
        plan, at = writer.plan, correction.at
        where = (plan.ledger.rule_book.in_force(at), plan.ledger.generation.pk, correction.pk)
        for rows in table.batches(workspace.report_reading):
            with writer.step():
                names = {row.player: DatedName(row.name, at) for row in rows if row.name}
                ids = writer.enrol([row.player for row in rows], names)
                bodies = (as_json(row.adjustment(ids[row.player])) for row in rows)
                writer.add_entries(
                    [NewEntry(EntryRow(playlist.pk, at, ADJUSTMENT, None, body, *where)) for body in bodies]
                )
        plan.imported += table.report.players
        plan.reach_back_to(at)
        workspace.add_result(correction, {"seeding": asdict(table.report)})

    def preview(self, correction: Correction, preview: Preview) -> dict[str, Any]:
        try:
            return super().preview(correction, preview)
        except Question as question:
            return {"problem": f"{question.doubt} Discard this draft, and say which when you upload the file again."}
        except BadFile as problem:
            return {"problem": problem.for_admin}

    def scrub(self, correction: Correction, erase: Callable[[str], str]) -> None:
        scrub_preview(correction, erase)
