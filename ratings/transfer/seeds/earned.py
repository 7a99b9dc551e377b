from collections.abc import Collection

from django.db.models import Exists, OuterRef

from playlists.models import Playlist
from ratings.models import Change, Player


def with_earned_ratings(playlist: Playlist, players: Collection[int]) -> set[int]:
    """Return those of these players who have a rated match. A seed leaves them alone, unless it is told otherwise."""
    outcomes = (Change.Kind.WIN, Change.Kind.LOSS, Change.Kind.DRAW)
    matches = Change.objects.as_of(playlist.generation).filter(player=OuterRef("pk"), kind__in=outcomes)
    return set(Player.objects.filter(Exists(matches), pk__in=players).values_list("pk", flat=True))
