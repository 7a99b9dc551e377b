"""Two keys, one player. The ledger keeps each key as filed, and aliases say whom it stands for."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from django.db.models import Exists, OuterRef, QuerySet

from integrations.database import in_batches
from integrations.refusal import Refusal
from playlists.lookup import playlists
from ratings.ledger.name_index import index_names
from ratings.ledger.roster import aliases_of
from ratings.models import Change, ClearedRating, Correction, Entry, Player, StruckSeat
from ratings.models.names import public_name
from ratings.models.times import shown_in

MATCHES_NAMED = 10


def add_alias(owner_id: int, aliases: dict[int, int], source: int, target: int) -> set[int]:
    """Point `source`, and all that pointed to it, at `target`. Return the ids that this changed."""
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


def aliases_if_all_are_merged(owner_id: int) -> dict[int, int]:
    """Return the aliases as they will be if every waiting merge succeeds. Each was checked when it was asked for."""
    merged_into = aliases_of(owner_id)

    def person_of(player: int) -> int:
        while player in merged_into:
            player = merged_into[player]
        return player

    for source, target in _waiting_merges(owner_id):
        if source not in merged_into and person_of(target) != source:
            merged_into[source] = person_of(target)
    return {alias: person_of(alias) for alias in merged_into}


def keys_once_merged(owner_id: int, player: int) -> set[int]:
    """Return all of a player's keys, with those that waiting merges will add. Only those merges are checked again."""
    candidates, aliases = keys_of(player, aliases_if_all_are_merged(owner_id)), aliases_of(owner_id)
    for source, target in _waiting_merges(owner_id):
        if source in candidates:
            with suppress(Refusal):
                add_alias(owner_id, aliases, source, target)
    return keys_of(player, aliases)


def _waiting_merges(owner_id: int) -> list[tuple[int, int]]:
    merges = Correction.objects.filter(owner=owner_id, kind=Correction.Kind.MERGE, job__isnull=False)
    waiting = merges.filter(job__finished_at=None).order_by("id").values_list("arguments", flat=True)
    return [(arguments["from"], arguments["into"]) for arguments in waiting]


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


def publish_aliases(owner_id: int, aliases: Mapping[int, int], merged: Collection[int]) -> None:
    """Store the new aliases, and give each target what its sources had. Filing waits meanwhile, so this is in bulk."""
    for sources in in_batches(sorted(merged), 200):
        targets = {aliases[source] for source in sources}
        players = Player.objects.in_bulk([*sources, *targets])
        for source in sources:
            _absorb(players[source], players[aliases[source]])
        Player.objects.bulk_update([players[source] for source in sources], ["merged_into"])
        Player.objects.bulk_update([players[target] for target in targets], ["name", "named_at", "hidden", "banned"])
        cleared = ClearedRating.objects.filter(playlist__owner=owner_id, player__in=sources)
        ClearedRating.objects.bulk_create(
            [ClearedRating(playlist_id=row.playlist_id, player_id=aliases[row.player_id]) for row in cleared],
            ignore_conflicts=True,
        )
        index_names(targets)


def _absorb(source: Player, target: Player) -> None:
    keys = [source.handle, target.handle]
    if not target.erased and not public_name(target.name, keys) and public_name(source.name, keys):
        target.name, target.named_at = source.name, source.named_at
    target.hidden |= source.hidden
    target.banned |= source.banned
    source.merged_into = target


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
