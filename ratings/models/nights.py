from datetime import timedelta

import msgspec
from django.db import models
from django.utils import timezone
from msgspec import Struct

from playlists.models import Playlist
from ratings.models.recording import RecordingLink

# A night that nobody has touched for this long is over.
ENDS_AFTER = timedelta(hours=8)

Sides = tuple[list[int], list[int]]


class Round(Struct):
    # Matches that were recorded after this entry can be the round's.
    after_entry: int
    matches: list[Sides]
    resting: list[int]

    @property
    def playing(self) -> list[int]:
        return [player for sides in self.matches for side in sides for player in side]


class NightQuerySet(models.QuerySet["Night"]):
    def under_way(self) -> "NightQuerySet":
        return self.filter(changed_at__gt=timezone.now() - ENDS_AFTER, link__revoked_at=None)


class Night(models.Model):
    """A recording link's latest club night. It holds players' ids, and no results: those are the link's matches."""

    link = models.OneToOneField(RecordingLink, models.CASCADE, primary_key=True, related_name="night")
    playlist = models.ForeignKey(Playlist, models.CASCADE, related_name="nights")
    after_entry = models.BigIntegerField(help_text="Matches that were recorded after this entry are the night's.")
    tables = models.PositiveSmallIntegerField()
    side_size = models.PositiveSmallIntegerField()
    present = models.JSONField(default=list)
    stored_rounds = models.JSONField(default=list)
    draws = models.IntegerField(default=0, help_text="This counts the rounds drawn, so that two phones draw only one.")
    changed_at = models.DateTimeField(auto_now=True)

    objects = NightQuerySet.as_manager()

    @property
    def rounds(self) -> list[Round]:
        return msgspec.convert(self.stored_rounds, list[Round])
