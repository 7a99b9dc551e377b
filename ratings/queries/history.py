"""Reading history rows, by player or by entry."""

from collections.abc import Iterable
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery

from playlists.models import Playlist
from ratings.models import Change, Entry

CURSOR_PATTERN = r"^-?[0-9]{1,18}_[0-9]{1,18}$"


def changes_of(playlist: Playlist, person_id: int) -> QuerySet[Change]:
    return Change.objects.as_of(playlist.generation).filter(player=person_id)


def page_of(changes: QuerySet[Change], cursor: str | None, limit: int) -> tuple[list[Any], str | None]:
    """Changes with their `match_id`, and the cursor of the next page. A cursor survives a rebuild."""
    if cursor:
        at, entry_id = map(int, cursor.split("_"))
        changes = changes.filter(Q(at__lt=at) | Q(entry_id__lt=entry_id), at__lte=at)
    match_id = Subquery(Entry.objects.filter(pk=OuterRef("entry_id")).values("match_id"))
    rows = list(changes.annotate(match_id=match_id).order_by("-at", "-entry_id")[: limit + 1])
    if len(rows) <= limit:
        return rows, None
    return rows[:limit], f"{rows[limit - 1].at}_{rows[limit - 1].entry_id}"


def changes_by(playlist: Playlist, entry: Entry, people: Iterable[int]) -> dict[int, Change]:
    """What one entry did to each of these players."""
    rows = Change.objects.as_of(playlist.generation).filter(player__in=people, at=entry.at, entry_id=entry.pk)
    return {change.player_id: change for change in rows}
