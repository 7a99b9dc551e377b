from functools import lru_cache

import msgspec
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from integrations.models import Owner
from playlists.rules import Rules, read_rules

# Earlier than any time that a ledger can hold.
BEGINNING_OF_TIME = -(2**62)


@lru_cache(maxsize=1024)
def stored_rules(settings_json: str) -> Rules:
    return read_rules(msgspec.json.decode(settings_json))


class Visibility(models.TextChoices):
    PRIVATE = "private"
    UNLISTED = "unlisted"
    PUBLISHED = "published"


class Playlist(models.Model):
    owner = models.ForeignKey(
        Owner, models.PROTECT, related_name="playlists", db_index=False, verbose_name="app or server"
    )
    slug = models.CharField("id", max_length=64)
    name = models.CharField(max_length=120)
    game = models.CharField(max_length=64, blank=True)
    teams = models.PositiveSmallIntegerField(default=2, validators=[MinValueValidator(2), MaxValueValidator(64)])
    team_size = models.PositiveSmallIntegerField(default=1, validators=[MinValueValidator(1), MaxValueValidator(64)])
    published = models.BooleanField(default=False, help_text="Anybody can read this playlist's pages.")
    unlisted_key = models.CharField(
        max_length=22,
        null=True,
        unique=True,
        editable=False,
        help_text="Anybody who has this secret can read the pages.",
    )
    declared = models.JSONField(default=dict, editable=False, help_text="A lobby last sent this to rating/define.")
    import_layout = models.JSONField(
        default=dict, editable=False, help_text="Its last sheet was read with these options."
    )
    rule_set = models.ForeignKey("RuleSet", models.DO_NOTHING, related_name="+", editable=False)
    generation = models.ForeignKey("Generation", models.DO_NOTHING, related_name="+", editable=False)
    watermark = models.BigIntegerField(
        default=BEGINNING_OF_TIME, editable=False, help_text="Every new filing is dated after this."
    )
    needs_replay = models.BooleanField(default=False, editable=False, help_text="An upgrade has dropped its ratings.")
    being_deleted = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    organization_path = "owner__organization"
    deletion_path = "being_deleted"

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "slug"], name="one_playlist_an_id")]

    def __str__(self) -> str:
        return f"{self.name} ({self.owner})"

    @property
    def rules(self) -> Rules:
        return self.rule_set.rules

    @property
    def visibility(self) -> Visibility:
        if self.published:
            return Visibility.PUBLISHED
        return Visibility.UNLISTED if self.unlisted_key else Visibility.PRIVATE

    @property
    def address(self) -> str:
        """What identifies the playlist in the URLs of its pages: its unlisted key, or else its id."""
        return self.unlisted_key if self.unlisted_key and not self.published else str(self.pk)


class RuleSet(models.Model):
    """One version of a playlist's rules. It never changes, and a later version has a higher id."""

    playlist = models.ForeignKey(Playlist, models.CASCADE, related_name="rule_sets")
    version = models.PositiveIntegerField()
    settings_json = models.TextField()
    since = models.BigIntegerField(help_text="Seasons that end after this microsecond use these rules.")
    added = models.BigIntegerField(default=0, help_text="This is the first generation that may use it.")
    actor = models.CharField(max_length=200)
    reason = models.TextField(blank=True, db_default="", help_text="It is given if the settings came from a fit.")
    supersedes = models.BigIntegerField(null=True, help_text="This is a copy of that version, made by a re-rating.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["playlist", "version"], name="one_rule_set_a_version")]

    def __str__(self) -> str:
        return f"Version {self.version}"

    @property
    def rules(self) -> Rules:
        return stored_rules(self.settings_json)


class Generation(models.Model):
    """One version of a playlist's ledger and ratings.

    A later one has a higher id. `ratings.models.versions` says which rows each generation sees.
    """

    playlist = models.ForeignKey(Playlist, models.CASCADE, related_name="generations")
    base_rule_set = models.ForeignKey(
        RuleSet, models.DO_NOTHING, related_name="+", help_text="These rules replace all earlier versions."
    )
    horizon = models.BigIntegerField(
        default=BEGINNING_OF_TIME, help_text="Calendar boundaries up to here have been applied."
    )
    season = models.PositiveIntegerField(default=1, help_text="This is the number of the open season.")
    replayed_from = models.BigIntegerField(
        default=BEGINNING_OF_TIME, help_text="It replaces all that was derived from this time on."
    )
    corrected = models.BigIntegerField(
        default=0, help_text="Corrections have added or changed this many entries so far."
    )
