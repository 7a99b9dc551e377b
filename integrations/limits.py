"""Limits on what an organization's members can create. `docs/hosting.md` lists them all."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

MAX_APPS_AND_SERVERS = 200
MAX_CREDENTIALS = 1000
MAX_MEMBERS = 200
MAX_INVITATIONS = 200
MAX_RECORDING_LINKS = 100
MAX_DRAFTS = 100


def check_limit(rows: QuerySet[Any], limit: int, message: str) -> None:
    """Refuse a form that would add one more to these rows. `message` has {} in place of the limit."""
    if rows.count() >= limit:
        raise ValidationError(message.format(f"{limit:,}"))
