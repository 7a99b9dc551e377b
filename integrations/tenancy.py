"""What a signed-in user may see: everything for a superuser, and their own organizations' for staff."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from integrations.models import Organization

ModelT = TypeVar("ModelT", bound=Model)

_TOWARD_THE_TENANT = ("organization", "owner", "playlist", "credential", "generation")


def visible_to(user: Any, rows: QuerySet[ModelT]) -> QuerySet[ModelT]:
    if not (user.is_active and user.is_staff):
        return rows.none()
    if user.is_superuser:
        return rows
    return rows.filter(**{f"{_path_to_organization(rows.model)}__in": user.organizations.values("pk")})


def _path_to_organization(model: type[Model]) -> str:
    """Worked out from the model, so that a new one is scoped without being told, or else fails closed."""
    if model is Organization:
        return "pk"
    relations = {field.name: field.related_model for field in model._meta.fields if field.is_relation}
    for name in _TOWARD_THE_TENANT:
        if isinstance(related := relations.get(name), type):
            return f"{name}__{_path_to_organization(related)}"
    raise TypeError(f"{model.__name__} belongs to no organization.")
