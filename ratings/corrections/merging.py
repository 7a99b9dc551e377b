"""Two keys, one player. The ledger keeps each key as filed, and aliases say whom it stands for."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from django.db.models import Exists, OuterRef, QuerySet

from integrations.refusal import Refusal
from playlists.lookup import playlists
from ratings.ledger.name_index import index_names
from ratings.ledger.roster import aliases_of
from ratings.models import Change, ClearedRating, Correction, Entry, Player, StruckSeat
from ratings.models.names import public_name
from ratings.models.times import shown_in

MATCHES_NAMED = 10


def add_alias(owner_id: int, aliases: dict[int, int], source: int, target: int) -> set[int]:
    """Point `source`, and all that pointed to it, at `target`. Returns the ids that this changed."""
    target = aliases.get(target, target)
    if aliases.get(source, source) == target:
        return set()
    if source in aliases:
        # Following the alias would merge a third player, whom nobody named.
        raise Refusal(409, "already_merged", "The key given as from has already been merged into another.")
    moved = keys_of(source, aliases)
    _refuse_if_they_met(owner_id, moved, keys_of(target, aliases))
    aliases.update(dict.fromkeys(moved, target))
    return moved


def aliases_once_merged(owner_id: int) -> dict[int, int]:
    """As they will be when the merges that are waiting have been applied."""
    aliases = aliases_of(owner_id)
    waiting = Correction.objects.filter(owner=owner_id, kind=Correction.Kind.MERGE, job__isnull=False)
    for merge in waiting.filter(job__finished_at=None).order_by("id"):
        with suppress(Refusal):
            add_alias(owner_id, aliases, merge.arguments["from"], merge.arguments["into"])
    return aliases


def keys_of(player: int, aliases: Mapping[int, int]) -> set[int]:
    person = aliases.get(player, player)
    return {person, *(alias for alias, into in aliases.items() if into == person)}


def playlists_of(owner_id: int, players: Collection[int]) -> set[int]:
    """Where any of these players has a history."""
    return {playlist_id for playlist_id, history in _histories(owner_id) if history.filter(player__in=players).exists()}


def playlists_struck_on(owner_id: int, players: Collection[int]) -> set[int]:
    """Where a correction has taken any of these players' matches out of their history."""
    theirs = StruckSeat.objects.filter(playlist=OuterRef("pk"), player__in=players)
    return set(playlists().filter(Exists(theirs), owner=owner_id).values_list("id", flat=True))


def playlists_reached(correction: Correction, aliases: Mapping[int, int]) -> set[int]:
    """By a void or a restore of a player's matches everywhere."""
    assert correction.player_id
    keys = keys_of(correction.player_id, aliases)
    return playlists_of(correction.owner_id, keys) | playlists_struck_on(correction.owner_id, keys)


def publish_aliases(aliases: Mapping[int, int], merged: Collection[int]) -> None:
    for source in Player.objects.filter(id__in=merged):
        target = Player.objects.get(pk=aliases[source.pk])
        if not target.erased:
            keys = [source.handle, target.handle]
            target.name = next((each for each in (target.name, source.name) if public_name(each, keys)), target.name)
        target.hidden |= source.hidden
        target.banned |= source.banned
        target.save(update_fields=["name", "hidden", "banned"])
        source.merged_into = target
        source.save(update_fields=["merged_into"])
        for cleared in ClearedRating.objects.filter(playlist__owner=source.owner_id, player=source):
            ClearedRating.objects.get_or_create(playlist_id=cleared.playlist_id, player=target)
    index_names({aliases[source] for source in merged})


def _histories(owner_id: int) -> list[tuple[int, QuerySet[Change]]]:
    return [(each.pk, Change.objects.as_of(each.generation)) for each in playlists().filter(owner=owner_id)]


def _refuse_if_they_met(owner_id: int, ones: set[int], others: set[int]) -> None:
    together: list[int] = []
    for _, history in _histories(owner_id):
        same_entry = history.filter(player__in=others, at=OuterRef("at"), entry_id=OuterRef("entry_id"))
        shared = history.filter(Exists(same_entry), player__in=ones).exclude(kind=Change.Kind.RESET)
        together += shared.order_by("at").values_list("entry_id", flat=True)
    matches = Entry.objects.filter(id__in=together[:MATCHES_NAMED]).order_by("at", "id")
    named = [f"{slug}/{id}" for slug, id in matches.values_list("playlist__slug", "match_id")]
    if named:
        more = len(together) - len(named)
        listing = ", ".join(named) + (f" and {more} more" if more else "")
        message = f"These two keys played in the same match: {listing}. Void or amend those first."
        times = "; ".join(f"{each.playlist.name}, {shown_in(each.at, each.playlist.rules.zone)}" for each in matches)
        for_admin = (
            f"These two have played in the same match ({times}{f', and {more} more' if more else ''}). Void or amend "
            "those first: search the matches for both names."
        )
        raise Refusal(409, "played_together", message, for_admin=for_admin)
