"""Events name players only by id, so an erasure need not edit them."""

from django.db import models

from integrations.models import Owner
from playlists.models import Playlist


class Event(models.Model):
    class Type(models.TextChoices):
        MATCH = "match.rated", "A match was rated"
        PLACED = "player.placed", "A player finished their placement games"
        DIVISION = "division.changed", "A player changed division"
        BANNED = "player.banned", "A player was banned"
        UNBANNED = "player.unbanned", "A ban was lifted, or ended"
        CORRECTION = "correction.applied", "A correction was applied"
        SEASON = "season.closed", "A season closed"
        TUNED = "rules.tuned", "The playlist tuned its rules"

    owner = models.ForeignKey(Owner, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    playlist = models.ForeignKey(
        Playlist, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )
    type = models.CharField(max_length=20, choices=Type)
    at = models.BigIntegerField()
    data = models.TextField()
    number = models.BigIntegerField(null=True, help_text="It gets this place in the feed once it has committed.")

    class Meta:
        indexes = [models.Index(fields=["owner", "number"], name="feed_order")]


class Feed(models.Model):
    """The last event number that an owner's feed has assigned, and the last that it has deleted."""

    owner = models.OneToOneField(Owner, models.CASCADE, primary_key=True, related_name="+")
    numbered = models.BigIntegerField(default=0)
    pruned = models.BigIntegerField(default=0)
    old_since = models.BigIntegerField(
        null=True, help_text="Since this time, it has had events that are due for deletion."
    )
