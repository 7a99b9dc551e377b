"""Noting whose rating a rebuild moves, so that their page can say why."""

from collections.abc import Collection

from msgspec import Struct

from integrations.database import RowWriter
from ratings.corrections.plans import Plan
from ratings.ledger.applying import Standings
from ratings.models import Correction, Rating, Shift

Kind = Correction.Kind

# These put a line of their own at the top of the log.
PLAIN_TO_SEE = {Kind.ADJUST, Kind.CLOSE, Kind.CALENDAR}
ADDING_MATCHES = {Kind.IMPORT, Kind.LATE}


class _ShiftRow(Struct, gc=False):
    playlist_id: int
    player_id: int
    added: int
    at: int
    before: float
    after: float
    cause: str


_write = RowWriter(Shift, _ShiftRow)


def note_shifts(plan: Plan, players: Collection[int], standings: Standings, at: int) -> None:
    """In place of any noted for these players before, when the replay had not caught up with their latest match."""
    causes, generation = plan.kinds - PLAIN_TO_SEE, plan.ledger.generation
    if not causes:
        return
    cause = str(min(causes)) if len(causes) == 1 else ""
    published = Rating.objects.as_of(plan.published).filter(player__in=players)
    shifts = [
        _ShiftRow(generation.playlist_id, player, generation.pk, at, rating, now.rating, cause)
        for player, rating, last_played in published.values_list("player", "rating", "last_played")
        if (now := standings.get(player)) and round(now.rating) != round(rating)
        # A new latest match is plain to see too.
        if not (causes <= ADDING_MATCHES and now.last_played > last_played)
    ]
    Shift.objects.filter(playlist=generation.playlist_id, player__in=players, added=generation.pk).delete()
    _write(shifts)
