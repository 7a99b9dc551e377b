from collections import defaultdict
from functools import cache
from typing import Any

from django.contrib import admin
from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, When
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from integrations.admin.base import TenantAdmin, admin_url, as_id, shown_time
from integrations.audit import actor_name
from integrations.models import Credential, Owner, Role
from integrations.tenancy import visible_to
from integrations.times import to_datetime
from playlists.models import Playlist
from ratings.admin import match_list, match_text
from ratings.admin.correction_panel import correction_panel
from ratings.admin.correction_tools import (
    UNDOING_TOOLS,
    Apply,
    Discard,
    PreviewAgain,
    RestoreFlaggedMatches,
)
from ratings.admin.importing import ReadAgain, UndoImport
from ratings.admin.seasons import FinalizeSeason
from ratings.admin.seeding import ReadTableAgain, RedoSeeding
from ratings.corrections import kinds
from ratings.ledger.results import decode_result
from ratings.ledger.revisions import is_voided
from ratings.models import Correction, Entry, Job, Player
from ratings.queries.corrections import corrections_about
from ratings.queries.search import search_players
from ratings.queries.season_results import final_season
from ratings.transfer.imports.history import imports_in_effect, latest_versions

MOST_SEARCHED = 20


class PlaylistFilter(match_list.PlaylistFilter):
    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        """A ban or a merge is made to a whole app or server, and so to each of its playlists."""
        if self.value() is None:
            return queryset
        pk = as_id(self.value())
        owner = Playlist.objects.filter(pk=pk).values("owner")
        return queryset.filter(Q(playlist=pk) | Q(playlist=None, owner__in=owner))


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
    list_display = ["__str__", "subject", "state", "made"]
    list_filter = [DraftFilter, PlaylistFilter, "kind"]
    list_select_related = [
        "playlist",
        "owner__organization",
        "owner__app",
        "entry__playlist__rule_set",
        "entry__correction__player",
        "player",
        "job",
    ]
    list_per_page = 50
    search_fields = ["reason", "actor", "arguments__file"]
    search_help_text = "Search by a player, by who made it, by a file's name or by the reason."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        # Only the entries without a match id have an index by correction.
        own_entry = Entry.objects.filter(correction=OuterRef("pk"), match_id=None)
        voided = own_entry.annotate(voided=is_voided(OuterRef(OuterRef("playlist__generation")))).values("voided")[:1]
        is_an_adjustment = When(kind=Correction.Kind.ADJUST, then=Subquery(voided))
        corrections: QuerySet[Any] = super().get_queryset(request).annotate(is_voided=Case(is_an_adjustment))
        return corrections

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        query = search_term.strip()[:200]
        if not query:
            return queryset, False
        by_text, _ = super().get_search_results(request, queryset, query)
        found = Q(pk__in=by_text.values("pk"))
        for credential in visible_to(request.user, Credential.objects.filter(name__icontains=query))[:MOST_SEARCHED]:
            actor = f"credential {credential.pk}"
            found |= Q(actor=actor) | Q(actor__startswith=f"{actor} ")
        players = search_players(visible_to(request.user, Owner.objects.all()), query)[:MOST_SEARCHED]
        by_owner = defaultdict[int, list[int]](list)
        for player in Player.objects.filter(id__in=players).select_related("merged_into"):
            by_owner[player.owner_id] += player.ids_of_all_keys()
        for owner_id, keys in by_owner.items():
            found |= Q(pk__in=corrections_about(owner_id, keys).values("pk"))
        return queryset.filter(found), False

    @admin.display(description="what it concerns")
    def subject(self, correction: Any) -> str:
        where_and_why = " · ".join(filter(None, [self.where(correction), Truncator(correction.reason).chars(200)]))
        return format_html('{}<div class="muted">{}</div>', correction.concerns, where_and_why)

    @admin.display(ordering="at")
    def made(self, correction: Any) -> str:
        cell = '<span class="whole">{}</span><div class="muted">by {}</div>'
        return format_html(cell, self.when(correction), correction.actor_name)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        name_of = cache(actor_name)
        entries = [correction.entry for correction in changelist.result_list if correction.entry]
        names = match_text.names_in(decode_result(entry.body) for entry in entries if entry.kind == Entry.Kind.MATCH)
        for correction in changelist.result_list:
            correction.concerns = match_text.concerns(correction, names)
            correction.actor_name = name_of(correction.actor, correction.owner.organization_id)
        return changelist

    def where(self, correction: Correction) -> str:
        return correction.playlist.name if correction.playlist else f"All of {correction.owner}"

    def by(self, correction: Correction) -> str:
        return actor_name(correction.actor, correction.owner.organization_id)

    def when(self, correction: Correction) -> str:
        return shown_time(to_datetime(correction.at))

    def state(self, correction: Correction) -> str:
        if correction.kind == Correction.Kind.IMPORT and correction.job and correction.job.state == Job.State.DONE:
            return _state_of_import(correction)
        if getattr(correction, "is_voided", False):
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
                links.append(("Make it final", FinalizeSeason.url_for(obj.playlist, kind.season)))
        return links

    def panel(self, request: HttpRequest, obj: Correction) -> dict[str, Any]:
        return correction_panel(request, obj)


def _is_a_restored_void(correction: Correction) -> bool:
    if correction.kind != Correction.Kind.VOID or not correction.job or correction.job.state != Job.State.DONE:
        return False
    is_of_a_flag = isinstance(kinds.Void.read(correction).target, kinds.FlaggedMatches)
    return is_of_a_flag and not RestoreFlaggedMatches.applies_to(correction)


def _state_of_import(an_import: Correction) -> str:
    assert an_import.playlist_id
    in_effect = imports_in_effect(an_import.playlist_id)
    if an_import not in in_effect:
        return "Undone"
    return "Done" if an_import in latest_versions(in_effect) else "Replaced"
