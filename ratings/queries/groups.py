"""A board lists its players in four groups. The same conditions select them in SQL and test a standing in memory."""

import operator
from enum import IntEnum
from typing import Any

from django.db.models import Q

from integrations.times import DAY_SECONDS
from playlists.rules import Rules
from ratings.ledger.placement import is_placed
from ratings.models.standings import Standing

# A player who has only been given a starting rating has not been away.
NEVER_PLAYED = Q(last_played=0, games=0)
_LOOKUPS = {"": operator.eq, "gte": operator.ge}


class Group(IntEnum):
    RANKED = 0
    PROVISIONAL = 1
    INACTIVE = 2
    BANNED = 3


class Grouping:
    def __init__(self, rules: Rules, season: int, latest_match: int | None) -> None:
        """`latest_match` is in seconds. With None, as in a closed season, everybody is active."""
        self.recent = self.active = Q()
        if latest_match is not None and rules.inactive_after_days:
            self.recent = Q(last_played__gte=latest_match - rules.inactive_after_days * DAY_SECONDS)
            self.active = self.recent | NEVER_PLAYED
        placed = is_placed(rules, season)
        # For those who are not banned.
        self.conditions = {Group.RANKED: self.active & placed, Group.PROVISIONAL: self.active & ~placed}
        if self.active:
            self.conditions[Group.INACTIVE] = ~self.active

    def of(self, standing: Standing, *, is_banned: bool) -> Group:
        if is_banned:
            return Group.BANNED
        return next(group for group, condition in self.conditions.items() if meets(standing, condition))


def meets(standing: Standing, condition: Any) -> bool:
    """Test a `Q`, or one of its children, without the database."""
    if isinstance(condition, Q):
        combine = all if condition.connector == Q.AND else any
        return combine(meets(standing, child) for child in condition.children) != condition.negated
    lookup, value = condition
    field, _, comparison = lookup.partition("__")
    return bool(_LOOKUPS[comparison](getattr(standing, field), value))
