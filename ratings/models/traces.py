"""What corrections leave for players to see. A replay rewrites history, which then cannot say that it was changed."""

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
    """A player of a match that, by this revision, does not count for them: it is voided, or they were amended out."""

    pk = models.CompositePrimaryKey("playlist", "player", "at", "entry_id", "revision")
    entry_id = models.BigIntegerField()
    revision = models.ForeignKey(Revision, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")


class Shift(Trace):
    """A rating that moved when a generation was published, because something before it had changed."""

    pk = models.CompositePrimaryKey("playlist", "player", "added")
    before = models.FloatField()
    after = models.FloatField()
    cause = models.CharField(max_length=10, choices=Correction.Kind, blank=True, help_text="Empty for a mixture.")
