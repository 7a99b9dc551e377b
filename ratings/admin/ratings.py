from typing import Any, cast

from django.contrib import admin
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from integrations.models import Role
from ratings.admin.match_list import PlaylistFilter
from ratings.admin.searching import SearchedByPlayer
from ratings.models import Rating
from ratings.models.derived import IN_BOARD_ORDER
from ratings.queries.points import rounded_down


class _PagesById(Paginator):  # type: ignore[type-arg]
    """Find a page's ids first, so that the database sorts every rating's id and not its whole row."""

    object_list: Any

    def page(self, number: Any) -> Page[Any]:
        ids = cast(QuerySet[Any], super().page(number).object_list).values_list("pk", flat=True)
        return Page(self.object_list.filter(pk__in=list(ids)), self.validate_number(number), self)


@admin.register(Rating)
class RatingAdmin(SearchedByPlayer):
    view_role = Role.VIEWER
    fields = ["player", "playlist_name", "shown_rating", "shown_deviation", "games", "wins", "losses", "draws"]
    list_display = ["player", "playlist_name", "shown_rating", "shown_deviation", "games", "wins", "losses", "draws"]
    list_filter = [PlaylistFilter]
    list_select_related = ["player", "playlist"]
    ordering = ["playlist_id", "-score", "player_id"]
    paginator = _PagesById

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        ratings: Any = super().get_queryset(request)
        return cast(QuerySet[Any], ratings.published().filter(IN_BOARD_ORDER))

    def panel(self, request: HttpRequest, obj: Rating) -> dict[str, Any]:
        return {"subtitle": f"{obj.player} on {obj.playlist.name}"}

    @admin.display(description="playlist")
    def playlist_name(self, rating: Rating) -> str:
        return rating.playlist.name

    @admin.display(description="rating", ordering="rating")
    def shown_rating(self, rating: Rating) -> str:
        return str(rounded_down(rating.rating, 1))

    @admin.display(description="deviation", ordering="deviation")
    def shown_deviation(self, rating: Rating) -> str:
        return f"{rating.deviation:.1f}"
