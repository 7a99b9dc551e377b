from datetime import timedelta
from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from integrations import database
from integrations.models import AuditEntry, Credential, Organization
from integrations.tenancy import organization_id_of

Topic = AuditEntry.Topic
COMMAND_LINE = "the command line"
KEPT_FOR = timedelta(days=730)
KEPT_AFTER_DELETION = timedelta(days=90)


def actor_of(request: HttpRequest) -> str:
    return f"admin {request.user.get_username()}"


def actor_name(actor: str, organization_id: int) -> str:
    """Turn a stored actor, such as "credential 7", into the name that staff know it by."""
    kind, _, name = actor.partition(" ")
    if kind == "credential":
        pk, _, moderator = name.partition(" for ")
        credential = Credential.objects.filter(
            pk=pk if pk.isdecimal() and len(pk) < 19 else 0, organization=organization_id
        ).first()
        if credential is None:
            return actor
        return f"{moderator}, with the credential “{credential}”" if moderator else f"the credential “{credential}”"
    return name if kind == "admin" and name else actor


def audit(about: Any, actor: str, topic: str, text: str, *, player_id: int | None = None) -> None:
    """Add to the log of the organization that `about` belongs to. `text` must hold no secret and name no player."""
    organization_id = organization_id_of(about)
    if organization_id is None:
        return
    with database.write():
        name = actor_name(actor, organization_id)
        AuditEntry.objects.create(
            organization_id=organization_id, actor=name, topic=topic, text=text, player_id=player_id
        )


def audit_account(user: Any, actor: str, text: str) -> None:
    for organization in user.organizations.all():
        audit(organization, actor, Topic.MEMBERS, text)


def prune_audit_log() -> None:
    now = timezone.now()
    of_the_deleted = AuditEntry.objects.exclude(organization__in=Organization.objects.values("pk"))
    database.delete_in_chunks(of_the_deleted.filter(at__lt=now - KEPT_AFTER_DELETION))
    database.delete_in_chunks(AuditEntry.objects.filter(at__lt=now - KEPT_FOR))
