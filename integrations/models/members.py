from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from integrations import limits
from integrations.models.tenants import Organization

INVITATIONS_LAST = timedelta(days=7)


class Role(models.TextChoices):
    """Each role can do all that those before it can."""

    VIEWER = "viewer"
    MODERATOR = "moderator"
    OWNER = "owner"

    @property
    def and_above(self) -> list[str]:
        return Role.values[Role.values.index(self) :]


class Membership(models.Model):
    organization = models.ForeignKey(Organization, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships", limit_choices_to={"is_staff": True}
    )
    role = models.CharField(max_length=9, choices=Role, default=Role.OWNER)

    organization_path = "organization"
    deletion_path = "organization__being_deleted"

    class Meta:
        verbose_name = "member"
        db_table = "integrations_organization_staff"
        unique_together = [("organization", "user")]

    def __str__(self) -> str:
        return self.user.get_username()


class Invitation(models.Model):
    """An invitation's link is signed, so this row holds no secret."""

    organization = models.ForeignKey(Organization, models.CASCADE, related_name="invitations")
    name = models.CharField("for", max_length=120, help_text="Say whom it is for. Only the owners see this.")
    role = models.CharField(max_length=9, choices=Role, default=Role.MODERATOR)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)
    used_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+")

    organization_path = "organization"
    deletion_path = "organization__being_deleted"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        others = Invitation.objects.filter(organization=self.organization_id)
        limits.check_limit(others, limits.MAX_INVITATIONS, "An organization makes at most {} invitations in 30 days.")

    @property
    def expires_at(self) -> datetime:
        return self.created_at + INVITATIONS_LAST

    @property
    def status(self) -> str:
        if self.used_by_id:
            return "used"
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at <= timezone.now() else "waiting"


class AuditEntry(models.Model):
    """Who did what. It is plain text, so that it outlives what it describes, and holds no secret."""

    class Topic(models.TextChoices):
        MEMBERS = "members"
        CREDENTIALS = "credentials"
        RULES = "rules"
        SHARING = "sharing"
        WEBHOOKS = "webhooks"
        CORRECTIONS = "corrections"
        EXPORTS = "exports"
        DELETIONS = "deletions"
        SETTINGS = "settings"

    organization = models.ForeignKey(
        Organization, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )
    at = models.DateTimeField("when", default=timezone.now)
    actor = models.CharField("who", max_length=400)
    topic = models.CharField(max_length=11, choices=Topic)
    text = models.TextField("what")
    player_id = models.BigIntegerField(null=True, help_text="A player is named only by id, so an erasure reaches it.")

    organization_path = "organization"

    class Meta:
        verbose_name = "audit entry"
        verbose_name_plural = "audit log"
        indexes = [models.Index(fields=["organization", "id"], name="audit_log_order")]

    def __str__(self) -> str:
        return f"Audit entry {self.pk}"
