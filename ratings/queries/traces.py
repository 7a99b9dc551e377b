"""This query finds the seats that corrections took from a player, which the player's history no longer shows."""

from django.db.models import QuerySet

from playlists.models import Playlist
from ratings.ledger.revisions import latest_revision
from ratings.models import Player, StruckSeat


def struck_seats(playlist: Playlist, person: Player) -> QuerySet[StruckSeat]:
    """Return the player's seats, under any of their keys, in matches that were voided or amended to omit them."""
    keys = [person.pk, *person.aliases.values_list("id", flat=True)]
    latest = latest_revision("id", playlist.generation_id, "entry_id")
    return StruckSeat.objects.as_of(playlist.generation).filter(player__in=keys, revision=latest)
