"""This admin shows a draft's preview with its buttons, and what an applied correction changed."""

from typing import Any

import msgspec
from django.contrib import admin, messages
from django.db.models import F, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from integrations import database
from integrations.admin.base import TenantAdmin, TenantFilter, admin_url, shown_time
from integrations.admin.tools import Tool
from integrations.audit import actor_name, actor_of
from integrations.models import Role
from integrations.refusal import UserError
from integrations.tenancy import has_role
from ratings.admin import wording
from ratings.admin.importing import ReadAgain, UndoImport
from ratings.admin.seeding import RedoSeeding, UndoSeeding
from ratings.admin.tools import CorrectionTool
from ratings.corrections import kinds
from ratings.corrections.kinds.newcomers import WithNewcomers
from ratings.corrections.requesting import discard, request_correction, request_preview, why_outdated
from ratings.imports.history import imports_in_effect, latest_versions
from ratings.imports.report import ImportReport
from ratings.ledger.revisions import is_voided
from ratings.models import Correction, Entry, Job, Player, Revision
from ratings.models.times import to_datetime
from ratings.queries.matches import entry_of_adjustment
from ratings.queries.moves import applied_together
from ratings.queries.season_results import final_season
from ratings.seeds.table import SeedReport

MATCHES_LISTED = 20
MODERATORS_KINDS = {
    kind.name for kind in (kinds.Void, kinds.Restore, kinds.Amend, kinds.Adjust, kinds.Ban, kinds.LiftBan, kinds.Merge)
}
UNDO_HEADINGS = {
    "void": "These matches are removed",
    "restore": "These matches come back",
    "amend": "These matches go back to their earlier result",
}


class DraftTool(Tool):
    """This is a button beneath a draft's preview, so that nobody presses it without seeing the preview."""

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


class Apply(DraftTool):
    """Apply this correction. Ratings change all at once when its replay is done."""

    slug, title, button = "apply", "Apply", "Apply"

    @classmethod
    def applies_to(cls, target: Correction) -> bool:
        # This also holds once it is applied, so that a second click only leads back to it.
        preview = target.preview
        return preview is not None and preview.state == Job.State.DONE and not preview.result.get("problem")

    def act(self) -> None:
        # Its button is on the same page as the fields that say how a file is read.
        if ReadAgain.applies_to(self.target) and "has_reading_fields" in self.request.POST:
            reading = ReadAgain(self.request, self.target)
            if reading.has_changed() and reading.is_valid():
                messages.warning(
                    self.request, "You had changed how it is read, so here is the new preview. Nothing was applied."
                )
                reading.run()
                return
        if self.target.job_id is None:
            request_correction(self.target, actor=actor_of(self.request))


class PreviewAgain(DraftTool):
    """Work out this draft's preview again."""

    slug, title, button = "preview-again", "Preview again", "Preview again"

    def act(self) -> None:
        request_preview(self.target, actor=actor_of(self.request), reason=self.target.reason)


class Discard(DraftTool):
    """Throw this draft away. It has changed nothing."""

    slug, title, button = "discard", "Discard", "Discard"

    def act(self) -> HttpResponse:
        discard(self.target)
        messages.success(self.request, "The draft is discarded, and changed nothing.")
        return redirect("admin:ratings_correction_changelist")


class VoidAdjustment(CorrectionTool):
    """Give everybody the ratings they would have had without this adjustment."""

    role = Role.MODERATOR
    slug, title, kind = "void", "Void", kinds.Void()

    @classmethod
    def applies_to(cls, target: Correction) -> bool:
        entry = entry_of_adjustment(target) if target.kind == Correction.Kind.ADJUST else None
        if entry is None:
            return False
        voided = Entry.objects.filter(is_voided(entry.playlist.generation_id), pk=entry.pk).exists()
        return voided == isinstance(cls.kind, kinds.Restore)

    def prepare(self) -> None:
        self.headline = wording.concerns(self.target)

    def draft(self) -> Correction:
        entry = entry_of_adjustment(self.target)
        assert entry
        return self.kind.draft(self.target.playlist, entry=entry)


class RestoreAdjustment(VoidAdjustment):
    """Count this adjustment again, in its original place."""

    role = Role.MODERATOR
    slug, title, kind = "restore", "Restore", kinds.Restore()


class RestoreFlaggedMatches(CorrectionTool):
    """Count these matches again, in their original places."""

    role = Role.MODERATOR
    slug, title = "restore-matches", "Restore these matches"

    @classmethod
    def applies_to(cls, target: Correction) -> bool:
        if target.kind != Correction.Kind.VOID or not target.playlist or target.job is None:
            return False
        voided = Entry.objects.filter(is_voided(target.playlist.generation_id))
        return voided.filter(id__in=kinds.Void.read(target).matches).exists()

    def draft(self) -> Correction:
        return kinds.Restore(matches=kinds.Void.read(self.target).matches).draft(
            self.target.playlist, flag=self.target.flag
        )


UNDOING_TOOLS: list[type[Tool]] = [VoidAdjustment, RestoreAdjustment, UndoSeeding, RedoSeeding, RestoreFlaggedMatches]


class DraftFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("draft", "Drafts"), (Job.State.DONE, "Done"), (Job.State.FAILED, "Failed")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "draft":
            return queryset.filter(job=None)
        return queryset.filter(job__state=self.value()) if self.value() else queryset


@admin.register(Correction)
class CorrectionAdmin(TenantAdmin):
    view_role = Role.VIEWER
    tools = [Apply, PreviewAgain, Discard, ReadAgain, UndoImport, *UNDOING_TOOLS]
    fields = ["state", "where", "by", "when", "reason"]
    list_display = ["__str__", wording.concerns, "state", "reason", "by", "when", "where"]
    list_filter = [DraftFilter, ("owner", TenantFilter), "kind"]
    list_select_related = [
        "playlist",
        "owner__organization",
        "owner__app",
        "entry__playlist__rule_set",
        "player",
        "job",
    ]
    list_per_page = 50
    search_fields = ["reason"]

    def where(self, correction: Correction) -> str:
        return correction.playlist.name if correction.playlist else f"All of {correction.owner}"

    def by(self, correction: Correction) -> str:
        return actor_name(correction.actor, correction.owner.organization_id)

    def when(self, correction: Correction) -> str:
        return shown_time(to_datetime(correction.at))

    def state(self, correction: Correction) -> str:
        if correction.kind == Correction.Kind.IMPORT and correction.job and correction.job.state == Job.State.DONE:
            return _state_of_import(correction)
        if RestoreAdjustment.applies_to(correction):
            return "Voided"
        if RedoSeeding.applies_to(correction) or _is_a_restored_void(correction):
            return "Undone"
        return correction.job.get_state_display() if correction.job else "A draft, not applied"

    def links(self, request: HttpRequest, obj: Correction) -> list[tuple[str, str]]:
        tools = [tool for tool in UNDOING_TOOLS if tool.applies_to(obj)]
        links = [(tool.title, admin_url(obj, tool.slug)) for tool in tools]
        if UndoImport.applies_to(obj):
            links.append(("Undo", admin_url(obj, UndoImport.slug)))
        if obj.playlist_id and obj in latest_versions(imports_in_effect(obj.playlist_id)):
            links.append(("Upload a new version", f"{admin_url(obj.playlist, 'import')}?replace={obj.pk}"))
        if obj.entry and obj.entry.kind == Entry.Kind.MATCH:
            links.append(("The match", reverse("admin:ratings_match_change", args=[obj.entry_id])))
        if obj.flag:
            links.append(("The flag", admin_url(obj.flag)))
        if obj.player:
            links.append(("The player", admin_url(obj.player.person)))
        kind = kinds.kind_of(obj)
        if obj.playlist and obj.job and isinstance(kind, kinds.CloseSeason | kinds.Finalize) and kind.season:
            links.append(("Its board", reverse("pages:season", args=[obj.playlist.address, kind.season])))
            if final := final_season(obj.playlist, kind.season):
                links.append(("Its final results", admin_url(final)))
            elif obj.job.state == Job.State.DONE:
                links.append(("Make it final", f"{admin_url(obj.playlist, 'finalize-season')}?season={kind.season}"))
        if obj.playlist:
            links += [
                ("The playlist", admin_url(obj.playlist)),
                ("Ladder page", reverse("pages:board", args=[obj.playlist.address])),
            ]
        return links

    def panel(self, request: HttpRequest, obj: Correction) -> dict[str, Any]:
        is_draft = obj.job is None
        previewed = obj.preview.result if obj.preview else {}
        applied = _outcome(obj)
        outdated = is_draft and why_outdated(obj)
        may_apply = has_role(request, Apply.role_for(obj, is_sending=True), obj)
        report = (obj.job.result if obj.job and not obj.came_with_an_import else previewed).get("import")
        with database.snapshot():
            concerned = list(_changed_matches(obj)[:MATCHES_LISTED])
            if is_draft and obj.entry and obj.entry.kind == Entry.Kind.MATCH:
                concerned = [obj.entry]
            records = wording.records_of(concerned).values()
        return {
            "title": f"{obj}: a preview" if is_draft else str(obj),
            "subtitle": None,
            "lead_template": "admin/panels/headline.html",
            "panel_template": "admin/panels/correction.html",
            "headline": wording.concerns(obj),
            "job": obj.job or obj.preview,
            "is_draft": is_draft,
            "outdated": outdated,
            "may_apply": may_apply,
            "summaries": _with_players(previewed, obj),
            "changes": _with_players(applied, obj),
            "shared_with": applied.get("jobs", 1) - 1,
            "matches": [(record.entry, wording.line_of(record), wording.played(record.entry)) for record in records],
            "match_lists": previewed.get("match_lists") or _undone_matches(previewed),
            "findings": previewed if obj.kind == Correction.Kind.IMPORT else _about_a_seeding(obj),
            "reading": ReadAgain(request, obj) if may_apply and ReadAgain.applies_to(obj) else None,
            "import_summary": msgspec.convert(report, ImportReport).summary() if report else None,
            "apply_url": admin_url(obj, Apply.slug) if is_draft and Apply.applies_to(obj) and not outdated else None,
        }


def _is_a_restored_void(correction: Correction) -> bool:
    if correction.kind != Correction.Kind.VOID or not correction.job or correction.job.state != Job.State.DONE:
        return False
    return bool(kinds.Void.read(correction).matches) and not RestoreFlaggedMatches.applies_to(correction)


def _about_a_seeding(correction: Correction) -> dict[str, Any] | None:
    job = correction.job or correction.preview
    if correction.kind != Correction.Kind.SEED or job is None:
        return None
    if "seeding" not in job.result:
        return {"problem": job.result.get("problem")}
    report = SeedReport(**job.result["seeding"])
    return {"lines": [report.headline(is_done=correction.job is not None), *report.lines()]}


def _changed_matches(correction: Correction) -> QuerySet[Entry]:
    """Return the matches that read differently after a correction, with the newest first.

    A ban also revises a match that was already voided, to note a second cause. That is not a change.
    """
    is_earlier = Q(added__lt=OuterRef("added")) | Q(added=OuterRef("added"), id__lt=OuterRef("id"))
    earlier = Revision.objects.filter(is_earlier, entry=OuterRef("entry")).order_by("-added", "-id")
    changes = (
        Revision.objects.filter(correction=correction)
        .exclude(action=Revision.REORDER)
        .alias(
            was_voided=Coalesce(Subquery(earlier.values("voided")[:1]), False),
            body_before=Coalesce(Subquery(earlier.values("body")[:1]), Value(""), output_field=TextField()),
        )
        .exclude(voided=F("was_voided"), body=F("body_before"), moved_from=None)
    )
    return Entry.objects.filter(pk__in=changes.values("entry"), kind=Entry.Kind.MATCH).order_by("-at")


def _state_of_import(an_import: Correction) -> str:
    assert an_import.playlist_id
    in_effect = imports_in_effect(an_import.playlist_id)
    if an_import not in in_effect:
        return "Undone"
    return "Done" if an_import in latest_versions(in_effect) else "Replaced"


def _undone_matches(previewed: dict[str, Any]) -> list[tuple[str, list[tuple[str, str]], int]]:
    """Return each heading of an undo's preview, with its first matches and the number of the others."""
    lists = []
    for action, heading in UNDO_HEADINGS.items():
        if listed := previewed.get("undone", {}).get(action):
            with database.snapshot():
                records = wording.records_of(Entry.objects.filter(id__in=listed["first"]).order_by("at", "id")).values()
            lines = [(wording.line_of_result(record.result), wording.played(record.entry)) for record in records]
            lists.append((heading, lines, listed["count"] - len(lines)))
    return lists


def _outcome(correction: Correction) -> dict[str, Any]:
    """Return what a correction changed. Those that waited together share a summary, kept with their last job."""
    job = correction.job
    if job is None or job.state != Job.State.DONE or correction.came_with_an_import:
        return {}
    return applied_together(job).values_list("result", flat=True).last() or {}


def _with_players(result: dict[str, Any], correction: Correction) -> list[dict[str, Any]]:
    summaries: list[dict[str, Any]] = result.get("playlists", [])
    rows = [row for summary in summaries for row in (*summary["movers"], *summary.get("leaders", ()))]
    players: dict[int, Any] = Player.objects.in_bulk([row["player"] for row in rows])
    if isinstance(kind := kinds.kind_of(correction), WithNewcomers):
        players |= kind.newcomer_labels()
    players |= {int(player): f"{name} (new)" for player, name in result.get("newcomers", {}).items()}
    for row in rows:
        row["player"] = players[row["player"]]
    return summaries
