"""This module gathers the admin home page's summary of each app and server. Its cost does not grow with the ledger."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.db.models import F, Func, IntegerField, Max, OuterRef, Subquery
from django.utils import timezone

from integrations.api.refusal_log import latest_of_each_kind
from integrations.credentials import last_contact
from integrations.models import EXPIRY_WARNING, Credential, Owner, RefusalCount, RefusedRequest
from integrations.tenancy import visible_to
from playlists.models import Playlist
from ratings.models import Entry, Flag, Webhook
from ratings.models.ledger import IS_A_MATCH
from ratings.models.times import from_datetime, to_datetime

RECENT = timedelta(days=1)
MOST_COUNTED = 5000


class _Count(Subquery):
    template = "(SELECT count(*) FROM (%(subquery)s) counted)"
    output_field = IntegerField()


def overview(user: Any) -> dict[str, Any]:
    now = timezone.now()
    matches = Entry.objects.filter(IS_A_MATCH, playlist=OuterRef("pk"), added__lte=OuterRef("generation"))
    playlists = defaultdict(list)
    for playlist in visible_to(user, Playlist.objects.order_by("name")).annotate(
        latest=Subquery(matches.order_by("-at").values("at")[:1]),
        lately=_Count(matches.filter(at__gte=from_datetime(now - RECENT)).values("at")[:MOST_COUNTED]),
    ):
        playlists[playlist.owner_id].append(playlist)

    refusals = defaultdict(list)
    for refusal in latest_of_each_kind(visible_to(user, RefusedRequest.objects.filter(at__gte=now - RECENT))):
        refusals[refusal.credential.owner_id].append(refusal)

    last_refusal = RefusedRequest.objects.filter(credential__owner=OuterRef("pk"))[:1]
    counts = RefusalCount.objects.filter(credential__owner=OuterRef("pk"), minute__gte=(now - RECENT).timestamp() // 60)
    owners = visible_to(user, Owner.objects.select_related("organization", "app")).annotate(
        seen_at=Max("credentials__usage__seen_at"),
        refused=Subquery(counts.values(total=Func(F("count"), function="SUM"))),
        refused_at=Subquery(last_refusal.values("at")),
    )
    expiring = Credential.objects.filter(
        revoked_at=None, expires_at__range=(now - EXPIRY_WARNING, now + EXPIRY_WARNING)
    )
    return {
        "owners": [_row(owner, playlists[owner.pk], refusals[owner.pk]) for owner in sorted(owners, key=str)],
        "open_flags": visible_to(user, Flag.objects.open()).count(),
        "paused_webhooks": visible_to(user, Webhook.objects.exclude(why_paused="")),
        "failing_webhooks": visible_to(user, Webhook.objects.filter(why_paused="", failures__gt=0)),
        "refused_webhooks": visible_to(user, Webhook.objects.filter(why_paused="", failures=0, refusals__gt=0)),
        "expiring": visible_to(user, expiring.order_by("expires_at")),
    }


def _row(owner: Any, playlists: list[Any], refusals: list[RefusedRequest]) -> dict[str, Any]:
    latest = [playlist.latest for playlist in playlists if playlist.latest is not None]
    return {
        "owner": owner,
        "playlists": playlists,
        "refusals": refusals,
        "filed_lately": sum(playlist.lately for playlist in playlists),
        "has_more": any(playlist.lately == MOST_COUNTED for playlist in playlists),
        "latest_match": to_datetime(max(latest)) if latest else None,
        "last_contact": last_contact(owner.seen_at, owner.refused_at),
    }
