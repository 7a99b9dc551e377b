from typing import Any, cast

from django.contrib import admin
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html

from integrations.admin.base import admin_url
from integrations.models import Role
from ratings.admin.match_list import PlaylistFilter
from ratings.admin.searching import SearchedByPlayer
from ratings.models import Rating
from ratings.models.derived import IN_BOARD_ORDER
from ratings.queries.points import rounded_down, shown_score
from ratings.ui.badges import badge

COLUMNS = ("player_link", "playlist_name", "shown_score", "shown_rating", "shown_deviation", "games", "record")


class _PagesById(Paginator):  # type: ignore[type-arg]
    """Find a page's ids first, so that the database sorts every rating's id and not its whole row."""

    object_list: Any

    def page(self, number: Any) -> Page[Any]:
        ids = cast(QuerySet[Any], super().page(number).object_list).values_list("pk", flat=True)
        return Page(self.object_list.filter(pk__in=list(ids)), self.validate_number(number), self)


@admin.register(Rating)
class RatingAdmin(SearchedByPlayer):
    view_role = Role.VIEWER
    fields = COLUMNS
    list_display = COLUMNS
    list_display_links = None
    list_filter = [PlaylistFilter]
    list_select_related = ["player", "playlist__rule_set"]
    ordering = ["playlist_id", "-score", "player_id"]
    paginator = _PagesById

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        ratings: Any = super().get_queryset(request)
        return cast(QuerySet[Any], ratings.published().filter(IN_BOARD_ORDER))

    def panel(self, request: HttpRequest, obj: Rating) -> dict[str, Any]:
        return {"title": f"{obj.player} on {obj.playlist.name}"}

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Players"})

    @admin.display(description="player")
    def player_link(self, rating: Rating) -> str:
        return format_html('<a href="{}"><bdi>{}</bdi></a>', admin_url(rating.player), rating.player)

    @admin.display(description="score", ordering="score")
    def shown_score(self, rating: Rating) -> str:
        rules = rating.playlist.rules
        if rules.awaits_points(rating.score):
            return "placing"
        return format_html(
            "{} {}", shown_score(rating.score, rules), badge(rules.division(rating.score, rating.held), rules)
        )

    @admin.display(description="won–lost–drawn")
    def record(self, rating: Rating) -> str:
        return f"{rating.wins}–{rating.losses}–{rating.draws}"

    @admin.display(description="playlist")
    def playlist_name(self, rating: Rating) -> str:
        return rating.playlist.name

    @admin.display(description="rating", ordering="rating")
    def shown_rating(self, rating: Rating) -> str:
        return str(rounded_down(rating.rating, 1))

    @admin.display(description="deviation", ordering="deviation")
    def shown_deviation(self, rating: Rating) -> str:
        return f"{rating.deviation:.1f}"
