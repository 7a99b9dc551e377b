import secrets
from typing import Any

from django.db.models import Q, QuerySet

from integrations.tenancy import visible_to
from playlists.lookup import playlists
from playlists.models import Playlist, Visibility

# An id has at most this many digits. An unlisted key is longer, so the two cannot be confused.
MAX_ID_DIGITS = 18
NOT_SUSPENDED = Q(owner__organization__suspended=False)


def set_visibility(playlist: Playlist, visibility: str) -> None:
    """Set who may read the pages. An unlisted address survives publishing, but making the playlist private ends it."""
    rows = Playlist.objects.filter(pk=playlist.pk)
    rows.update(published=visibility == Visibility.PUBLISHED)
    if visibility == Visibility.PRIVATE:
        rows.update(unlisted_key=None)
    elif visibility == Visibility.UNLISTED:
        rows.filter(unlisted_key=None).update(unlisted_key=secrets.token_urlsafe(16))


def listed_for(user: Any) -> QuerySet[Playlist]:
    return _with_owners().filter(Q(NOT_SUSPENDED, published=True) | Q(pk__in=visible_to(user, Playlist.objects.all())))


def at_address(user: Any, address: str) -> QuerySet[Playlist]:
    if address.isdecimal() and len(address) <= MAX_ID_DIGITS:
        return listed_for(user).filter(pk=address)
    return _with_owners().filter(
        NOT_SUSPENDED | Q(pk__in=visible_to(user, Playlist.objects.all())), unlisted_key=address
    )


def _with_owners() -> QuerySet[Playlist]:
    return playlists().select_related("owner__organization", "owner__app")
