from collections.abc import Iterable
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header

from integrations import database
from integrations.admin.base import TenantAdmin, admin_url, as_id, shown_time
from integrations.admin.tools import Tool
from integrations.audit import Topic, actor_name, actor_of
from integrations.models import Role
from integrations.refusal import UserError
from integrations.times import to_datetime
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.admin.match_list import PlaylistFilter
from ratings.admin.season_board import season_board
from ratings.admin.tools import CorrectionTool
from ratings.corrections import kinds
from ratings.corrections.requesting import request_correction
from ratings.models import Correction, FinalSeason, Season
from ratings.queries.final_differences import MOST_COMPARED, latest_comparison
from ratings.queries.season_results import FinalResults, results_of
from ratings.transfer.exports.tables import export_board, export_results
from ratings.ui.resets import describe_reset

MAX_ROWS_EXPORTED = 100_000
ROWS_SHOWN = 20


class CloseSeason(CorrectionTool):
    """Archive the board of those who played in this season, and open the next one."""

    role = Role.OWNER
    slug = "close-season"
    title = "Close season"
    season = forms.IntegerField(widget=forms.HiddenInput, min_value=1)

    @property
    def intro(self) -> str:
        return f"{super().intro}\n\n{describe_reset(self.target.rules)}"

    def prepare(self) -> None:
        self.fields["season"].initial = self.target.generation.season
        self.headline = f"Season {self.target.generation.season} is open. You see a preview before it is closed."
        self.fields["reason"].required = False

    def draft(self) -> Correction:
        return kinds.CloseSeason(self.cleaned_data["season"]).draft(self.target)


class FinalizeSeason(Tool):
    """Freeze a closed season's ranks and divisions, so that you can pay rewards by them. This cannot be undone.

    Deal with any cheating first. Later corrections still mend the ratings, but they no longer change these results.
    """

    role = Role.OWNER
    slug = "finalize-season"
    title = "Make a season final"
    button = "Make it final"
    template = "admin/finalize.html"
    season = forms.TypedChoiceField(coerce=int, widget=forms.HiddenInput)
    already_done = "Every closed season has its final results."

    @classmethod
    def url_for(cls, playlist: Playlist, season: int) -> str:
        return f"{admin_url(playlist, cls.slug)}?season={season}"

    @classmethod
    def applies_to(cls, target: Playlist) -> bool:
        return _not_final(target).exists()

    def prepare(self) -> None:
        numbers = list(_not_final(self.target).order_by("-number").values_list("number", flat=True))
        asked = as_id(self.request.POST.get("season") or self.request.GET.get("season"))
        self.number = asked if asked in numbers else numbers[0]
        self.other_seasons = [number for number in numbers if number != self.number]
        field: Any = self.fields["season"]
        field.choices = [(number, number) for number in numbers]
        field.initial = self.number

    @cached_property
    def board(self) -> Any:
        return season_board(self.target.pk, self.number)

    def relied_on(self) -> object:
        top = [(place.row.player_id, place.rank, place.division) for place, _ in self.board["top"]]
        return self.board["season"].closed_at, top, [flag.pk for flag, _ in self.board["flags"]]

    def describe_change(self) -> str:
        return "The season's dates, its board or its flags are not as they were, so look at them again."

    def run(self) -> HttpResponse:
        draft = kinds.Finalize(self.cleaned_data["season"]).draft(self.target)
        job, _ = request_correction(draft, actor=actor_of(self.request))
        return redirect(admin_url(job.corrections.get()))


def _not_final(playlist: Playlist) -> QuerySet[Season]:
    final = FinalSeason.objects.as_of(playlist.generation).values("number")
    closed: QuerySet[Season] = Season.objects.as_of(playlist.generation)
    return closed.exclude(number__in=final)


class ExportBoard(Tool):
    """Download a board as a CSV table, with a row for each player. It holds player keys, so keep it private.

    To start another playlist from these ratings, upload the table there under “Seed ratings”.
    """

    role = Role.OWNER
    slug = "export-board"
    title = "Export ratings"
    button = "Download"

    def prepare(self) -> None:
        latest = self.target.generation.season
        self.fields["season"] = forms.IntegerField(
            min_value=1,
            max_value=latest,
            initial=latest,
            help_text=(
                f"Season {latest} is today's board, with each player's whole record: use it for seeding. "
                "A closed season counts only its own games, and gives its final results if it has them."
            ),
        )

    def run(self) -> HttpResponse:
        season = self.cleaned_data["season"]
        self.audit(Topic.EXPORTS, f"Exported season {season} of “{self.target.name}”.")
        with database.snapshot():
            playlist = playlists().get(pk=self.target.pk)
            return _download(playlist, season, results_of(playlist, season).total, export_board(playlist, season))


class ExportFinalResults(Tool):
    """Download these results as a CSV table. It holds player keys, so keep it private."""

    role = Role.OWNER
    slug = "export"
    title = "Export"
    button = "Download"

    def run(self) -> HttpResponse:
        season = self.target
        self.audit(Topic.EXPORTS, f"Exported the final results of {season}.")
        return _download(
            season.playlist, season.number, season.players, export_results(season.playlist, FinalResults(season))
        )


class SettleDifferences(Tool):
    """Say that you have dealt with these differences, for example by changing the rewards that you paid.

    The home page then mentions this season again only if a later correction changes more.
    """

    role = Role.OWNER
    slug = "settle"
    title = "Mark the differences as dealt with"
    already_done = "The differences are marked as dealt with."

    @classmethod
    def applies_to(cls, target: FinalSeason) -> bool:
        return target.needs_attention

    def relied_on(self) -> object:
        return self.target.differences

    def run(self) -> HttpResponse:
        FinalSeason.objects.filter(pk=self.target.pk).update(settled_differences=self.target.differences)
        self.log("Marked its differences as dealt with.")
        messages.success(self.request, self.already_done)
        return redirect(admin_url(self.target))


def _download(playlist: Playlist, season: int, rows: int, pieces: Iterable[str]) -> HttpResponse:
    if rows > MAX_ROWS_EXPORTED:
        raise UserError(f"The admin exports up to {MAX_ROWS_EXPORTED:,} rows. Use the export_ratings command.")
    disposition = content_disposition_header(True, f"{playlist.slug}-season-{season}.csv") or ""
    # Without the byte-order mark, a spreadsheet opened by double click garbles accents.
    text = "".join(["\ufeff", *pieces])
    return HttpResponse(text, content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition})


@admin.register(FinalSeason)
class FinalSeasonAdmin(TenantAdmin):
    view_role = Role.VIEWER
    tools = [SettleDifferences, ExportFinalResults]
    fields = ["playlist_name", "number", "players", "made_final"]
    list_display = ["playlist_name", "number", "players", "made_final"]
    list_display_links = ["number"]
    list_filter = [PlaylistFilter]
    list_select_related = ["playlist__owner"]
    ordering = ["-at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        seasons: Any = super().get_queryset(request)
        published: QuerySet[Any] = seasons.published()
        return published

    @admin.display(description="playlist")
    def playlist_name(self, season: FinalSeason) -> str:
        return season.playlist.name

    def made_final(self, season: FinalSeason) -> str:
        by = actor_name(season.actor, season.playlist.owner.organization_id)
        return f"{shown_time(to_datetime(season.at))}, by {by}"

    def links(self, request: HttpRequest, obj: FinalSeason) -> list[tuple[str, str]]:
        page = reverse("pages:season", args=[obj.playlist.address, obj.number])
        return [*super().links(request, obj), ("Its board", page)]

    def panel(self, request: HttpRequest, obj: FinalSeason) -> dict[str, Any]:
        with database.snapshot():
            comparison = latest_comparison(playlists().get(pk=obj.playlist_id), obj)
        return {
            "title": f"Final results of {obj}",
            "panel_template": "admin/panels/final.html",
            "top": FinalResults(obj).page(0, ROWS_SHOWN),
            "difference_count": comparison.differing,
            "other_division": comparison.in_another_division,
            "differences": comparison.first,
            "compared": MOST_COMPARED if obj.players > MOST_COMPARED else None,
        }
