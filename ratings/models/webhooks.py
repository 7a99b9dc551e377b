import secrets
from base64 import b64encode
from urllib.parse import urlsplit

from django.db import models

from integrations.models import Owner


def new_signing_secret() -> str:
    return "whsec_" + b64encode(secrets.token_bytes(32)).decode()


class Webhook(models.Model):
    class Format(models.TextChoices):
        JSON = "json", "Signed JSON, for your own program"
        DISCORD = "discord", "Messages in a Discord channel"

    owner = models.ForeignKey(Owner, models.CASCADE, related_name="webhooks", verbose_name="app or server")
    name = models.CharField(
        max_length=60, blank=True, help_text="Name it after the channel that it posts to, for example."
    )
    # Anybody who has a Discord URL can post to it, so the URL is treated as a secret in pages and logs.
    url = models.CharField("URL", max_length=2000)
    format = models.CharField(max_length=10, choices=Format)
    # Ids, not a relation. Empty means all playlists, so deleting a playlist must not empty the list.
    playlists = models.JSONField(default=list, blank=True)
    types = models.JSONField(default=list, blank=True)
    secret = models.CharField(max_length=64, default=new_signing_secret, editable=False)
    old_secret = models.CharField(max_length=64, editable=False)
    old_secret_until = models.BigIntegerField(default=0, editable=False)

    position = models.BigIntegerField(default=0, editable=False, help_text="Events up to this number are done.")
    missed = models.BigIntegerField(
        default=0, editable=False, help_text="This many events were deleted before they were sent."
    )
    why_paused = models.CharField(max_length=200, editable=False)
    wants_test = models.BooleanField(default=False, editable=False)
    failures = models.IntegerField(default=0, editable=False)
    stuck_on = models.BigIntegerField(null=True, editable=False, help_text="The event with this number is failing.")
    refusals = models.IntegerField(default=0, editable=False, help_text="Discord refused this many messages in a row.")
    # Nothing is sent between these two times. They mark a worker's lease, or the wait after a failure.
    held_from = models.BigIntegerField(default=0, editable=False)
    held_until = models.BigIntegerField(default=0, editable=False)
    holder = models.CharField(max_length=32, editable=False)

    organization_path = "owner__organization"
    deletion_path = "owner__being_deleted"

    def __str__(self) -> str:
        return self.name or self.host

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def takes(self, event_type: str, playlist_id: int | None) -> bool:
        is_of_its_playlists = not self.playlists or playlist_id is None or playlist_id in self.playlists
        return is_of_its_playlists and (not self.types or event_type in self.types)


class Delivery(models.Model):
    class Outcome(models.TextChoices):
        DELIVERED = "delivered", "Delivered"
        FAILED = "failed", "Failed"
        REFUSED = "refused", "Refused and passed over"
        SKIPPED = "skipped", "Skipped"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    at = models.DateTimeField()
    event_type = models.CharField(max_length=20)
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.FAILED)
    status = models.IntegerField(null=True, help_text="This is null if there was no answer.")
    answer = models.CharField(max_length=200)
