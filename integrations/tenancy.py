"""A superuser may see everything, and staff may see only the rows of their own organizations."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest

TENANT = "ladderkeep.tenant"

ModelT = TypeVar("ModelT", bound=Model)


def visible_to(user: Any, rows: QuerySet[ModelT]) -> QuerySet[ModelT]:
    """Return the rows that the user may see. The model's `organization_path` is the lookup to its organization.

    If the model has a `deletion_path`, rows for which that flag is set are hidden, because they are being deleted.
    """
    if not (user.is_active and user.is_staff):
        return rows.none()
    if flag := getattr(rows.model, "deletion_path", None):
        rows = rows.exclude(**{flag: True})
    if user.is_superuser:
        return rows
    # A model without an `organization_path` raises here, so its rows can never leak.
    path: str = rows.model.organization_path  # type: ignore[attr-defined]
    return rows.filter(**{f"{path}__in": user.organizations.values("pk")})


def note_tenant(request: HttpRequest, tenant: object) -> None:
    """Record a request's tenant, so that the server can put later requests like it in that tenant's queue."""
    request.META[TENANT] = tenant
