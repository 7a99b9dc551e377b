from collections.abc import Collection

from django.db.models import Q, QuerySet

from playlists.models import Playlist
from ratings.models import Change, Correction, Entry, Revision, StruckSeat


def corrections_about(owner_id: int, players: Collection[int]) -> QuerySet[Correction]:
    """Return the corrections that name one of these players, or that added or changed an entry of theirs."""
    playlists = list(Playlist.objects.filter(owner=owner_id).values_list("id", flat=True))
    about = Q(player__in=players)
    for seats in (Change.objects.all(), StruckSeat.objects.all()):
        entry_ids = seats.filter(playlist__in=playlists, player__in=players).values_list("entry_id", flat=True)
        about |= Q(entry__in=entry_ids)
        about |= Q(id__in=Revision.objects.filter(entry__in=entry_ids).values("correction"))
        about |= Q(id__in=Entry.objects.filter(id__in=entry_ids).exclude(correction=None).values("correction"))
    return Correction.objects.filter(about, owner=owner_id)
