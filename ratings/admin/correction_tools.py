from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from integrations.admin.base import admin_url
from integrations.admin.tools import Tool
from integrations.audit import actor_of
from integrations.models import Role
from integrations.refusal import UserError
from ratings.admin import match_text
from ratings.admin.importing import ReadAgain
from ratings.admin.rereading import Rereading
from ratings.admin.seeding import ReadTableAgain, RedoSeeding, UndoSeeding
from ratings.admin.tools import CorrectionTool
from ratings.corrections import kinds
from ratings.corrections.outcomes import Outcome
from ratings.corrections.requesting import discard, request_correction, request_preview
from ratings.ledger.revisions import is_voided
from ratings.models import Correction, Job
from ratings.queries.matches import entries_of

MODERATORS_KINDS = {
    kind.name for kind in (kinds.Void, kinds.Restore, kinds.Amend, kinds.Adjust, kinds.Ban, kinds.LiftBan, kinds.Merge)
}
MODERATORS_DRAFTS = Q(kind__in=MODERATORS_KINDS) | Q(flag__isnull=False)


class DraftTool(Tool):
    """A button beneath a draft's preview, so that nobody presses it without seeing the preview."""

    def act(self) -> HttpResponse | None:
        raise NotImplementedError

    @classmethod
    def role_for(cls, target: Correction, is_sending: bool) -> Role:
        """A draft takes the role that was needed to make it."""
        return Role.MODERATOR if target.kind in MODERATORS_KINDS or target.flag_id else Role.OWNER

    @classmethod
    def applies_to(cls, target: Correction) -> bool:
        return target.job_id is None

    def run(self) -> HttpResponse:
        try:
            return self.act() or redirect(admin_url(self.target))
        except UserError as error:
            messages.error(self.request, error.for_admin)
            return redirect(admin_url(self.target))


def rereading_of(request: HttpRequest, draft: Correction) -> Rereading | None:
    return next((tool(request, draft) for tool in (ReadAgain, ReadTableAgain) if tool.applies_to(draft)), None)


class Apply(DraftTool):
    """Apply this correction. Ratings change all at once when its replay is done."""

    slug = "apply"
    title = "Apply"

    @classmethod
    def applies_to(cls, target: Correction) -> bool:
        # Still true once it is applied, so that a second click only leads back to it.
        preview = target.preview
        return preview is not None and preview.state == Job.State.DONE and not Outcome.of(preview).problem

    def act(self) -> None:
        # Its button is on the same page as the fields that say how a file is read.
        reading = rereading_of(self.request, self.target) if "has_reading_fields" in self.request.POST else None
        if reading and reading.has_changed() and reading.is_valid():
            messages.warning(
                self.request, "You had changed how it is read, so here is the new preview. Nothing was applied."
            )
            reading.run()
            return
        if self.target.job_id is None:
            request_correction(self.target, actor=actor_of(self.request))


class PreviewAgain(DraftTool):
    """Work out this draft's preview again."""

    slug = "preview-again"
    title = "Preview again"

    def act(self) -> None:
        request_preview(self.target, actor=actor_of(self.request), reason=self.target.reason)


class Discard(DraftTool):
    """Throw this draft away. It has changed nothing."""

    slug = "discard"
    title = "Discard"

    def act(self) -> HttpResponse:
        discard(self.target)
        messages.success(self.request, "The draft is discarded, and changed nothing.")
        return redirect("admin:ratings_correction_changelist")


class VoidAdjustment(CorrectionTool):
    """Give everybody the ratings they would have had without this adjustment."""

    role = Role.MODERATOR
    slug = "void"
    title = "Void"
    kind = kinds.Void(kinds.OneAdjustment())

    @classmethod
    def applies_to(cls, target: Correction) -> bool:
        if target.kind != Correction.Kind.ADJUST or not target.playlist:
            return False
        entries = entries_of(target).alias(voided=is_voided(target.playlist.generation_id))
        return entries.filter(voided=isinstance(cls.kind, kinds.Restore)).exists()

    def prepare(self) -> None:
        self.headline = match_text.concerns(self.target)

    def draft(self) -> Correction:
        return self.kind.draft(self.target.playlist, entry=entries_of(self.target).get())


class RestoreAdjustment(VoidAdjustment):
    """Count this adjustment again, in its original place."""

    role = Role.MODERATOR
    slug = "restore"
    title = "Restore"
    kind = kinds.Restore(kinds.OneAdjustment())


class RestoreFlaggedMatches(CorrectionTool):
    """Count these matches again, in their original places. One that was also voided for another cause stays voided."""

    role = Role.MODERATOR
    slug = "restore-matches"
    title = "Restore these matches"

    @classmethod
    def applies_to(cls, target: Correction) -> bool:
        if target.kind != Correction.Kind.VOID or not target.playlist or target.job is None:
            return False
        flagged = kinds.Void.read(target).target
        return isinstance(flagged, kinds.FlaggedMatches) and flagged.still_voided(target.playlist) > 0

    def draft(self) -> Correction:
        return kinds.Restore(kinds.Void.read(self.target).target).draft(self.target.playlist, flag=self.target.flag)


UNDOING_TOOLS: list[type[Tool]] = [VoidAdjustment, RestoreAdjustment, UndoSeeding, RedoSeeding, RestoreFlaggedMatches]
