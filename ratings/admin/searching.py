from typing import Any

from django.contrib.admin.views.main import ORDER_VAR
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest

from integrations.admin.base import TenantAdmin
from integrations.models import Owner
from integrations.tenancy import visible_to
from ratings.queries.search import search_players

# How many of the best results come first, with the closest match at the top.
RANKED_RESULTS = 50


class SearchedByPlayer(TenantAdmin):
    player_field = "player"
    # Django shows the search box only if this is set. `get_search_results` does not use it.
    search_fields = ["pk"]
    search_help_text = "Search by a player's name or key."

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        if not search_term.strip():
            return queryset, False
        players = search_players(visible_to(request.user, Owner.objects.all()), search_term.replace("\0", "")[:200])
        rows = queryset.filter(**{f"{self.player_field}__in": players})
        if ORDER_VAR in request.GET:
            return rows, False
        closest = (
            When(**{self.player_field: player}, then=order) for order, player in enumerate(players[:RANKED_RESULTS])
        )
        return rows.order_by(Case(*closest, default=RANKED_RESULTS), *rows.query.order_by), False
