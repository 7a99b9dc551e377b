from integrations.refusal import Refusal
from ratings.corrections.kinds.base import Eraser, playlist_of
from ratings.corrections.outcomes import Outcome
from ratings.corrections.previews import Preview
from ratings.corrections.workspace import Workspace
from ratings.models import Correction
from ratings.transfer.imports.dry_run import DryRun
from ratings.transfer.imports.history import ImportRecord, UndoRecord, imports_in_effect
from ratings.transfer.imports.outcomes import ImportOutcome, UndoOutcome
from ratings.transfer.imports.planning import ImportPlanner
from ratings.transfer.imports.undoing import edits_that_undo, matches_undone
from ratings.transfer.imports.uploads import uploaded_file
from ratings.transfer.problems import BadFile


class Import(ImportRecord):
    name = Correction.Kind.IMPORT
    announcement = "Matches were imported"
    reason_in_the_log = "Matches were added or corrected"
    outcome_type = ImportOutcome

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        try:
            ImportPlanner(workspace, correction, uploaded_file(correction)).run()
        except BadFile as problem:
            raise BadFile(problem.for_admin if correction.preview_id else problem.message) from problem

    def preview(self, correction: Correction, preview: Preview) -> Outcome:
        dry_run = DryRun(preview, correction, uploaded_file(correction))
        try:
            dry_run.run()
        except BadFile as problem:
            return dry_run.findings(problem)
        return dry_run.findings()

    def describe(self, correction: Correction) -> str:
        return self.file or "A file"

    def scrub(self, eraser: Eraser) -> None:
        self.file = eraser.text(self.file)


class UndoImport(UndoRecord):
    name = Correction.Kind.UNDO
    announcement = "An import was undone"
    reason_in_the_log = "Matches that had been added were taken back"
    outcome_type = UndoOutcome

    def earlier_job(self, correction: Correction) -> None:
        assert correction.playlist_id
        if all(an_import.pk != self.import_id for an_import in imports_in_effect(correction.playlist_id)):
            raise Refusal(409, "already_done", "This import has already been undone.")

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        plan = workspace.plan_for(correction)
        plan.edit_by_file(correction, edits_that_undo(plan.ledger.generation, correction))
        plan.reasons.add(self.name)

    def preview(self, correction: Correction, preview: Preview) -> Outcome:
        preview.add_result(correction, UndoOutcome(undone=matches_undone(playlist_of(correction), correction)))
        return super().preview(correction, preview)

    def describe(self, correction: Correction) -> str:
        an_import = Correction.objects.get(pk=self.import_id)
        return Import.read(an_import).describe(an_import)
