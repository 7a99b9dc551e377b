"""Traces tell players what corrections did. A replay rewrites their history, which then cannot show the change."""

from django.db import models

from playlists.models import Playlist
from ratings.models.ledger import Correction, Revision
from ratings.models.players import Player
from ratings.models.versions import Versioned


class Trace(Versioned):
    playlist = models.ForeignKey(Playlist, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    player = models.ForeignKey(Player, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    at = models.BigIntegerField()

    class Meta:
        abstract = True


class StruckSeat(Trace):
    """A match that a revision took out of a player's history, by voiding it or by amending them out."""

    pk = models.CompositePrimaryKey("playlist", "player", "at", "entry_id", "revision")
    entry_id = models.BigIntegerField()
    revision = models.ForeignKey(Revision, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")


class Shift(Trace):
    """A rating or rank points that moved when a generation was published, because something earlier had changed."""

    pk = models.CompositePrimaryKey("playlist", "player", "added")
    before = models.FloatField()
    after = models.FloatField()
    cause = models.CharField(
        max_length=10, choices=Correction.Kind, blank=True, help_text="This is empty for several causes."
    )


class RatingMove(models.Model):
    """What a job did to one player's rating, score and division, or what it would do if it is a dry run."""

    pk = models.CompositePrimaryKey("job_id", "playlist", "player")
    job_id = models.BigIntegerField(help_text="Corrections that are applied together share the last of their jobs.")
    playlist = models.ForeignKey(Playlist, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    player = models.ForeignKey(Player, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    before = models.FloatField(null=True)
    after = models.FloatField(null=True)
    score_before = models.FloatField(null=True)
    score = models.FloatField(null=True)
    division_before = models.TextField(null=True)
    division = models.TextField(null=True)
