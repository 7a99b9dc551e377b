"""A closed season's results can be made final, so that rewards rest on something that no correction changes."""

from django.db import models

from playlists.models import Playlist
from ratings.models.players import Player
from ratings.models.versions import Versioned


class FinalSeason(Versioned):
    """Its number and its dates never change. Its `added` is WAITING until all of its results are written."""

    playlist = models.ForeignKey(Playlist, models.PROTECT, related_name="final_seasons")
    number = models.IntegerField("season")
    # These two are unknown for a season that came from an export of release 0.3.0.
    previous_close = models.BigIntegerField(null=True)
    opened_at = models.BigIntegerField(null=True)
    closed_at = models.BigIntegerField()
    at = models.BigIntegerField(help_text="It was made final at this time.")
    actor = models.CharField("by", max_length=200)
    players = models.IntegerField(default=0)
    corrections_since = models.IntegerField(db_default=0, default=0, help_text="This many may have changed the season.")
    corrections_compared = models.IntegerField(null=True, help_text="`differences` allows for this many of them.")
    differences = models.CharField(
        max_length=16, db_default="", default="", help_text="This is a digest of what would now differ, if anything."
    )
    differing = models.IntegerField(db_default=0, default=0, help_text="This many rows would now differ.")
    in_another_division = models.IntegerField(db_default=0, default=0)
    first_differing = models.JSONField(default=list, help_text="These are the players of the first such rows.")
    settled_differences = models.CharField(
        max_length=16, db_default="", default="", help_text="An owner has dealt with these."
    )

    organization_path = "playlist__owner__organization"
    deletion_path = "playlist__being_deleted"

    class Meta:
        verbose_name = "season's final results"
        verbose_name_plural = "final results"
        constraints = [models.UniqueConstraint(fields=["playlist", "number", "added"], name="one_final_a_season")]

    def __str__(self) -> str:
        return f"Season {self.number} of {self.playlist.name}"

    @property
    def is_compared(self) -> bool:
        return self.corrections_compared == self.corrections_since

    @property
    def needs_attention(self) -> bool:
        return self.differences not in ("", self.settled_differences)


def note_a_correction(**which: object) -> None:
    """Have these final seasons compared with the corrected history again."""
    FinalSeason.objects.filter(**which).update(corrections_since=models.F("corrections_since") + 1)


class FinalResult(models.Model):
    """One row of a final board. The player stays as they were then, even after a merge."""

    pk = models.CompositePrimaryKey("season", "position")
    season = models.ForeignKey(
        FinalSeason, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="results"
    )
    player = models.ForeignKey(Player, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    score = models.FloatField()
    rating = models.FloatField()
    deviation = models.FloatField()
    position = models.IntegerField(help_text="This many rows come before it.")
    rank = models.IntegerField(null=True)
    games = models.IntegerField()
    wins = models.IntegerField()
    losses = models.IntegerField()
    division = models.CharField(max_length=32, blank=True)
    best_division = models.CharField(max_length=32, blank=True)

    class Meta:
        indexes = [models.Index(fields=["player", "season"], name="final_results_of_a_player")]

    @property
    def draws(self) -> int:
        return self.games - self.wins - self.losses
