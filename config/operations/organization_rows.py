from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet, Value

from integrations.models import Organization
from integrations.refusal import UserError
from playlists.models import Playlist

# The installation's own tables. A backup of one organization has them, but empty.
SHARED_APPS = {"admin", "auth", "axes", "contenttypes", "sessions"}
SHARED_TABLES = {"integrations.Nonce", "integrations.Tombstone"}
# Any other table reaches its organization by the first of these columns that it has.
LOOKUPS = {
    "organization_id": ("organization", "organizations"),
    "owner_id": ("owner_id", "owners"),
    "playlist_id": ("playlist", "playlists"),
    "credential_id": ("credential__organization", "organizations"),
    "generation_id": ("generation__playlist", "playlists"),
    "correction_id": ("correction__owner", "owners"),
    "season_id": ("season__playlist", "playlists"),
    "webhook_id": ("webhook__owner", "owners"),
    "user_id": ("user", "users"),
    "device_id": ("device__user", "users"),
}


class OrganizationRows:
    def __init__(self, slug: str) -> None:
        organization = Organization.objects.filter(slug=slug, being_deleted=False).first()
        if organization is None:
            raise UserError(f"There is no organization {slug!r}.")
        playlists = Playlist.objects.filter(owner__organization=organization)
        self._ids = {
            "organizations": [organization.pk],
            "owners": list(organization.owners.values_list("id", flat=True)),
            "playlists": list(playlists.values_list("id", flat=True)),
            "users": list(organization.staff.values_list("id", flat=True)),
        }

    def of(self, model: Any) -> QuerySet[Any]:
        rows: QuerySet[Any] = model._base_manager.all()
        if model is Organization or model is User:
            return rows.filter(pk__in=self._ids["users" if model is User else "organizations"])
        if model._meta.label == "integrations.Installation":
            # It has the fingerprint of the secret that the keys were made with.
            return rows
        if model._meta.app_label in SHARED_APPS or model._meta.label in SHARED_TABLES:
            return rows.none()
        columns = {field.column for field in model._meta.concrete_fields}
        # A table that has none of the columns raises here, so it cannot be left out by mistake.
        lookup, ids = next(path for column, path in LOOKUPS.items() if column in columns)
        if model._meta.label == "integrations.Invitation":
            # A used invitation would bring along somebody who may since have left.
            rows = rows.filter(Q(used_by=None) | Q(used_by__in=self._ids["users"]))
        return rows.filter(**{f"{lookup}__in": self._ids[ids]})

    def column(self, field: Any) -> Any:
        """What to select for a field. The host's own values are left out."""
        hosts_own = {"is_superuser": False, "one_time_password_hash": ""}
        return Value(hosts_own[field.name]) if field.name in hosts_own else field.attname
