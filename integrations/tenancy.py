"""A superuser may do everything. Anybody else reaches only their own organizations, as far as their role allows."""

from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.text import get_text_list

from integrations.models import Owner, Role

TENANT = "ladderkeep.tenant"

ModelT = TypeVar("ModelT", bound=Model)


def visible_to(
    user: Any, rows: QuerySet[ModelT], role: Role | None = Role.VIEWER, *, to_change: bool = False
) -> QuerySet[ModelT]:
    """The rows of the organizations in which the user has at least this role. None means superusers only.

    The model's `organization_path` is the lookup to its organization. If the model has a `deletion_path`, rows for
    which that flag is set are hidden, because they are being deleted.
    """
    if not (user.is_active and user.is_staff):
        return rows.none()
    if flag := getattr(rows.model, "deletion_path", None):
        rows = rows.exclude(**{flag: True})
    if user.is_superuser:
        return rows
    # A model without an `organization_path` raises here, so its rows can never leak.
    path: str = rows.model.organization_path  # type: ignore[attr-defined]
    return rows.filter(**{f"{path}__in": _memberships(user, role, to_change).values("organization")})


def _memberships(user: Any, role: Role | None, to_change: bool) -> QuerySet[Any]:
    held: QuerySet[Any] = user.memberships.filter(role__in=role.and_above if role else ())
    held = held.filter(organization__being_deleted=False)
    # The members of a suspended organization can only look.
    return held.filter(organization__suspended=False) if to_change else held


def has_role(request: Any, role: Role | None, obj: Any = None, *, to_look: bool = False) -> bool:
    user = request.user
    if not (user.is_active and user.is_staff):
        return False
    if user.is_superuser:
        return True
    # A page asks this dozens of times.
    known = request.META.setdefault("ladderkeep.organizations_by_role", {})
    to_change = not to_look and role != Role.VIEWER
    if (role, to_change) not in known:
        known[role, to_change] = set(_memberships(user, role, to_change).values_list("organization", flat=True))
    organizations = known[role, to_change]
    return bool(organizations) if obj is None else organization_id_of(obj) in organizations


def not_allowed(request: HttpRequest, role: Role | None, obj: Any = None) -> PermissionDenied:
    if role is None:
        return PermissionDenied("Only a superuser can do this.")
    if has_role(request, role, obj, to_look=True):
        return PermissionDenied("The host has suspended this organization, so its members can only look.")
    held = _memberships(request.user, Role.VIEWER, to_change=False).select_related("organization")
    if obj is not None:
        held = held.filter(organization=organization_id_of(obj))
    roles = [f"the role of {member.role} in {member.organization}" for member in held[:3]]
    if not roles:
        return PermissionDenied("You are not a member of this organization. One of its owners can invite you.")
    return PermissionDenied(
        f"This needs the role of {role}, and you have {get_text_list(roles, 'and')}. An owner can change your role."
    )


def owners_with_hidden_keys(user: Any) -> set[int]:
    """The apps and servers whose players' keys this member may not see. Only an organization's owners may."""
    if user.is_superuser:
        return set()
    lesser_roles = user.memberships.exclude(role=Role.OWNER).values("organization")
    return set(Owner.objects.filter(organization__in=lesser_roles).values_list("id", flat=True))


def organization_id_of(obj: Any) -> int | None:
    """Follow an object's `organization_path`. A job of the whole installation has no organization."""
    *steps, last = obj.organization_path.split("__")
    for step in steps:
        obj = getattr(obj, step) if obj else None
    column = "pk" if last == "pk" else f"{last}_id"
    return getattr(obj, column) if obj else None


def note_tenant(request: HttpRequest, tenant: object) -> None:
    """Record a request's tenant, so that the server can put later requests like it in that tenant's queue."""
    request.META[TENANT] = tenant
