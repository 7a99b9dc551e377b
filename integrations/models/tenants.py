from typing import ClassVar, Self, TypeVar

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q

from integrations import limits


class Installation(models.Model):
    player_key_fingerprint = models.CharField(max_length=64)
    one_time_password_hash = models.CharField(max_length=128, blank=True)
    probed_at = models.BigIntegerField(default=0, help_text="The health check rewrites this, to see that it can write.")


class Organization(models.Model):
    """A tenant: its staff and credentials can reach no other organization's data."""

    slug = models.SlugField(unique=True, help_text="Commands use this name for it.")
    name = models.CharField(max_length=120)
    staff = models.ManyToManyField(settings.AUTH_USER_MODEL, through="Membership", related_name="organizations")
    requires_two_factor = models.BooleanField(
        "require two-factor sign-in",
        default=False,
        db_default=False,
        help_text="Every member must then set up an authenticator app before they can do anything else.",
    )
    rate_limit = models.PositiveIntegerField(
        default=0,
        db_default=0,
        help_text="All of its credentials together may make this many requests a minute. Use 0 for no limit.",
    )
    suspended = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Its API, recording links and public pages stop, and its members can only look. Nothing is deleted.",
    )
    being_deleted = models.BooleanField(default=False, editable=False)

    organization_path = "pk"
    deletion_path = "being_deleted"

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name


class Owner(models.Model):
    """An app, or one of an app's servers. Playlists, players and ratings belong to an owner."""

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
        if self.pk is None:
            others = Owner.objects.filter(organization=self.organization_id)
            limits.check_limit(others, limits.MAX_APPS_AND_SERVERS, "An organization has at most {} apps and servers.")

    @property
    def kind(self) -> str:
        return "server" if self.app_id else "app"

    @property
    def key_scope(self) -> str:
        """The name, such as `app:7`, that this owner's player keys are derived from."""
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


class Tombstone(models.Model):
    """What outlives a deletion, so that restoring a backup undoes no erasure and lets nobody back in.

    It holds ids and digests, and no name or secret. A backup of one organization leaves it out.
    """

    organization = models.BigIntegerField(primary_key=True)
    erased_players = models.JSONField(default=list)
    access = models.JSONField(
        default=dict, encoder=DjangoJSONEncoder, help_text="By table and row, what gave access at the deletion."
    )
