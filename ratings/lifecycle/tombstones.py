"""Note who is erased and who has access when something is deleted, and hold a restored backup to that."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from integrations.accounts.members import revoke_waiting_invitations
from integrations.credentials import token_digest
from integrations.models import Credential, Organization, Owner, Token, Tombstone
from playlists.models import Playlist
from ratings.models import Player, RecordingLink, Webhook

CREDENTIAL_FIELDS = ("revoked_at", "expires_at", "scopes", "allowed_addresses")
PAUSED = "Its address or its secret changed, or it was deleted, after the backup that it was restored from."


def note_playlists(organization_id: int, playlists: QuerySet[Playlist]) -> None:
    playlists = playlists.filter(being_deleted=False)
    links = RecordingLink.objects.filter(playlist__in=playlists, revoked_at=None)
    _note(
        organization_id,
        playlists={row.pk: [row.published, token_digest(row.unlisted_key or "")] for row in playlists},
        links={link.pk: True for link in links},
    )


def note_owner(owner: Owner) -> None:
    note_playlists(owner.organization_id, owner.playlists.all())
    _note(
        owner.organization_id,
        erased=list(owner.players.filter(key=None).values_list("id", flat=True)),
        hidden={owner.pk: list(owner.players.filter(hidden=True).values_list("id", flat=True))},
        credentials=_credentials(owner.credentials.all()),
        webhooks={webhook.pk: _fingerprint(webhook) for webhook in owner.webhooks.all()},
    )


def note_organization(organization: Organization) -> None:
    waiting = organization.invitations.filter(used_by=None, revoked_at=None)
    _note(
        organization.pk,
        credentials=_credentials(organization.credentials.filter(owner=None)),
        members=dict(organization.memberships.values_list("user", "role")),
        invitations={invitation.pk: True for invitation in waiting},
        organization={"requires_two_factor": organization.requires_two_factor, "suspended": organization.suspended},
    )


def _note(organization_id: int, erased: list[int] | None = None, **access: dict[Any, Any]) -> None:
    Tombstone.objects.get_or_create(pk=organization_id)
    tombstone = Tombstone.objects.select_for_update().get(pk=organization_id)
    tombstone.erased_players = sorted({*tombstone.erased_players, *(erased or ())})
    for table, rows in access.items():
        tombstone.access.setdefault(table, {}).update({str(pk): row for pk, row in rows.items()})
    tombstone.save()


def _credentials(credentials: QuerySet[Credential]) -> dict[int, Any]:
    return {
        credential.pk: {
            "fields": {name: getattr(credential, name) for name in CREDENTIAL_FIELDS},
            "tokens": list(credential.tokens.values_list("digest", "retires_at")),
        }
        for credential in credentials
    }


def _fingerprint(webhook: Webhook) -> str:
    return token_digest(f"{webhook.url} {webhook.secret}")


def erased_since_the_backup(organization_id: int) -> list[Player]:
    """Return the restored players who have to be erased again: one key of each person."""
    ids = Tombstone.objects.filter(pk=organization_id).values_list("erased_players", flat=True).first() or []
    players = Player.objects.filter(owner__organization=organization_id).exclude(key=None).in_bulk(ids).values()
    return list({player.person_id: player for player in players}.values())


def withdraw_old_access(organization: Organization) -> bool:
    """Leave a restored organization only the access that it had when it was deleted. Return whether that is known."""
    tombstone = Tombstone.objects.filter(pk=organization.pk, access__has_key="organization").first()
    if tombstone is None:
        revoke_waiting_invitations(organization.invitations.all())
        return False
    had: dict[str, dict[str, Any]] = defaultdict(dict, tombstone.access)
    Organization.objects.filter(pk=organization.pk).update(**had["organization"])
    revoke_waiting_invitations(organization.invitations.exclude(id__in=had["invitations"]))
    organization.memberships.exclude(user__in=list(map(int, had["members"]))).delete()
    for user, role in had["members"].items():
        organization.memberships.filter(user=int(user)).update(role=role)
    for credential in organization.credentials.all():
        _restore_credential(credential, had["credentials"].get(str(credential.pk)))
    for playlist in Playlist.objects.filter(owner__organization=organization):
        _restore_sharing(playlist, had)
    for webhook in Webhook.objects.filter(owner__organization=organization):
        if had["webhooks"].get(str(webhook.pk)) != _fingerprint(webhook):
            Webhook.objects.filter(pk=webhook.pk).update(why_paused=PAUSED)
    for player in (player for players in had["hidden"].values() for player in players):
        Player.objects.filter(pk=player).update(hidden=True)
    # The organization is in use again, so this would go out of date. Its next deletion notes it afresh.
    tombstone.access = {}
    tombstone.save()
    return True


def _restore_credential(credential: Credential, had: dict[str, Any] | None) -> None:
    if had is None:
        Credential.objects.filter(pk=credential.pk, revoked_at=None).update(revoked_at=timezone.now())
        return
    Credential.objects.filter(pk=credential.pk).update(**had["fields"])
    credential.tokens.all().delete()
    Token.objects.bulk_create(Token(digest, credential.pk, retires_at) for digest, retires_at in had["tokens"])


def _restore_sharing(playlist: Playlist, had: dict[str, dict[str, Any]]) -> None:
    was_published, key_digest = had["playlists"].get(str(playlist.pk), (False, ""))
    playlist.published &= was_published
    if token_digest(playlist.unlisted_key or "") != key_digest:
        playlist.unlisted_key = None
    playlist.save(update_fields=["published", "unlisted_key"])
    playlist.recording_links.filter(revoked_at=None).exclude(id__in=had["links"]).update(revoked_at=timezone.now())
