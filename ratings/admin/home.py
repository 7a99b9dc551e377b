from typing import Any

from django.db.models import F, OuterRef, Subquery

from integrations import database
from integrations.models import Role
from integrations.tenancy import has_role, visible_to
from integrations.times import DAY_SECONDS, SECOND
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.admin.attention import Attention
from ratings.admin.small_charts import bar_chart
from ratings.ledger.calendar import period_end
from ratings.models import Entry
from ratings.models.ledger import IS_A_MATCH
from ratings.queries.activity import Activity

PLAYLISTS_SHOWN = 12
DAYS_CHARTED = 14
MOST_COUNTED = 5000


def home_page(request: Any) -> dict[str, Any]:
    latest = Entry.objects.filter(IS_A_MATCH, playlist=OuterRef("pk")).order_by("-at").values("at")[:1]
    visible = visible_to(request.user, playlists().select_related("owner__organization"))
    latest_first = visible.alias(latest=Subquery(latest)).order_by(F("latest").desc(nulls_last=True), "name")
    shown = sorted(latest_first[:PLAYLISTS_SHOWN], key=lambda playlist: (str(playlist.owner.name), playlist.name))
    return {
        "is_a_member": has_role(request, Role.VIEWER),
        "may_add": has_role(request, Role.OWNER),
        "notices": Attention(request).notices(),
        "cards": [_card(request, playlist) for playlist in shown],
        "playlists_in_all": visible.count(),
    }


def _card(request: Any, playlist: Playlist) -> dict[str, Any]:
    now = database.clock()
    activity = Activity(playlist, now, DAYS_CHARTED, MOST_COUNTED)
    days = activity.by_day()
    a_day_ago = now - DAY_SECONDS * SECOND
    return {
        "playlist": playlist,
        "lately": activity.since(a_day_ago),
        "has_more": not activity.is_counted_since(a_day_ago),
        "latest": activity.latest,
        "ends": period_end(now, playlist.rules),
        "chart": bar_chart("Matches each day", [f"{day:%-d %b}" for day in days], {"matches": list(days.values())}),
        "may_record": has_role(request, Role.MODERATOR, playlist),
    }
