"""What each organization holds and how much it calls, for the host."""

from typing import Any

from django.db.models import F, Func, IntegerField, OuterRef, Subquery
from django.utils import timezone

from integrations.models import (
    Membership,
    Organization,
    OrganizationUsage,
)
from integrations.times import DAY_SECONDS
from ratings.models import Entry, Player
from ratings.models.ledger import IS_A_MATCH

MOST_COUNTED_FOR_THE_HOST = 1_000_000


class _Count(Subquery):
    template = "(SELECT count(*) FROM (%(subquery)s) counted)"
    output_field = IntegerField()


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
