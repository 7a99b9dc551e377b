"""What a signed-in user may see: everything for a superuser, and their own organizations' for staff."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest

TENANT = "ladderkeep.tenant"

ModelT = TypeVar("ModelT", bound=Model)


def visible_to(user: Any, rows: QuerySet[ModelT]) -> QuerySet[ModelT]:
    """Each model names the look-up from itself to its tenant as `organization_path`.

    One that goes with something being deleted is hidden at once, if it names that flag as `deletion_path`.
    """
    if not (user.is_active and user.is_staff):
        return rows.none()
    if flag := getattr(rows.model, "deletion_path", None):
        rows = rows.exclude(**{flag: True})
    if user.is_superuser:
        return rows
    # A model that declares no path fails here, and shows nothing.
    path: str = rows.model.organization_path  # type: ignore[attr-defined]
    return rows.filter(**{f"{path}__in": user.organizations.values("pk")})


def note_tenant(request: HttpRequest, tenant: object) -> None:
    """Say whose work a request was, so that the server can queue the next ones like it with that tenant's."""
    request.META[TENANT] = tenant
