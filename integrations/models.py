from datetime import datetime, timedelta
from typing import ClassVar, Self, TypeVar

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone

from integrations.addresses import parse_networks

DEFAULT_RATE_LIMIT = 6000
EXPIRY_WARNING = timedelta(days=30)


class Installation(models.Model):
    """This table has a single row, which describes the database as a whole."""

    player_key_fingerprint = models.CharField(max_length=64)
    one_time_password_hash = models.CharField(max_length=128, blank=True)
    probed_at = models.BigIntegerField(default=0, help_text="The health check rewrites this, to see that it can write.")


class Organization(models.Model):
    """An organization is a tenant: its staff and credentials can reach no other organization's data."""

    slug = models.SlugField(unique=True, help_text="Commands use this name for it.")
    name = models.CharField(max_length=120)
    staff = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="organizations",
        limit_choices_to={"is_staff": True},
        help_text="These users, who need staff status, run this organization and see nothing of any other.",
    )
    being_deleted = models.BooleanField(default=False, editable=False)

    organization_path = "pk"
    deletion_path = "being_deleted"

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name


class Owner(models.Model):
    """An owner is an app, or one of an app's servers. Playlists, players and ratings belong to an owner."""

    organization = models.ForeignKey(Organization, models.PROTECT, related_name="owners")
    app = models.ForeignKey("App", models.PROTECT, null=True, related_name="servers")
    slug = models.SlugField(db_index=False, help_text="Commands use this name for it.")
    name = models.CharField(max_length=120)
    being_deleted = models.BooleanField(default=False, editable=False)

    organization_path = "organization"
    deletion_path = "being_deleted"

    class Meta:
        verbose_name = "app or server"
        verbose_name_plural = "apps and servers"
        constraints = [
            models.UniqueConstraint(fields=["organization", "slug"], condition=Q(app=None), name="one_app_a_slug"),
            models.UniqueConstraint(fields=["app", "slug"], name="one_server_a_slug"),
        ]

    def __str__(self) -> str:
        return " / ".join(part.slug for part in (self.organization, self.app, self) if part)

    def clean(self) -> None:
        if self.app:
            self.organization = self.app.organization
        same_slug = Owner.objects.filter(organization=self.organization_id, app=self.app, slug=self.slug)
        if same_slug.exclude(pk=self.pk).exists():
            raise ValidationError({"slug": "This slug is taken."})

    @property
    def kind(self) -> str:
        return "server" if self.app_id else "app"

    @property
    def key_scope(self) -> str:
        """Return the name, such as `app:7`, that this owner's player keys are derived from."""
        return f"{self.kind}:{self.pk}"


OwnerT = TypeVar("OwnerT", bound=Owner)


class OwnersOfKind(models.Manager[OwnerT]):
    def get_queryset(self) -> models.QuerySet[OwnerT]:
        return super().get_queryset().filter(app__isnull=self.model is App)


class App(Owner):
    objects: ClassVar[OwnersOfKind[Self]] = OwnersOfKind()

    class Meta:
        proxy = True


class Server(Owner):
    objects: ClassVar[OwnersOfKind[Self]] = OwnersOfKind()

    class Meta:
        proxy = True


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

    @property
    def status(self) -> str:
        if self.revoked_at:
            return "revoked"
        if self.expires_at and self.expires_at <= timezone.now() + EXPIRY_WARNING:
            return "expired" if self.expires_at <= timezone.now() else "expires soon"
        return "active"

    def limit_to_expiry(self, moment: datetime) -> datetime:
        """Return the moment, or the credential's expiry if that comes first."""
        return min(moment, self.expires_at) if self.expires_at else moment


class Token(models.Model):
    """A token is a credential's secret, stored as its SHA-256. After a rotation, a credential has several."""

    digest = models.CharField(max_length=64, primary_key=True)
    credential = models.ForeignKey(Credential, models.CASCADE, related_name="tokens")
    retires_at = models.DateTimeField(null=True)


class Usage(models.Model):
    """This records how much of a credential's rate limit the workers have reserved in its latest clock minute."""

    credential = models.OneToOneField(Credential, models.CASCADE, primary_key=True, related_name="usage")
    minute = models.BigIntegerField()
    reserved = models.BigIntegerField()
    seen_at = models.BigIntegerField(help_text="It was last used within a minute of this Unix time.")


class Nonce(models.Model):
    digest = models.UUIDField(primary_key=True, help_text="This is a hash of the credential and the nonce.")
    request_digest = models.UUIDField()
    answer = models.TextField(help_text="This JSON is kept when a retry could not work it out again.")
    spent_at = models.BigIntegerField(db_index=True)


class RefusalCount(models.Model):
    """This counts all of a credential's refusals in a minute, including those that a flood keeps out of the log."""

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
