from django.db.models import QuerySet

from integrations.refusal import Refusal
from playlists.models import Playlist


def no_playlist(slug: str) -> Refusal:
    # DotMatchmaker declares the playlist and files again when the error starts with these two words.
    return Refusal(
        404, "no_playlist", f'No playlist "{slug}". Declare it with rating/define first, or add it in the admin.'
    )


def playlists() -> QuerySet[Playlist]:
    """The live playlists. Their rules and generation are read in the same query, so that the three agree."""
    return Playlist.objects.filter(being_deleted=False).select_related("rule_set", "generation")


def find_playlist(owner_id: int, slug: str) -> Playlist:
    playlist = playlists().filter(owner=owner_id, slug=slug).first()
    if playlist is None:
        raise no_playlist(slug)
    return playlist
