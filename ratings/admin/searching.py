from typing import Any

from django.contrib.admin.views.main import ORDER_VAR
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest

from integrations.admin.base import TenantAdmin
from integrations.models import Owner
from integrations.tenancy import visible_to
from ratings.queries.search import search_players

# So many of the closest come first, in their order.
ORDERED = 50


class SearchedByPlayer(TenantAdmin):
    player_field = "player"
    # Only shows the box.
    search_fields = ["pk"]
    search_help_text = "A player's name or key."

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        if not search_term.strip():
            return queryset, False
        found = search_players(visible_to(request.user, Owner.objects.all()), search_term.replace("\0", "")[:200])
        rows = queryset.filter(**{f"{self.player_field}__in": found})
        if ORDER_VAR in request.GET:
            return rows, False
        closest = (When(**{self.player_field: player}, then=order) for order, player in enumerate(found[:ORDERED]))
        return rows.order_by(Case(*closest, default=ORDERED), *rows.query.order_by), False
