"""The admin home page's summary of each app and server. Its cost does not grow with the ledger."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.db.models import F, Func, IntegerField, Max, OuterRef, Subquery
from django.utils import timezone

from integrations.api.refusal_log import latest_of_each_kind
from integrations.credentials import last_contact
from integrations.models import (
    EXPIRY_WARNING,
    Credential,
    Membership,
    Organization,
    OrganizationUsage,
    Owner,
    RefusalCount,
    RefusedRequest,
    Role,
)
from integrations.tenancy import visible_to
from integrations.times import DAY_SECONDS, from_datetime, to_datetime
from playlists.models import Playlist
from ratings.models import Entry, Flag, Player, Webhook
from ratings.models.ledger import IS_A_MATCH
from ratings.models.versions import added_by

RECENT = timedelta(days=1)
MOST_COUNTED = 5000
MOST_COUNTED_FOR_THE_HOST = 1_000_000


class _Count(Subquery):
    template = "(SELECT count(*) FROM (%(subquery)s) counted)"
    output_field = IntegerField()


def overview(user: Any) -> dict[str, Any]:
    now = timezone.now()
    matches = Entry.objects.filter(IS_A_MATCH, added_by(OuterRef("generation")), playlist=OuterRef("pk"))
    playlists = defaultdict(list)
    for playlist in visible_to(user, Playlist.objects.order_by("name")).annotate(
        latest=Subquery(matches.order_by("-at").values("at")[:1]),
        lately=_Count(matches.filter(at__gte=from_datetime(now - RECENT)).values("at")[:MOST_COUNTED]),
    ):
        playlists[playlist.owner_id].append(playlist)

    refusals = defaultdict(list)
    for refusal in latest_of_each_kind(
        visible_to(user, RefusedRequest.objects.filter(at__gte=now - RECENT), Role.OWNER)
    ):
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
    organizations = visible_to(user, Organization.objects.all())
    return {
        "is_a_member": user.is_superuser or organizations.exists(),
        "owned": set(visible_to(user, organizations, Role.OWNER).values_list("id", flat=True)),
        "may_add": user.is_superuser or visible_to(user, organizations, Role.OWNER, to_change=True).exists(),
        "moderated": set(visible_to(user, organizations, Role.MODERATOR, to_change=True).values_list("id", flat=True)),
        "suspended": organizations.filter(suspended=True),
        "owners": [_row(owner, playlists[owner.pk], refusals[owner.pk]) for owner in sorted(owners, key=str)],
        "open_flags": visible_to(user, Flag.objects.open(), Role.MODERATOR).count(),
        "paused_webhooks": visible_to(user, Webhook.objects.exclude(why_paused=""), Role.OWNER),
        "failing_webhooks": visible_to(user, Webhook.objects.filter(why_paused="", failures__gt=0), Role.OWNER),
        "refused_webhooks": visible_to(
            user, Webhook.objects.filter(why_paused="", failures=0, refusals__gt=0), Role.OWNER
        ),
        "expiring": visible_to(user, expiring.order_by("expires_at"), Role.OWNER),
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


def usage_by_organization() -> list[Any]:
    """Return the organizations with what they hold and how much they call, the busiest first."""
    matches = Entry.objects.filter(IS_A_MATCH, playlist__owner__organization=OuterRef("pk")).values("at")
    players = Player.objects.filter(owner__organization=OuterRef("pk")).values("owner")
    days = OrganizationUsage.objects.filter(organization=OuterRef("pk"))
    organizations = Organization.objects.filter(being_deleted=False).annotate(
        matches=_Count(matches[:MOST_COUNTED_FOR_THE_HOST]),
        players=_Count(players[:MOST_COUNTED_FOR_THE_HOST]),
        members=_Count(Membership.objects.filter(organization=OuterRef("pk")).values("id")),
        today=Subquery(days.filter(day=int(timezone.now().timestamp()) // DAY_SECONDS).values("requests")),
        lately=Subquery(days.values(total=Func(F("requests"), function="SUM"))),
    )
    return sorted(organizations, key=lambda organization: -(organization.lately or 0))
