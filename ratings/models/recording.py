import secrets

from django.db import models

from playlists.models import Playlist, Visibility
from ratings.models.ledger import Entry


def new_secret() -> str:
    return secrets.token_urlsafe(16)


class RecordingLink(models.Model):
    playlist = models.ForeignKey(Playlist, models.CASCADE, related_name="recording_links")
    name = models.CharField(
        max_length=60, help_text="Say where its QR code hangs, for example. Its matches show this name."
    )
    # The secret is not hashed, so that staff can print the link's QR code again.
    secret = models.CharField(max_length=22, unique=True, default=new_secret, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)

    organization_path = "playlist__owner__organization"
    deletion_path = "playlist__being_deleted"

    def __str__(self) -> str:
        return self.name

    @property
    def actor(self) -> str:
        return f"the link “{self.name}”"

    @property
    def has_a_night(self) -> bool:
        return self.playlist.nights.under_way().filter(link=self).exists()

    @property
    def leads_to_the_board(self) -> bool:
        """Return whether the link's poster and pages give out the ladder's address."""
        return self.revoked_at is None and self.playlist.visibility != Visibility.PRIVATE


class Recording(models.Model):
    entry = models.OneToOneField(Entry, models.DO_NOTHING, primary_key=True, related_name="recording")
    playlist = models.ForeignKey(Playlist, models.DO_NOTHING, related_name="+")
    link = models.ForeignKey(RecordingLink, models.DO_NOTHING, null=True, db_index=False, related_name="recordings")
    actor = models.CharField(max_length=200)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["link", "at"], name="recordings_of_a_link")]
