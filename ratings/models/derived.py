from django.db import models
from django.db.models import F, Q

from integrations.database import LargeScaleIndex
from playlists.models import Generation, Playlist, RuleSet
from ratings.engines.squish import Reset
from ratings.models.players import Player
from ratings.models.standings import ChangeRow, StoredStanding, TypedAsChangeRow, add_columns
from ratings.models.versions import Versioned, unless_replayed, unless_retired

# Always true. The board's index is partial on it, so only a query that includes it can use that
# index. Otherwise the planner takes a new playlist to be empty, and scans the whole index to look up one player.
IN_BOARD_ORDER = Q(games__gte=0)
# The same for the index by time of last match.
BY_ACTIVITY = Q(wins__gte=0)
# True of about one history row for each player and season, so an index on it lists a season's players.
FIRST_GAME_OF_A_SEASON = Q(season_games=1)


class Rating(StoredStanding):
    """A player's current standing. Filing updates the row in place, and a rebuild adds a new row."""

    retired = models.BigIntegerField(null=True, help_text="This is the first generation that no longer sees it.")

    organization_path = "playlist__owner__organization"
    deletion_path = "playlist__being_deleted"

    class Meta:
        constraints = [models.UniqueConstraint(fields=["playlist", "player", "added"], name="one_rating_a_player")]
        indexes = [
            # The last four fields let the database count a rank from the index alone.
            models.Index(
                fields=["playlist", "-score", "player", "last_played", "added", "retired", "games"],
                condition=IN_BOARD_ORDER,
                name="board_order",
            ),
            LargeScaleIndex(fields=["playlist", "last_played"], condition=BY_ACTIVITY, name="board_activity"),
            models.Index(fields=["playlist", "held"], condition=Q(held__isnull=False), name="held_divisions"),
        ]

    def __str__(self) -> str:
        return f"Rating {self.pk}"

    @classmethod
    def seen_by(cls, generation: int | F, replayed_from: int | F) -> Q:
        return unless_retired(generation)


class Change(StoredStanding, TypedAsChangeRow):  # type: ignore[metaclass]
    """A player's standing after an entry, so a replay can resume from it. Every player in a match has one."""

    class Kind(models.TextChoices):
        WIN = "W"
        LOSS = "L"
        DRAW = "D"
        UNRATED = "U"
        RESET = "S"
        ADJUSTMENT = "A"
        SEED = "E"

    pk = models.CompositePrimaryKey("playlist", "player", "at", "entry_id", "added")
    kind = models.CharField(max_length=1, choices=Kind)
    at = models.BigIntegerField()
    entry_id = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["playlist", "season"], condition=FIRST_GAME_OF_A_SEASON, name="season_players")]

    @property
    def delta(self) -> float:
        return self.rating - self.rating_before

    @classmethod
    def seen_by(cls, generation: int | F, replayed_from: int | F) -> Q:
        return unless_replayed("at", generation, replayed_from)


add_columns(Change, ChangeRow)


class ArchivedRating(StoredStanding):
    """A row of a closed season's board. Read it through `Season.board`, which picks the right generation."""

    pk = models.CompositePrimaryKey("player", "playlist", "season", "added")

    class Meta:
        indexes = [
            models.Index(fields=["playlist", "season", "added", "-score", "player", "games"], name="archive_order"),
            models.Index(
                fields=["playlist", "season", "added", "held"],
                condition=Q(held__isnull=False),
                name="archived_held_divisions",
            ),
        ]


class Season(Versioned):
    """A closed season. The open season has no row, and is whatever follows the last closed one."""

    pk = models.CompositePrimaryKey("playlist", "number", "added")
    playlist = models.ForeignKey(Playlist, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    number = models.IntegerField()
    opened_at = models.BigIntegerField()
    closed_at = models.BigIntegerField()
    entry_id = models.BigIntegerField(help_text="This entry closed it. It is 0 for a close on the calendar.")
    matches = models.IntegerField()
    rule_set = models.ForeignKey(RuleSet, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    reset = models.CharField(max_length=16, choices=[(reset.value, reset.value) for reset in Reset])

    @property
    def board(self) -> "models.QuerySet[ArchivedRating]":
        return ArchivedRating.objects.filter(playlist=self.playlist_id, season=self.number, added=self.added)

    @classmethod
    def seen_by(cls, generation: int | F, replayed_from: int | F) -> Q:
        return unless_replayed("closed_at", generation, replayed_from)


class RewrittenPlayer(models.Model):
    """A rebuild lists a player here before writing their rows, so the sweep need only look at these players."""

    pk = models.CompositePrimaryKey("generation", "player")
    generation = models.ForeignKey(Generation, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    player = models.ForeignKey(Player, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")


class StagedPlayer(models.Model):
    """An unpublished import lists the players that it created here. They are deleted if it is never published."""

    pk = models.CompositePrimaryKey("owner_id", "generation_id", "player_id")
    owner_id = models.BigIntegerField()
    generation_id = models.BigIntegerField()
    player_id = models.BigIntegerField()


class ClearedRating(models.Model):
    """A player whom a correction left without a rating. A lobby may still have the old one, and must be told."""

    pk = models.CompositePrimaryKey("playlist", "player")
    playlist = models.ForeignKey(Playlist, models.PROTECT, db_index=False, related_name="+")
    player = models.ForeignKey(Player, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")


class Tuning(models.Model):
    """When a playlist was last tuned, or evaluated without being asked."""

    playlist = models.OneToOneField(Playlist, models.CASCADE, primary_key=True, related_name="tuning")
    at = models.BigIntegerField()
    matches = models.IntegerField(help_text="The playlist had about this many then.")
    job_id = models.BigIntegerField()
    summary = models.TextField(blank=True)


class Calibration(models.Model):
    playlist = models.OneToOneField(Playlist, models.CASCADE, primary_key=True, related_name="calibration")
    base_rule_set_id = models.BigIntegerField(help_text="A re-rating changes this, and makes the fit meaningless.")
    corrected = models.BigIntegerField(default=0, help_text="This many entries had been corrected at the time.")
    through = models.BigIntegerField(help_text="The fit saw matches up to this time.")
    matches = models.IntegerField()
    confidence = models.FloatField()
    size_advantage = models.FloatField()
    advantages = models.JSONField(default=dict, help_text="Roles and parties are worth these log-odds.")
    advantages_of_the_rules = models.JSONField(default=dict, help_text="The rules already gave these points.")
    fitted_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(confidence__gte=0), name="confidence_never_flips")]
