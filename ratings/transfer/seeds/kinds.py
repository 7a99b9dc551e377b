from collections.abc import Sequence

from integrations import database
from integrations.api.decoding import FieldProblem
from integrations.database import as_json
from integrations.refusal import invalid
from playlists.lookup import playlists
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
from ratings.transfer.outcomes import FileOutcome
from ratings.transfer.problems import BadFile, Question
from ratings.transfer.seeds.earned import with_earned_ratings
from ratings.transfer.seeds.fit import Numbers
from ratings.transfer.seeds.report import SeedReport
from ratings.transfer.seeds.rows import SeedRow
from ratings.transfer.seeds.scales import Conversion, Scale
from ratings.transfer.seeds.table import RatingTable

ADJUSTMENT = Entry.Kind.ADJUSTMENT.value


class SeedingOutcome(FileOutcome):
    seeding: SeedReport | None = None
    likely_scale: str | None = None

    def in_words(self, *, is_done: bool) -> list[str]:
        return [self.seeding.headline(is_done=is_done), *self.seeding.lines()] if self.seeding else []

    def without_the_file(self) -> "SeedingOutcome":
        return SeedingOutcome(super().without_the_file().playlists, seeding=self.seeding)


class Seeding(SeedingRecord):
    name = Correction.Kind.SEED
    previews_the_board = True
    outcome_type = SeedingOutcome

    # How to read the file.
    scale: str | None = None
    start_mu: float | None = None
    beta: float | None = None
    start_rating: float | None = None
    stretch: float | None = None
    games: int | None = None
    overwrite: bool = False
    # The ids of a request's players who have earned a rating, and so are not among `seeds`.
    left_alone: Sequence[int] = ()

    @classmethod
    def from_rows(
        cls, playlist: Playlist, rows: Sequence[SeedRow], scale: Scale, *, overwrite: bool, is_dry_run: bool
    ) -> tuple[Correction, list[str]]:
        """Draft a seeding, and list the keys that it leaves alone.

        Call it in the transaction that requests it, as it creates and names the players.
        """
        _convert(rows, scale, playlist)
        with database.owner_transaction(playlist.owner_id, exclusive=True):
            roster = enrol_for_correction(playlist.owner_id, {row.player for row in rows}, is_dry_run=is_dry_run)
            first_rows: dict[int, int] = {}
            for index, row in enumerate(rows):
                first = first_rows.setdefault(roster.person(row.player), index)
                if first != index:
                    raise invalid(f"players[{index}].player", f"is the same player as players[{first}]")
            earned = set() if overwrite else with_earned_ratings(playlists().get(pk=playlist.pk), first_rows)
            seeded = [row for row in rows if roster.person(row.player) not in earned]
            if not is_dry_run:
                write_names(roster, {row.player: row.name.strip() for row in seeded if row.name and row.name.strip()})
        seeding = cls(seeds=[row.adjustment(roster.ids[row.player]) for row in seeded], left_alone=sorted(earned))
        return seeding.draft(playlist), [row.player for row in rows if roster.person(row.player) in earned]

    def players(self, correction: Correction) -> set[int]:
        return {*super().players(correction), *self.left_alone}

    def describe(self, correction: Correction) -> str:
        return "No players" if self.left_alone and not self.seeds else super().describe(correction)

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        if self.seeds or self.left_alone:
            super().plan(correction, workspace)
        else:
            self.plan_table(correction, workspace, self.table_in(uploaded_file(correction), playlist_of(correction)))

    def table_in(self, file: HistoryFile, playlist: Playlist) -> RatingTable:
        scale = Scale(**{name: getattr(self, name) for name in Scale.__struct_fields__})
        return RatingTable(playlist, file, scale, games=self.games, overwrite=self.overwrite)

    def plan_table(self, correction: Correction, workspace: Workspace, table: RatingTable) -> None:
        playlist = playlist_of(correction)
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
        if self.seeds or self.left_alone:
            return super().preview(correction, preview)
        table = self.table_in(uploaded_file(correction), playlist_of(correction))
        scrub = table.erased.scrub
        found = SeedingOutcome(is_draft=True)
        try:
            self.plan_table(correction, preview, table)
            moves = preview.outcome(with_board=True)
            found = SeedingOutcome(moves.playlists, newcomers=moves.newcomers, is_draft=True, seeding=table.report)
        except BadFile as problem:
            found.problem = scrub(problem.for_admin)
            found.topic = problem.topic if isinstance(problem, Question) else None
        found.columns = [(label, meaning, list(map(scrub, cells))) for label, meaning, cells in table.reading.columns]
        found.sheets = table.reading.sheets
        found.likely_scale = table.likely_scale
        return found


def _convert(rows: Sequence[SeedRow], scale: Scale, playlist: Playlist) -> None:
    numbers = None if scale.scale else Numbers.of(row.rating for row in rows if row.rating is not None)
    if numbers and (doubt := numbers.misfit(playlist.rules)):
        raise invalid("scale", f"is required. {doubt} Send as_is, or shift or stretch with startRating")
    try:
        conversion = Conversion.of(scale, playlist)
    except FieldProblem as problem:
        raise invalid(problem.field, problem.problem) from None
    for index, row in enumerate(rows):
        try:
            row.convert(scale.scale, conversion)
        except FieldProblem as problem:
            raise invalid(f"players[{index}].{problem.field}", problem.problem) from None
