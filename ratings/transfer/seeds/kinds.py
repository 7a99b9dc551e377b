from collections.abc import Sequence

from integrations import database
from integrations.api.decoding import FieldProblem
from integrations.database import as_json
from integrations.refusal import invalid
from playlists.models import Playlist
from ratings.corrections.kinds import SeedingRecord
from ratings.corrections.kinds.base import playlist_of
from ratings.corrections.outcomes import Outcome
from ratings.corrections.previews import Preview
from ratings.corrections.workspace import Workspace
from ratings.ledger.roster import DatedName, enrol_for_correction, write_names
from ratings.models import Correction, Entry
from ratings.transfer.imports.file_writer import EntryRow, NewEntry, writer_for
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.uploads import uploaded_file
from ratings.transfer.problems import BadFile, Question
from ratings.transfer.seeds.rows import SeedRow
from ratings.transfer.seeds.scales import DEFAULT_START_MU, Conversion
from ratings.transfer.seeds.table import RatingTable, SeedReport

ADJUSTMENT = Entry.Kind.ADJUSTMENT.value


class SeedingOutcome(Outcome):
    seeding: SeedReport | None = None

    def in_words(self, *, is_done: bool) -> list[str]:
        return [self.seeding.headline(is_done=is_done), *self.seeding.lines()] if self.seeding else []


class Seeding(SeedingRecord):
    name = Correction.Kind.SEED
    previews_the_board = True
    outcome_type = SeedingOutcome

    # How to read the file.
    scale: str = ""
    start_mu: float = DEFAULT_START_MU
    games: int | None = None

    @classmethod
    def from_rows(
        cls, playlist: Playlist, rows: Sequence[SeedRow], conversion: Conversion | None, *, is_dry_run: bool = False
    ) -> Correction:
        """Draft a seeding. Call it in the transaction that requests it, as it creates and names the players."""
        with database.owner_transaction(playlist.owner_id, exclusive=True):
            roster = enrol_for_correction(playlist.owner_id, {row.player for row in rows}, is_dry_run=is_dry_run)
            first_rows: dict[int, int] = {}
            for index, row in enumerate(rows):
                try:
                    row.convert(conversion)
                except FieldProblem as problem:
                    raise invalid(f"players[{index}].{problem.field}", problem.problem) from None
                first = first_rows.setdefault(roster.person(row.player), index)
                if first != index:
                    raise invalid(f"players[{index}].player", f"is the same player as players[{first}]")
            if not is_dry_run:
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
        workspace.add_result(correction, SeedingOutcome(seeding=table.report))

    def preview(self, correction: Correction, preview: Preview) -> Outcome:
        try:
            return super().preview(correction, preview)
        except Question as question:
            return Outcome(
                problem=f"{question.doubt} Discard this draft, and say which when you upload the file again."
            )
        except BadFile as problem:
            return Outcome(problem=problem.for_admin)
