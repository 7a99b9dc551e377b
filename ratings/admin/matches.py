from html import unescape
from typing import Any

from django import forms
from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import OuterRef, QuerySet, TextField, Value
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, strip_tags

from integrations import database
from integrations.admin.base import TenantAdmin, admin_url
from integrations.audit import actor_name
from integrations.models import Role
from integrations.refusal import UserError
from integrations.times import from_datetime, shown_in
from ratings.admin import match_list, match_text
from ratings.admin.tools import CorrectionTool, ResultTool
from ratings.corrections import kinds
from ratings.corrections.kinds.voids import causes_in_words
from ratings.ledger.revisions import is_voided, latest_revision
from ratings.models import Correction, GameMap, Match, Recording
from ratings.models.causes import BY_ITS_ID
from ratings.queries.matches import MatchRecord
from ratings.ui.match_sides import match_sides


class VoidMatch(CorrectionTool):
    """Give everybody the ratings they would have had if this match had never been filed."""

    role = Role.MODERATOR
    slug = "void"
    title = "Void"
    kind = kinds.Void(kinds.OneMatch())

    @classmethod
    def applies_to(cls, target: Any) -> bool:
        # A match that a ban has voided can also be voided by itself, so that it stays out when the ban is lifted.
        return not target.voided or BY_ITS_ID not in _record_of(target).causes

    def prepare(self) -> None:
        self.headline = match_text.line_of(_record_of(self.target))

    def draft(self) -> Correction:
        return self.kind.draft(self.target.playlist, entry=self.target)


class RestoreMatch(VoidMatch):
    """Count this match again, in its original place."""

    role = Role.MODERATOR
    slug = "restore"
    title = "Restore"

    @classmethod
    def applies_to(cls, target: Any) -> bool:
        return bool(target.voided)

    def prepare(self) -> None:
        super().prepare()
        causes = _record_of(self.target).causes
        if others := causes - {BY_ITS_ID}:
            self.fields["every_void"] = forms.BooleanField(
                label="Count it anyway",
                required=causes == others,
                help_text=f"This match is voided by {causes_in_words(others)}. Without this tick, it stays voided.",
            )

    def draft(self) -> Correction:
        target = kinds.OneMatch(self.cleaned_data.get("every_void", False))
        return kinds.Restore(target).draft(self.target.playlist, entry=self.target)


class Amend(ResultTool, CorrectionTool):
    """Replace the result. The original is kept, and every later match is rated again."""

    role = Role.MODERATOR
    slug = "amend"
    title = "Amend"

    def prepare(self) -> None:
        self.add_result_form(self.target.playlist_id, amending=_record_of(self.target))
        self.use_required_attribute = False

    def relied_on(self) -> object:
        record = _record_of(self.target)
        return record.result, record.entry.at

    def describe_change(self) -> str:
        line = unescape(strip_tags(match_text.line_of(_record_of(self.target))))
        return f"The result is now: {line}, {match_text.played(self.target)}. This form would replace all of that."

    def draft(self) -> Correction:
        typed = self.result.typed
        if self.result.amending and (typed.result, typed.played_at) == (self.result.amending.result, None):
            raise UserError("This is the result that it has now.")
        return kinds.Amend.from_manual_match(self.target.playlist, self.target, typed)


@admin.register(Match)
class MatchAdmin(TenantAdmin):
    view_role = Role.VIEWER
    tools = [VoidMatch, RestoreMatch, Amend]
    fields = ["playlist_link", "played", "state_in_words", "rated_under", "came_from"]
    list_display = ["result", "played", "state_in_words", "playlist_name"]
    list_filter = [
        match_list.PlayerFilter,
        match_list.OwnerFilter,
        match_list.PlaylistFilter,
        match_list.StateFilter,
        match_list.DateFilter,
    ]
    list_per_page = list_max_show_all = 50
    change_list_template = "admin/match_list.html"
    ordering = ["-at", "-pk"]
    sortable_by = ()
    search_fields = ["match_id"]
    search_help_text = "A player's name, or several: Ann v Bo."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        generation = OuterRef("playlist__generation")
        amended = Coalesce(latest_revision("body", generation), Value(""), output_field=TextField())
        matches: QuerySet[Any] = super().get_queryset(request).annotate(voided=is_voided(generation), amended=amended)
        return matches

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> Any:
        return match_list.MatchList

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *args: Any, **kwargs: Any) -> Any:
        # The page of a match's history asks for a paginator too, but lists the admin's log.
        if queryset.model is not Match:
            return Paginator(queryset, per_page)
        return match_list.NewestFirst(request, queryset, per_page)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        query = search_term.strip()[:200]
        matches = match_list.search(request, queryset, query) if query else queryset
        return matches, False

    def result(self, match: Match) -> str:
        return match_text.line_of(_record_of(match))

    def played(self, match: Match) -> str:
        return format_html('<span class="whole">{}</span>', match_text.played(match))

    @admin.display(description="state")
    def state_in_words(self, match: Match) -> str:
        return match_text.state_of(_record_of(match))

    @admin.display(description="playlist")
    def playlist_name(self, match: Match) -> str:
        return match.playlist.name

    @admin.display(description="playlist")
    def playlist_link(self, match: Match) -> str:
        return format_html('<a href="{}">{}</a>', admin_url(match.playlist), match.playlist.name)

    def rated_under(self, match: Match) -> str:
        rule_set = _record_of(match).rule_set
        url = f"{admin_url(match.playlist, 'change')}#version-{rule_set.version}"
        return format_html('<a href="{}">Version {} of its rules</a> ({})', url, rule_set.version, rule_set.rules.title)

    def came_from(self, match: Match) -> str:
        organization_id = match.playlist.owner.organization_id
        if recording := Recording.objects.filter(entry=match).first():
            when = shown_in(from_datetime(recording.at), match.playlist.rules.zone)
            return f"Typed in by {actor_name(recording.actor, organization_id)}, {when}"
        if match.correction:
            by = actor_name(match.correction.actor, organization_id)
            return format_html('<a href="{}">An import</a> by {}', admin_url(match.correction), by)
        if game := GameMap.objects.filter(playlist=match.playlist_id, entry=match).select_related("credential").first():
            return format_html('{}, as <a href="{}">{}</a>', game.credential, admin_url(game), game)
        return f"A game server, as {match.match_id}"

    def links(self, request: HttpRequest, obj: Match) -> list[tuple[str, str]]:
        return [
            *super().links(request, obj),
            ("Same players again", f"{admin_url(obj.playlist, 'record')}?again={obj.pk}"),
            ("Ladder page", reverse("pages:match", args=[obj.playlist.address, obj.pk])),
        ]

    def panel(self, request: HttpRequest, obj: Match) -> dict[str, Any]:
        record = _record_of(obj)
        organization_id = obj.playlist.owner.organization_id
        return {
            "lead_template": "admin/panels/headline.html",
            "panel_template": "admin/panels/match.html",
            "headline": match_text.line_of(record),
            "record": record,
            "causes": causes_in_words(record.causes),
            "as_filed": record.amended and match_text.line_of_result(record.as_filed),
            "corrections": [
                (row.correction, actor_name(row.correction.actor, organization_id)) for row in record.revisions
            ],
            **match_sides(record),
        }


def _record_of(match: Any) -> MatchRecord:
    if not hasattr(match, "record"):
        with database.snapshot():
            match.record = match_text.records_of([match])[match.pk]
    record: MatchRecord = match.record
    return record
