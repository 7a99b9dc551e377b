"""A game may build a matchId from its players' keys. An erasure replaces such an id with its digest."""

from collections.abc import Iterable
from hashlib import sha256

from ratings.models import Entry
from ratings.models.names import is_unmistakable


def masked(match_id: str) -> str:
    return f"erased:{sha256(match_id.encode()).hexdigest()[:32]}"


def id_on_record(playlist_id: int, match_id: str, keys: Iterable[str]) -> str:
    """So that the match is still a duplicate when it comes again. Most ids hold no key, and cost no statement."""
    if not any(key in match_id and is_unmistakable(key) for key in keys):
        return match_id
    return (
        masked(match_id) if Entry.objects.filter(playlist=playlist_id, match_id=masked(match_id)).exists() else match_id
    )
