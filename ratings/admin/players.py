from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from integrations import database
from integrations.admin.base import TenantFilter, Tool, actor_of, admin_url
from integrations.tenancy import visible_to
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.admin.searching import SearchedByPlayer
from ratings.admin.tools import CorrectionTool, KeyField
from ratings.corrections import drafting
from ratings.ledger.name_index import index_names
from ratings.models import Correction, Player, Rating
from ratings.models.derived import IN_BOARD_ORDER
from ratings.rebuild.erasing import erase, prepare_erasure


class VoidMatches(CorrectionTool):
    """Give everybody the ratings they would have had if none of this player's matches had been filed."""

    slug, title = "void", "Void their matches"

    def prepare(self) -> None:
        self.fields["playlist"] = forms.ModelChoiceField(
            playlists().filter(owner=self.target.owner_id), empty_label=None
        )

    def draft(self) -> Correction:
        return drafting.void_or_restore(Correction.Kind(self.slug), self.cleaned_data["playlist"], self.target)


class RestoreMatches(VoidMatches):
    """Undo the voiding of this player's matches. One that was also voided for another reason stays voided."""

    slug, title = "restore", "Restore their matches"


class Merge(CorrectionTool):
    """Make this key and another one player, on every playlist. This key then files and reads as the other.

    A merge cannot be undone.
    """

    slug, title = "merge", "Merge"
    into = KeyField(label="Into the key")

    @classmethod
    def suits(cls, target: Player) -> bool:
        return not target.erased and target.merged_into_id is None

    def draft(self) -> Correction:
        return drafting.merge(self.target, self.cleaned_data["into"])


class Erase(Tool):
    """Remove this player's key and name, and those merged with them, from everything that is stored.

    Their results stay, under a blank row, so no rating moves. An erasure cannot be undone.
    """

    slug, title, button = "erase", "Erase", "Erase for good"
    reason = forms.CharField(max_length=500, required=False)

    @classmethod
    def suits(cls, target: Player) -> bool:
        return not target.erased

    def run(self) -> HttpResponse:
        player = self.target
        erase(
            [prepare_erasure(player.owner, player.key)],
            actor=actor_of(self.request),
            reason=self.cleaned_data["reason"],
        )
        messages.success(self.request, "The player is erased.")
        return redirect(admin_url(player))


@admin.register(Player)
class PlayerAdmin(SearchedByPlayer):
    may = {"change"}
    tools = [VoidMatches, RestoreMatches, Merge, Erase]
    fields = ["owner", "key", "name", "hidden", "merged_into", "public_id"]
    readonly_fields = ["owner", "key", "merged_into", "public_id"]
    list_display = ["__str__", "key", "owner", "hidden", "merged_into"]
    list_filter = [("owner", TenantFilter), "hidden"]
    list_select_related = ["owner__organization", "owner__app", "merged_into"]
    player_field = "pk"

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and (obj.erased or obj.merged_into_id))

    def changeform_view(self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any) -> Any:
        player = self.get_object(request, object_id) if request.method == "POST" and object_id else None
        if player is None:
            return super().changeform_view(request, object_id, *args, **kwargs)
        # Before the form reads the row, or an erasure in between would get a name and a log entry back.
        with database.owner_transaction(player.owner_id, exclusive=False):
            return super().changeform_view(request, object_id, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Player, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        index_names([obj.pk])

    def panel(self, request: HttpRequest, obj: Player) -> dict[str, Any]:
        current = Rating.objects.published().filter(
            player=obj.person_id, playlist__in=playlists().filter(owner=obj.owner_id)
        )
        return {
            "panel_template": "admin/panels/player.html",
            "ratings": current.select_related("playlist", "player"),
        }


class PlaylistFilter(admin.SimpleListFilter):
    title = parameter_name = "playlist"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(str(playlist.pk), str(playlist)) for playlist in visible_to(request.user, Playlist.objects.all())]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() is None:
            return queryset
        return queryset.filter(playlist=self.value()) if self.value() in dict(self.lookup_choices) else queryset.none()


@admin.register(Rating)
class RatingAdmin(SearchedByPlayer):
    fields = [
        "player",
        "playlist_name",
        "rating",
        "deviation",
        "volatility",
        "games",
        "wins",
        "losses",
        "draws",
        "best",
    ]
    list_display = ["player", "playlist_name", "shown_rating", "shown_deviation", "games", "wins", "losses", "draws"]
    list_filter = [PlaylistFilter]
    list_select_related = ["player", "playlist"]
    ordering = ["playlist_id", "-score", "player_id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        ratings: Any = super().get_queryset(request)
        return cast(QuerySet[Any], ratings.published().filter(IN_BOARD_ORDER))

    @admin.display(description="playlist")
    def playlist_name(self, rating: Rating) -> str:
        return rating.playlist.name

    @admin.display(description="rating", ordering="rating")
    def shown_rating(self, rating: Rating) -> str:
        return f"{rating.rating:.1f}"

    @admin.display(description="deviation", ordering="deviation")
    def shown_deviation(self, rating: Rating) -> str:
        return f"{rating.deviation:.1f}"
