"""What corrections have done to a player, which their history no longer shows."""

from django.db.models import Exists, OuterRef, QuerySet

from playlists.models import Playlist
from ratings.ledger.reading import counting_revisions
from ratings.models import Player, Shift, StruckSeat


def struck_seats(playlist: Playlist, person: Player) -> QuerySet[StruckSeat]:
    """Of the matches that listed any of their keys, and are now voided or amended to be without it."""
    keys = [person.pk, *person.aliases.values_list("id", flat=True)]
    counts = Exists(counting_revisions(playlist.generation).filter(pk=OuterRef("revision")))
    return StruckSeat.objects.as_of(playlist.generation).filter(counts, player__in=keys)


def shifts(playlist: Playlist, person: Player) -> QuerySet[Shift]:
    return Shift.objects.as_of(playlist.generation).filter(player=person)
