from collections.abc import Sequence
from typing import Annotated

from django.db.models import Q, QuerySet
from msgspec import Meta

from integrations.api.wire import Shape
from integrations.database import in_batches
from ratings.analysis.fair_play.flag_text import people_in, summary
from ratings.models import Entry, Flag

WORST_FIRST = ("-severity", "id")


class ListedFlag(Shape):
    id: int
    kind: Annotated[str, Meta(description=f"This is one of {', '.join(Flag.Kind.values)}.")]
    players: Annotated[list[str], Meta(description="The first is the player whose run it is.")]
    matches: list[str]
    points: Annotated[float, Meta(description="The first player's rating moved this much in these matches.")]
    summary: str
    state: str


def page_of_flags(flags: QuerySet[Flag], cursor: str | None, limit: int) -> tuple[list[Flag], str | None]:
    if cursor:
        severity, pk = map(int, cursor.split("_"))
        flags = flags.filter(Q(severity__lt=severity) | Q(severity=severity, id__gt=pk))
    found = list(flags.order_by(*WORST_FIRST)[: limit + 1])
    page = found[:limit]
    return page, f"{page[-1].severity}_{page[-1].pk}" if len(found) > limit else None


def listed(flags: Sequence[Flag]) -> list[ListedFlag]:
    match_ids: dict[int, str | None] = {}
    for batch in in_batches({entry_id for flag in flags for entry_id in flag.entry_ids}):
        match_ids.update(Entry.objects.filter(id__in=batch).values_list("id", "match_id"))
    return [
        ListedFlag(
            id=flag.pk,
            kind=flag.kind,
            players=[player.handle for player in people.everybody],
            matches=list(filter(None, map(match_ids.get, flag.entry_ids))),
            points=flag.points,
            summary=summary(flag, people, lambda player: player.name_for_callers or player.handle),
            state=flag.state,
        )
        for flag, people in zip(flags, people_in(flags), strict=True)
    ]
