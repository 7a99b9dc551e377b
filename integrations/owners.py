from itertools import count
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.text import slugify

from integrations.models import App, Organization, Owner, Server
from integrations.refusal import UserError, invalid


def ensure_organization(slug: str) -> Organization:
    return Organization.objects.get_or_create(slug=_checked(slug), defaults={"name": slug})[0]


def ensure_owner(organization: Organization, *, app: str, server: str | None = None) -> Owner:
    app_row, _ = App.objects.get_or_create(organization=organization, slug=_checked(app), defaults={"name": app})
    if server is None:
        return app_row
    return Server.objects.get_or_create(
        organization=organization, app=app_row, slug=_checked(server), defaults={"name": server}
    )[0]


def find_owner(*, org: str, app: str, server: str | None = None) -> Owner:
    lookup = {"app__slug": app, "slug": server} if server else {"app": None, "slug": app}
    owner = Owner.objects.filter(organization__slug=org, **lookup).first()
    if owner is None:
        path = " / ".join(filter(None, (org, app, server)))
        raise UserError(f"There is no {'server' if server else 'app'} {path}.")
    return owner


def _checked(slug: str) -> str:
    try:
        Organization._meta.get_field("slug").clean(slug, None)
    except ValidationError:
        raise invalid(f"The slug {slug!r}", "must be 1 to 50 letters, digits, hyphens or underscores") from None
    return slug


def free_slug(name: str, others: QuerySet[Any]) -> str:
    slug = start = slugify(name)[:40].strip("-_") or "club"
    numbers = count(2)
    while others.filter(slug=slug).exists():
        slug = f"{start}-{next(numbers)}"
    return slug
