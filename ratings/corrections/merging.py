"""Two keys, one player. The ledger keeps each key as filed, and aliases say whom it stands for."""

from collections.abc import Collection, Mapping

from django.db.models import Exists, OuterRef

from integrations.refusal import Refusal
from playlists.models import Playlist
from ratings.models import Change, Entry, Player

MATCHES_NAMED = 10


def add_alias(owner_id: int, aliases: dict[int, int], source: int, target: int) -> set[int]:
    """Point `source`, and all that pointed to it, at `target`. Returns the ids that this changed."""
    source, target = aliases.get(source, source), aliases.get(target, target)
    if source == target:
        return set()
    moved = _keys_of(source, aliases)
    _refuse_if_they_met(owner_id, moved, _keys_of(target, aliases))
    aliases.update(dict.fromkeys(moved, target))
    return moved


def playlists_of(owner_id: int, players: Collection[int]) -> set[int]:
    """Where any of these players has a history."""
    history = Change.objects.filter(generation=OuterRef("generation"), player__in=players)
    return set(Playlist.objects.filter(Exists(history), owner=owner_id).values_list("id", flat=True))


def publish_aliases(aliases: Mapping[int, int], merged: Collection[int]) -> None:
    for source in Player.objects.filter(id__in=merged):
        target = Player.objects.filter(pk=aliases[source.pk])
        target.filter(name="", key__isnull=False).update(name=source.name)
        if source.hidden:
            target.update(hidden=True)
        source.merged_into_id = aliases[source.pk]
        source.save(update_fields=["merged_into"])


def _keys_of(person: int, aliases: Mapping[int, int]) -> set[int]:
    return {person, *(alias for alias, into in aliases.items() if into == person)}


def _refuse_if_they_met(owner_id: int, ones: set[int], others: set[int]) -> None:
    same_entry = Change.objects.filter(
        generation=OuterRef("generation"), player__in=others, at=OuterRef("at"), entry_id=OuterRef("entry_id")
    )
    together = Change.objects.filter(
        Exists(same_entry),
        generation__in=list(Playlist.objects.filter(owner=owner_id).values_list("generation", flat=True)),
        player__in=ones,
    ).exclude(kind=Change.Kind.RESET)
    matches = Entry.objects.filter(id__in=together.values("entry_id")).order_by("at", "id")
    named = [f"{slug}/{id}" for slug, id in matches.values_list("playlist__slug", "match_id")[:MATCHES_NAMED]]
    if named:
        more = matches.count() - len(named)
        listing = ", ".join(named) + (f" and {more} more" if more else "")
        message = f"These two keys played in the same match: {listing}. Void or amend those first."
        raise Refusal(409, "played_together", message)
