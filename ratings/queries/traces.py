"""What corrections have done to a player, which their history no longer shows."""

from django.db.models import QuerySet

from playlists.models import Playlist
from ratings.ledger.revisions import latest_revision
from ratings.models import Player, Shift, StruckSeat


def struck_seats(playlist: Playlist, person: Player) -> QuerySet[StruckSeat]:
    """Of the matches that listed any of their keys, and are now voided or amended to be without it."""
    keys = [person.pk, *person.aliases.values_list("id", flat=True)]
    latest = latest_revision("id", playlist.generation_id, "entry_id")
    return StruckSeat.objects.as_of(playlist.generation).filter(player__in=keys, revision=latest)


def shifts(playlist: Playlist, person: Player) -> QuerySet[Shift]:
    return Shift.objects.as_of(playlist.generation).filter(player=person)
