"""Deleting generations, in chunks that hold no filing up."""

from django.db.models import F

from integrations import database
from playlists.models import Generation, RuleSet
from ratings.jobs.leases import Lease
from ratings.models import ArchivedRating, Change, Correction, Entry, Rating, Revision, Season


def sweep(lease: Lease) -> None:
    """Delete the generations that publishing has left behind."""
    database.refresh_statistics("generation_id", (Change, Rating, ArchivedRating))
    for generation in Generation.objects.filter(
        playlist__owner=lease.jobs[0].owner_id, id__lt=F("playlist__generation")
    ):
        _delete_derived(generation)
        with database.write():
            generation.delete()


def discard_unpublished(lease: Lease, owner_id: int) -> None:
    """Undo a rebuild that never published. This must come before the next one does, which would show its rows."""
    abandoned = list(Generation.objects.filter(playlist__owner=owner_id, id__gt=F("playlist__generation")))
    # Were the lease lost, what we have just listed could be the work of its new holder.
    with database.write():
        lease.check()
    for generation in abandoned:
        for model in (Revision, Correction, Entry):
            database.delete_in_chunks(model.objects.filter(playlist=generation.playlist_id, added=generation.pk))
        _delete_derived(generation)
        with database.write():
            RuleSet.objects.filter(playlist=generation.playlist_id, added=generation.pk).delete()
            generation.delete()


def _delete_derived(generation: Generation) -> None:
    for model in (Change, Rating, ArchivedRating, Season):
        database.delete_in_chunks(model.objects.filter(generation=generation.pk))
