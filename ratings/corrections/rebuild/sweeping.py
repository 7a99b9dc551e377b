"""Delete the rows that no generation sees any more, in chunks that do not hold filing up.

Each step names the generations that it concerns, so a worker that has lost its lease can do no harm by going on.
"""

from collections.abc import Iterator
from typing import Any

from django.db.models import F, QuerySet

from integrations import database
from integrations.times import DAY_SECONDS, SECOND
from playlists.models import Generation, Playlist, RuleSet
from ratings.corrections.rebuild.staged_players import settle_staged_players
from ratings.jobs.leases import Lease
from ratings.ledger.revisions import settle_states
from ratings.ledger.storage import delete_final_seasons
from ratings.models import (
    Change,
    Correction,
    Entry,
    FinalSeason,
    Rating,
    Revision,
    RewrittenPlayer,
    Season,
    Shift,
    Start,
    StruckSeat,
)

PLAYERS_AT_A_TIME = 1000
ENTRIES_AT_A_TIME = 2000
# A correction is large if it adds or changes this many entries.
LARGE_CORRECTION = 1000
# A player's older shifts are deleted only when a later rebuild reaches that player.
SHIFTS_KEPT_FOR = 90 * DAY_SECONDS * SECOND


def sweep(lease: Lease) -> None:
    """Leave each of the owner's playlists with only its published generation. A rebuild needs to find them so."""
    others = Generation.objects.filter(playlist__owner=lease.owner_id).exclude(id=F("playlist__generation"))
    leftovers = list(others.select_related("playlist__generation"))
    # If the lease is lost, what we have just listed could be the work of its new holder.
    with database.write():
        lease.check()
    for playlist in Playlist.objects.filter(owner=lease.owner_id).select_related("generation"):
        _settle_entries(playlist.generation, lease)
    for generation in leftovers:
        if generation.pk < generation.playlist.generation_id:
            _delete_replaced(generation.playlist.generation)
        else:
            _discard(generation)
        with database.write():
            generation.delete()
    settle_staged_players(lease.owner_id)


def sweep_after_publishing(lease: Lease) -> None:
    """Run the job that follows each rebuild. After a large correction, the planner's statistics are out of date too."""
    generations = Generation.objects.filter(playlist__owner=lease.owner_id)
    is_large = generations.filter(playlist__generation__corrected__gte=F("corrected") + LARGE_CORRECTION).exists()
    sweep(lease)
    if is_large:
        database.gather_statistics()


def _settle_entries(published: Generation, lease: Lease) -> None:
    """Record which of the revised entries are voided, so that reads no longer step over them."""
    unsettled = Entry.objects.filter(playlist=published.playlist_id, state=Entry.State.UNSETTLED)
    while entry_ids := list(unsettled.values_list("id", flat=True)[:ENTRIES_AT_A_TIME]):
        with database.write():
            lease.check()
            settle_states(Entry.objects.filter(id__in=entry_ids), published)
        database.let_others_write()


def _delete_replaced(published: Generation) -> None:
    earlier = {"playlist": published.playlist_id, "added__lt": published.pk}
    changes = Change.objects.filter(**earlier, at__gte=published.replayed_from)
    old_shifts = Shift.objects.filter(**earlier, at__lt=database.clock() - SHIFTS_KEPT_FOR)
    for players in _delete_by_player(published, changes):
        retired = Rating.objects.filter(**earlier, player__in=players, retired=published.pk)
        database.delete_in_chunks(retired)
        database.delete_in_chunks(old_shifts.filter(player__in=players))
    _delete_seasons(Season.objects.filter(**earlier, closed_at__gte=published.replayed_from))


def _discard(unpublished: Generation) -> None:
    """Delete a generation that was never published. The next one to be published would otherwise see its rows."""
    of_this_generation = {"playlist": unpublished.playlist_id, "added": unpublished.pk}
    for players in _delete_by_player(unpublished, Change.objects.filter(**of_this_generation)):
        ratings = Rating.objects.filter(playlist=unpublished.playlist_id, player__in=players)
        database.delete_in_chunks(ratings.filter(added=unpublished.pk))
        database.delete_in_chunks(Shift.objects.filter(**of_this_generation, player__in=players))
        with database.owner_transaction(unpublished.playlist.owner_id, exclusive=True):
            ratings.filter(retired=unpublished.pk).update(retired=None)
    _delete_seasons(Season.objects.filter(**of_this_generation))
    delete_final_seasons(FinalSeason.objects.filter(**of_this_generation))
    for model in (StruckSeat, Start, Revision, Correction, Entry, RuleSet):
        database.delete_in_chunks(model.objects.filter(**of_this_generation))


def _delete_by_player(generation: Generation, changes: QuerySet[Any]) -> Iterator[list[int]]:
    rewritten = RewrittenPlayer.objects.filter(generation=generation).order_by("player")
    while players := list(rewritten.values_list("player", flat=True)[:PLAYERS_AT_A_TIME]):
        # Take only as many players as fill a chunk, or each chunk would step over all the rows that stay.
        in_order = changes.filter(player__in=players).order_by("player").values_list("player", flat=True)
        if last := in_order[database.CHUNK_ROWS :].first():
            players = players[: players.index(last) + 1]
        database.delete_in_chunks(changes.filter(player__in=players))
        yield players
        database.delete_in_chunks(rewritten.filter(player__lte=players[-1]))


def _delete_seasons(seasons: QuerySet[Any]) -> None:
    for season in seasons:
        database.delete_in_chunks(season.board)
    database.delete_in_chunks(seasons)
