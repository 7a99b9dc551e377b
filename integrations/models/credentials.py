from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from integrations import limits
from integrations.addresses import parse_networks
from integrations.models.tenants import Organization, Owner

DEFAULT_RATE_LIMIT = 6000
EXPIRY_WARNING = timedelta(days=30)


class Scope(models.TextChoices):
    RATING_READ = "RATING_READ", "RATING_READ: read ratings, boards and forecasts"
    RATING_WRITE = "RATING_WRITE", "RATING_WRITE: declare playlists, file matches, set names"
    RATING_MODERATE = "RATING_MODERATE", "RATING_MODERATE: correct the past, close seasons, erase players"
    PLAYER_KEYS = "PLAYER_KEYS", "PLAYER_KEYS: turn account ids into player keys"


def validate_networks(text: str) -> None:
    try:
        parse_networks(text)
    except ValueError as error:
        raise ValidationError(str(error)) from error


class Credential(models.Model):
    name = models.CharField(max_length=120)
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="credentials")
    owner = models.ForeignKey(
        Owner,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="credentials",
        verbose_name="app or server",
        help_text="Leave empty for an organization's credential, which mints keys and erases but cannot rate.",
    )
    scopes = models.CharField(max_length=200, help_text="No scope implies another.")
    rate_limit = models.PositiveIntegerField(
        default=DEFAULT_RATE_LIMIT, help_text="It may make this many requests a minute. Use 0 for no limit."
    )
    allowed_addresses = models.TextField(
        blank=True,
        max_length=4000,
        validators=[validate_networks],
        help_text="List addresses or networks such as 203.0.113.0/24, one on each line. Leave empty to allow any.",
    )
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    organization_path = "organization"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.owner and self.owner.organization_id != self.organization_id:
            raise ValidationError("The app or server belongs to another organization.")
        if self.pk is None:
            others = Credential.objects.filter(organization=self.organization_id)
            limits.check_limit(others, limits.MAX_CREDENTIALS, "An organization has at most {} credentials.")

    @property
    def status(self) -> str:
        if self.revoked_at:
            return "revoked"
        if self.expires_at and self.expires_at <= timezone.now() + EXPIRY_WARNING:
            return "expired" if self.expires_at <= timezone.now() else "expires soon"
        return "active"

    def limit_to_expiry(self, moment: datetime) -> datetime:
        return min(moment, self.expires_at) if self.expires_at else moment


class Token(models.Model):
    """A credential's secret, stored as its SHA-256. After a rotation, a credential has several."""

    digest = models.CharField(max_length=64, primary_key=True)
    credential = models.ForeignKey(Credential, models.CASCADE, related_name="tokens")
    retires_at = models.DateTimeField(null=True)


class Usage(models.Model):
    credential = models.OneToOneField(Credential, models.CASCADE, primary_key=True, related_name="usage")
    minute = models.BigIntegerField()
    reserved = models.BigIntegerField()
    seen_at = models.BigIntegerField(help_text="It was last used within a minute of this time.")


class OrganizationUsage(models.Model):
    pk = models.CompositePrimaryKey("organization", "day")
    organization = models.ForeignKey(Organization, models.CASCADE, db_index=False, related_name="usage")
    day = models.IntegerField(help_text="This counts days since 1970, in UTC.")
    requests = models.BigIntegerField()
    minute = models.BigIntegerField()
    reserved = models.BigIntegerField()


class Nonce(models.Model):
    digest = models.UUIDField(primary_key=True, help_text="This is a hash of the credential and the nonce.")
    credential_id = models.BigIntegerField(db_default=0, help_text="It is 0 for a form that a browser sent.")
    request_digest = models.UUIDField()
    answer = models.TextField(help_text="This JSON is kept when a retry could not work it out again.")
    spent_at = models.BigIntegerField(db_index=True)


class RefusalCount(models.Model):
    """The count of all of a credential's refusals in a minute, including those that a flood keeps out of the log."""

    pk = models.CompositePrimaryKey("credential", "minute")
    credential = models.ForeignKey(Credential, models.CASCADE, db_index=False, related_name="refusal_counts")
    minute = models.BigIntegerField()
    count = models.IntegerField()


class RefusedRequest(models.Model):
    credential = models.ForeignKey(Credential, models.CASCADE, related_name="refusals")
    at = models.DateTimeField(default=timezone.now)
    route = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    code = models.CharField(max_length=40)
    reason = models.TextField()
    address = models.CharField(max_length=64)

    organization_path = "credential__organization"

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.status} on {self.route}"
