"""A merge makes two keys one player. The ledger keeps each key as it was filed, and aliases say whom it stands for."""

from collections.abc import Collection, Mapping

from django.db.models import Exists, OuterRef, QuerySet

from integrations.database import in_batches
from integrations.refusal import Refusal
from integrations.times import shown_in
from playlists.lookup import playlists
from ratings.ledger.name_index import index_names
from ratings.ledger.roster import remember_names
from ratings.models import Change, ClearedRating, Correction, Entry, Player, StruckSeat
from ratings.models.names import public_name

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


def keys_of(player: int, aliases: Mapping[int, int]) -> set[int]:
    person = aliases.get(player, player)
    return {person, *(alias for alias, into in aliases.items() if into == person)}


def playlists_of(owner_id: int, players: Collection[int]) -> set[int]:
    return {playlist_id for playlist_id, history in _histories(owner_id) if history.filter(player__in=players).exists()}


def playlists_reached(correction: Correction, aliases: Mapping[int, int]) -> set[int]:
    """Return the ids of the playlists on which the correction's player has a match, also a voided one."""
    assert correction.player_id
    keys = keys_of(correction.player_id, aliases)
    struck = StruckSeat.objects.filter(playlist=OuterRef("pk"), player__in=keys)
    with_struck_matches = playlists().filter(Exists(struck), owner=correction.owner_id)
    return playlists_of(correction.owner_id, keys).union(with_struck_matches.values_list("id", flat=True))


def publish_aliases(owner_id: int, aliases: Mapping[int, int], merged: Collection[int]) -> None:
    """Store the new aliases, and give each target what its sources had. Filing waits meanwhile, so this is in bulk."""
    for sources in in_batches(sorted(merged), 200):
        targets = {aliases[source] for source in sources}
        players = Player.objects.in_bulk([*sources, *targets])
        names_before = [(target, players[target].name) for target in targets]
        for source in sources:
            # A key that was merged before has already given up what it had.
            if players[source].merged_into_id is None:
                _absorb(players[source], players[aliases[source]])
            players[source].merged_into_id = aliases[source]
        Player.objects.bulk_update([players[source] for source in sources], ["merged_into"])
        Player.objects.bulk_update([players[target] for target in targets], ["name", "named_at", "hidden"])
        cleared = ClearedRating.objects.filter(playlist__owner=owner_id, player__in=sources)
        ClearedRating.objects.bulk_create(
            [ClearedRating(playlist_id=row.playlist_id, player_id=aliases[row.player_id]) for row in cleared],
            ignore_conflicts=True,
        )
        index_names(targets)
        remember_names(names_before)


def _absorb(source: Player, target: Player) -> None:
    keys = [source.handle, target.handle]
    if not target.erased and not public_name(target.name, keys) and public_name(source.name, keys):
        target.name = source.name
        target.named_at = source.named_at
    target.hidden |= source.hidden


def _histories(owner_id: int) -> list[tuple[int, QuerySet[Change]]]:
    return [(playlist.pk, Change.objects.as_of(playlist.generation)) for playlist in playlists().filter(owner=owner_id)]


def _refuse_if_they_met(owner_id: int, players: set[int], others: set[int]) -> None:
    together: list[int] = []
    for _, history in _histories(owner_id):
        same_entry = history.filter(player__in=others, at=OuterRef("at"), entry_id=OuterRef("entry_id"))
        shared = history.filter(Exists(same_entry), player__in=players).exclude(kind=Change.Kind.RESET)
        together += shared.order_by("at").values_list("entry_id", flat=True)
    if not together:
        return
    matches = Entry.objects.filter(id__in=together[:MATCHES_NAMED]).select_related("playlist").order_by("at", "id")
    more = f" and {len(together) - MATCHES_NAMED} more" if len(together) > MATCHES_NAMED else ""
    ids = ", ".join(f"{match.playlist.slug}/{match.match_id}" for match in matches)
    times = "; ".join(f"{match.playlist.name}, {shown_in(match.at, match.playlist.rules.zone)}" for match in matches)
    raise Refusal(
        409,
        "played_together",
        f"These two keys played in the same match: {ids}{more}. Void or amend those first.",
        for_admin=f"These two have played in the same match ({times}{more}). Void or amend those first: search the "
        "matches for both names.",
    )
