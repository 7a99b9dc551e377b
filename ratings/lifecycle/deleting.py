"""Delete a playlist, a server, an app or an organization, with all that it holds.

The request hides it and frees its name at once. A job then deletes the rows in chunks, and can be cut off at any point.
"""

from typing import Any

from django.contrib.admin.models import LogEntry
from django.db.models import CharField, F, Q, QuerySet, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from integrations import database
from integrations.models import Credential, Nonce, Organization, Owner
from playlists.models import Playlist
from ratings import models
from ratings.jobs.leases import Lease
from ratings.jobs.queue import enqueue
from ratings.lifecycle import tombstones
from ratings.models import Correction, Job, Player

# Large tables, which are deleted in chunks. Each is listed before the tables that it refers to.
PLAYLIST_TABLES: list[Any] = [
    models.Event,
    models.Upload,
    models.RewrittenPlayer,
    models.GameMap,
    models.Change,
    models.Rating,
    models.ArchivedRating,
    models.Season,
    models.FinalResult,
    models.FinalSeason,
    models.ClearedRating,
    models.Recording,
    models.RatingMove,
    models.Shift,
    models.StruckSeat,
    models.Start,
    models.Revision,
    models.Correction,
    models.Flag,
    models.Entry,
]
OWNER_TABLES: list[Any] = [
    models.Event,
    Correction,
    Job,
    models.StagedPlayer,
    models.NameTerm,
    models.OtherName,
    models.PlayerBan,
]
# Tables that reach their playlist through another table.
PLAYLIST_PATHS = {
    models.Upload: "correction__playlist",
    models.RewrittenPlayer: "generation__playlist",
    models.FinalResult: "season__playlist",
}

# Users cannot put a tilde in a slug or a playlist id, so this slug is always free.
_HIDDEN = {"being_deleted": True, "slug": Concat(Value("~"), Cast("pk", CharField()))}


def request_playlist_deletion(playlist: Playlist) -> Job:
    """Hide a playlist and queue its deletion. Earlier corrections run first, as other playlists may share their job."""
    with database.owner_transaction(playlist.owner_id, exclusive=True):
        tombstones.note_playlists(playlist.owner.organization_id, Playlist.objects.filter(pk=playlist.pk))
        Playlist.objects.filter(pk=playlist.pk).update(**_HIDDEN, published=False)
        previews = Correction.objects.filter(playlist=playlist).values("preview")
        Job.objects.filter(Q(id__in=previews) | Q(arguments__playlist=playlist.pk), corrections=None).delete()
        return enqueue(Job.Kind.DELETE, owner_id=playlist.owner_id, deleted_playlist=playlist.pk)


def request_owner_deletion(owner: Owner) -> Job:
    """Hide an app or a server, and queue its deletion. An app's servers are deleted with it."""
    with database.write():
        _hide(_with_servers(owner.pk))
        return enqueue(Job.Kind.DELETE, owner_id=None, deleted_owner=owner.pk)


def request_organization_deletion(organization: Organization) -> Job:
    with database.write():
        _hide(organization.owners.all())
        # A second request would note the credentials as revoked.
        for current in Organization.objects.filter(pk=organization.pk, being_deleted=False).select_for_update(
            no_key=True
        ):
            tombstones.note_organization(current)
        Organization.objects.filter(pk=organization.pk).update(**_HIDDEN)
        organization.credentials.filter(revoked_at=None).update(revoked_at=timezone.now())
        return enqueue(Job.Kind.DELETE, owner_id=None, deleted_organization=organization.pk)


def run_deletion(lease: Lease) -> None:
    match lease.jobs[0].arguments:
        case {"deleted_playlist": playlist_id}:
            _delete_playlist(playlist_id, lease)
        case {"deleted_owner": owner_id}:
            _delete_owners(_with_servers(owner_id), lease)
        case {"deleted_organization": organization_id}:
            _delete_owners(Owner.objects.filter(organization=organization_id), lease)
            with database.write():
                _delete_credentials(Credential.objects.filter(organization=organization_id))
                Organization.objects.filter(pk=organization_id).delete()
    enqueue(Job.Kind.FLUSH, owner_id=None)


def _with_servers(owner_id: int) -> QuerySet[Owner]:
    return Owner.objects.filter(Q(pk=owner_id) | Q(app=owner_id))


def _hide(owners: QuerySet[Owner]) -> None:
    for owner in owners.order_by("id"):
        with database.owner_transaction(owner.pk, exclusive=True):
            if Owner.objects.filter(pk=owner.pk, being_deleted=False).update(**_HIDDEN):
                tombstones.note_owner(owner)
            owner.playlists.update(**_HIDDEN, published=False)
            owner.credentials.filter(revoked_at=None).update(revoked_at=timezone.now())
            # A worker that is running one of these jobs finds its lease gone, and writes nothing more.
            owner.jobs.filter(finished_at=None).update(state=Job.State.DONE, finished_at=timezone.now())


def _delete_playlist(playlist_id: int, lease: Lease) -> None:
    owner = Playlist.objects.filter(pk=playlist_id).values("owner")
    with database.write():
        # A ban or a merge outlives the playlist of the flag that led to it.
        Correction.objects.filter(flag__playlist=playlist_id).update(flag=None)
    for done, model in enumerate(PLAYLIST_TABLES):
        lease.report(done / len(PLAYLIST_TABLES))
        rows = model.objects.filter(**{PLAYLIST_PATHS.get(model, "playlist"): playlist_id})
        if model in OWNER_TABLES:
            # Such a table's index starts with the owner.
            rows = rows.filter(owner__in=owner)
        database.delete_in_chunks(rows)
    with database.write():
        Playlist.objects.filter(pk=playlist_id).delete()


def _delete_owners(owners: QuerySet[Owner], lease: Lease) -> None:
    for owner in owners.order_by(F("app").asc(nulls_last=True)):
        for playlist_id in owner.playlists.values_list("id", flat=True):
            _delete_playlist(playlist_id, lease)
        for model in OWNER_TABLES:
            database.delete_in_chunks(model.objects.filter(owner_id=owner.pk))
        _delete_players(owner)
        with database.owner_transaction(owner.pk, exclusive=True):
            _delete_credentials(owner.credentials.all())
            owner.delete()


def _delete_credentials(credentials: QuerySet[Credential]) -> None:
    # After a restore, a nonce from before would stand for something that the backup does not have.
    Nonce.objects.filter(credential_id__in=credentials.values("id")).delete()
    credentials.delete()


def _delete_players(owner: Owner) -> None:
    # The admin's log holds the names of the players who were edited there.
    mentions = LogEntry.objects.filter(content_type__app_label="ratings", content_type__model="player")
    for edited in database.in_batches({str(pk) for pk in mentions.values_list("object_id", flat=True)}):
        theirs = Player.objects.filter(owner=owner, id__in=edited).values_list("id", flat=True)
        with database.write():
            mentions.filter(object_id__in=list(map(str, theirs))).delete()
    database.delete_in_chunks(owner.players.filter(merged_into__isnull=False))
    database.delete_in_chunks(owner.players.all())
