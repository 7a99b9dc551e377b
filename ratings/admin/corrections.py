from typing import Any

import msgspec
from django.contrib import admin
from django.db.models import F, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.urls import reverse

from integrations import database
from integrations.admin.base import TenantAdmin, TenantFilter, admin_url, shown_time
from integrations.audit import actor_name
from integrations.models import Role
from integrations.tenancy import has_role
from integrations.times import to_datetime
from ratings.admin import match_text
from ratings.admin.correction_tools import (
    UNDOING_TOOLS,
    Apply,
    Discard,
    PreviewAgain,
    RestoreAdjustment,
    RestoreFlaggedMatches,
    rereading_of,
)
from ratings.admin.importing import ReadAgain, UndoImport
from ratings.admin.seeding import ReadTableAgain, RedoSeeding
from ratings.corrections import kinds
from ratings.corrections.kinds.newcomers import WithNewcomers
from ratings.corrections.outcomes import Outcome
from ratings.corrections.requesting import why_outdated
from ratings.models import Correction, Entry, Job, Player, Revision
from ratings.models.hidden_keys import hides_keys
from ratings.queries.moves import applied_together
from ratings.queries.season_results import final_season
from ratings.transfer.imports.history import imports_in_effect, latest_versions
from ratings.transfer.imports.outcomes import ImportOutcome, MatchList, UndoOutcome

MATCHES_LISTED = 20
UNDO_HEADINGS = {
    "void": "These matches are removed",
    "restore": "These matches come back",
    "amend": "These matches go back to their earlier result",
}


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
    tools = [Apply, PreviewAgain, Discard, ReadAgain, ReadTableAgain, UndoImport, *UNDOING_TOOLS]
    fields = ["state", "where", "by", "when", "reason"]
    list_display = ["__str__", match_text.concerns, "state", "reason", "by", "when", "where"]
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
        kind = kinds.kind_of(obj)
        previewed = kind.outcome_type.of(obj.preview)
        applied = _outcome(obj)
        outdated = is_draft and why_outdated(obj)
        may_apply = has_role(request, Apply.role_for(obj, is_sending=True), obj)
        if hides_keys(obj.owner_id) and kind.outcome_type is not Outcome and not obj.flag_id:
            # What a file held may name players by their keys.
            previewed = previewed.without_the_file()
        latest = kind.outcome_type.of(obj.job) if obj.job and not obj.came_with_an_import else previewed
        report = latest.report if isinstance(latest, ImportOutcome) else None
        with database.snapshot():
            concerned = list(_changed_matches(obj)[:MATCHES_LISTED])
            if is_draft and obj.entry and obj.entry.kind == Entry.Kind.MATCH:
                concerned = [obj.entry]
            records = match_text.records_of(concerned).values()
        return {
            "title": f"{obj}: a preview" if is_draft else str(obj),
            "subtitle": None,
            "lead_template": "admin/panels/headline.html",
            "panel_template": "admin/panels/correction.html",
            "headline": match_text.concerns(obj),
            "job": obj.job or obj.preview,
            "is_draft": is_draft,
            "outdated": outdated,
            "may_apply": may_apply,
            "summaries": _with_players(previewed, obj),
            "changes": _with_players(applied, obj),
            "shared_with": applied.jobs - 1,
            "matches": [
                (record.entry, match_text.line_of(record), match_text.played(record.entry)) for record in records
            ],
            "match_lists": _match_lists(previewed),
            "findings": latest,
            "lines": latest.in_words(is_done=not is_draft),
            "reading": rereading_of(request, obj) if may_apply else None,
            "import_summary": report and report.summary(is_done=not is_draft),
            "left_out": report.reasons if report and not is_draft and not hides_keys(obj.owner_id) else None,
            "apply_url": admin_url(obj, Apply.slug) if is_draft and Apply.applies_to(obj) and not outdated else None,
        }


def _is_a_restored_void(correction: Correction) -> bool:
    if correction.kind != Correction.Kind.VOID or not correction.job or correction.job.state != Job.State.DONE:
        return False
    is_of_a_flag = isinstance(kinds.Void.read(correction).target, kinds.FlaggedMatches)
    return is_of_a_flag and not RestoreFlaggedMatches.applies_to(correction)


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


def _match_lists(previewed: Outcome) -> list[MatchList]:
    if isinstance(previewed, ImportOutcome):
        return previewed.match_lists
    lists = []
    undone = previewed.undone if isinstance(previewed, UndoOutcome) else {}
    # PostgreSQL does not keep the order of a JSON object's keys.
    for action in filter(undone.__contains__, UNDO_HEADINGS):
        listed = undone[action]
        with database.snapshot():
            records = match_text.records_of(Entry.objects.filter(id__in=listed.first).order_by("at", "id")).values()
        lines = [(match_text.line_of_result(record.result), match_text.played(record.entry)) for record in records]
        lists.append(MatchList(UNDO_HEADINGS[action], list(lines), listed.count - len(lines)))
    return lists


def _outcome(correction: Correction) -> Outcome:
    """Return what a correction changed. Those that waited together share a summary, kept with their last job."""
    job = correction.job
    if job is None or job.state != Job.State.DONE or correction.came_with_an_import:
        return Outcome()
    return Outcome.of(applied_together(job).last())


def _with_players(outcome: Outcome, correction: Correction) -> list[dict[str, Any]]:
    """Return the summaries for the template, with each player in place of their id."""
    players: dict[int, Any] = Player.objects.in_bulk(
        [pk for summary in outcome.playlists for pk in summary.player_ids()]
    )
    if isinstance(kind := kinds.kind_of(correction), WithNewcomers):
        players |= kind.newcomer_labels()
    players |= {player: f"{name} (new)" for player, name in outcome.newcomers.items()}
    summaries: list[dict[str, Any]] = msgspec.to_builtins(outcome.playlists)
    for summary in summaries:
        for row in (*summary["movers"], *summary["leaders"]):
            row["player"] = players[row["player"]]
    return summaries
