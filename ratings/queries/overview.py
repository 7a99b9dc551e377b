"""What the admin's home tells an operator about each app and server."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import F, Func, Max, OuterRef, Subquery
from django.utils import timezone

from integrations.models import EXPIRY_WARNING, Credential, Owner, RefusedRequest
from integrations.tenancy import visible_to
from playlists.models import Playlist
from ratings.models import Entry
from ratings.models.times import from_datetime

RECENT = timedelta(days=1)


def overview(user: Any) -> dict[str, Any]:
    now = timezone.now()
    matches = Entry.objects.published().filter(playlist=OuterRef("pk"), match_id__isnull=False)
    playlists = defaultdict(list)
    for playlist in visible_to(user, Playlist.objects.order_by("name")).annotate(
        filed=_count(matches), filed_lately=_count(matches.filter(at__gte=from_datetime(now - RECENT)))
    ):
        playlists[playlist.owner_id].append(playlist)

    refusals = RefusedRequest.objects.filter(credential__owner=OuterRef("pk"), at__gte=now - RECENT)
    owners = visible_to(user, Owner.objects.select_related("organization", "app")).annotate(
        seen_at=Max("credentials__usage__seen_at"),
        refused=_count(refusals),
        last_refusal=Subquery(refusals.values("reason")[:1]),
    )
    rows = [
        {
            "owner": owner,
            "playlists": playlists[owner.pk],
            "filed": sum(playlist.filed for playlist in playlists[owner.pk]),
            "filed_lately": sum(playlist.filed_lately for playlist in playlists[owner.pk]),
            "last_contact": owner.seen_at and datetime.fromtimestamp(owner.seen_at, UTC),
        }
        for owner in sorted(owners, key=str)
    ]
    expiring = Credential.objects.filter(
        revoked_at=None, expires_at__range=(now - EXPIRY_WARNING, now + EXPIRY_WARNING)
    )
    return {"owners": rows, "expiring": visible_to(user, expiring.order_by("expires_at"))}


def _count(rows: Any) -> Subquery:
    return Subquery(rows.order_by().values(count=Func(F("pk"), function="COUNT")))
