from django.db.models import Max

from integrations import database
from playlists.models import BEGINNING_OF_TIME, Playlist
from ratings.models import Entry


def advance_watermark(playlist: Playlist) -> int:
    """Store and return an instant that is after every existing entry, and before every match still to be filed.

    Filings commit out of order, so this takes the owner's lock exclusively to be sure that none is in progress.
    """
    with database.owner_transaction(playlist.owner_id, exclusive=True):
        row = Playlist.objects.filter(pk=playlist.pk)
        latest = Entry.objects.filter(playlist=playlist).aggregate(latest=Max("at"))["latest"] or BEGINNING_OF_TIME
        at: int = max(database.clock(), row.values_list("watermark", flat=True).get() + 1, latest + 1)
        row.update(watermark=at)
        return at
