"""A game may build a matchId from its players' keys, so erasing a player replaces such an id with its hash."""

from hashlib import sha256

from ratings.models import Entry

PREFIX = "erased:"


def masked(match_id: str) -> str:
    return PREFIX + sha256(match_id.encode()).hexdigest()[:32]


def masked_ids_of(playlist_id: int) -> set[str | None]:
    entries = Entry.objects.filter(playlist=playlist_id, match_id__range=(PREFIX, PREFIX + "~"))
    return set(entries.values_list("match_id", flat=True))
