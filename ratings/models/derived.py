"""What follows from the ledger. Any of it can be thrown away and replayed."""

from django.db import models
from django.db.models import Q

from playlists.models import Generation, Playlist, RuleSet
from ratings.models.players import Player

# Always true. Only a query that says so can use the board's index, and so a look-up by player cannot: the planner
# would otherwise walk that index whole for a new generation, which it takes to be empty.
IN_BOARD_ORDER = Q(games__gte=0)


class OfPlayer(models.Model):
    generation = models.ForeignKey(Generation, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    player = models.ForeignKey(Player, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    rating = models.FloatField()
    deviation = models.FloatField()
    volatility = models.FloatField()

    class Meta:
        abstract = True


class BoardRow(OfPlayer):
    """`ratings.ledger.applying.Standing` is the same row as the engines see it."""

    score = models.FloatField(help_text="What the board orders by.")
    peak = models.FloatField(help_text="The best rating since the last reset.")
    best = models.FloatField(help_text="The best rating ever.")
    day_change = models.FloatField(help_text="The sum of the changes on their latest day of play.")
    last_played = models.BigIntegerField()
    games = models.IntegerField()
    season_games = models.IntegerField()
    wins = models.IntegerField()
    losses = models.IntegerField()
    draws = models.IntegerField()
    form = models.CharField(max_length=5, help_text="The latest outcomes, oldest first.")

    class Meta:
        abstract = True


class Rating(BoardRow):
    organization_path = "generation__playlist__owner__organization"

    class Meta:
        constraints = [models.UniqueConstraint(fields=["generation", "player"], name="one_rating_a_player")]
        # With `games`, a rank is counted from the index alone.
        indexes = [
            models.Index(
                fields=["generation", "-score", "player", "games"], condition=IN_BOARD_ORDER, name="board_order"
            )
        ]

    def __str__(self) -> str:
        return f"Rating {self.pk}"


class ArchivedRating(BoardRow):
    pk = models.CompositePrimaryKey("player", "generation", "season")
    season = models.IntegerField()

    class Meta:
        indexes = [models.Index(fields=["generation", "season", "-score", "player", "games"], name="archive_order")]


class Change(OfPlayer):
    """One player's before and after, for one entry. Every player that a live match lists has one."""

    class Kind(models.TextChoices):
        WIN = "W"
        LOSS = "L"
        DRAW = "D"
        UNRATED = "U"
        RESET = "S"
        ADJUSTMENT = "A"

    pk = models.CompositePrimaryKey("generation", "player", "at", "entry_id")
    at = models.BigIntegerField()
    entry_id = models.BigIntegerField(help_text="0 for a close on the calendar, which needs no entry.")
    rating_before = models.FloatField()
    deviation_before = models.FloatField()
    volatility_before = models.FloatField()
    rule_set = models.ForeignKey(RuleSet, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    season = models.IntegerField()
    kind = models.CharField(max_length=1, choices=Kind)
    figures = models.TextField(help_text="JSON: what the engine made the change from.")

    @property
    def delta(self) -> float:
        return self.rating - self.rating_before


class Season(models.Model):
    """A closed season. The open one is whatever follows the last of these."""

    pk = models.CompositePrimaryKey("generation", "number")
    generation = models.ForeignKey(Generation, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    number = models.IntegerField()
    opened_at = models.BigIntegerField()
    closed_at = models.BigIntegerField()
    matches = models.IntegerField()
    rule_set = models.ForeignKey(RuleSet, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")


class ClearedRating(models.Model):
    """A player whom a correction left without a rating. A lobby may still hold one, and never forgets it."""

    pk = models.CompositePrimaryKey("playlist", "player")
    playlist = models.ForeignKey(Playlist, models.PROTECT, db_index=False, related_name="+")
    player = models.ForeignKey(Player, models.DO_NOTHING, db_index=False, related_name="+")


class Calibration(models.Model):
    """The latest fit of a playlist's forecasts to its results."""

    playlist = models.OneToOneField(Playlist, models.CASCADE, primary_key=True, related_name="calibration")
    base_rule_set_id = models.BigIntegerField(help_text="A re-rating changes this, and makes the fit meaningless.")
    generation_id = models.BigIntegerField()
    through = models.BigIntegerField(help_text="The fit saw matches up to this time.")
    matches = models.IntegerField()
    confidence = models.FloatField()
    size_advantage = models.FloatField()
    fitted_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(confidence__gte=0), name="confidence_never_flips")]
