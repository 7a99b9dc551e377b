"""What reviews have found. These tables name players only by id, and no public page reads them."""

from typing import Self

from django.db import models
from django.utils import timezone

from playlists.models import BEGINNING_OF_TIME, Playlist


class Review(models.Model):
    playlist = models.OneToOneField(Playlist, models.CASCADE, primary_key=True, related_name="review")
    through = models.BigIntegerField(default=BEGINNING_OF_TIME, help_text="Matches up to this time have been seen.")
    changed_from = models.BigIntegerField(null=True, help_text="Corrections have since changed the ledger from here.")
    seats = models.IntegerField(
        default=0, help_text="The matches that the last review read had this many players in all."
    )
    weeks = models.JSONField(default=list, help_text="These are the tallies of the latest weeks with a match.")
    first_finding = models.TextField(db_default="", default="", help_text="The admin's home page shows this.")
    reviewed_at = models.DateTimeField(null=True)


class FlagQuerySet(models.QuerySet["Flag"]):
    def about(self, owner_id: int, players: set[int]) -> list["Flag"]:
        """Return the flags that name any of these players. An owner has few, so they are all read."""
        flags = self.filter(playlist__owner=owner_id, playlist__being_deleted=False).select_related("playlist")
        rows = flags.values_list("id", "players", "others")
        named = [pk for pk, subjects, others in rows if players & {*subjects, *others}]
        return list(flags.filter(id__in=named).order_by("id"))

    def open(self) -> Self:
        return self.filter(state=Flag.State.OPEN)

    def resolve(self, state: str, actor: str, reason: str) -> int:
        return self.update(state=state, resolved_by=actor, resolved_at=timezone.now(), reason=reason)


class Flag(models.Model):
    """Evidence for a moderator. It never changes a rating."""

    class Kind(models.TextChoices):
        FARMING = "farming", "One-sided meetings"
        TRADING = "trading", "Wins taken in turn"
        THROWING = "throwing", "A run of losses"
        CARRYING = "carrying", "Wins beside one team-mate"
        LEAVING = "leaving", "Frequent leaving"
        PADDING = "padding", "Stats without wins"
        UNDERRATED = "underrated", "An underrated newcomer"

    class State(models.TextChoices):
        OPEN = "open"
        CONFIRMED = "confirmed"
        DISMISSED = "dismissed"

    playlist = models.ForeignKey(Playlist, models.CASCADE, db_index=False, related_name="flags")
    kind = models.CharField("pattern", max_length=10, choices=Kind)
    state = models.CharField(max_length=9, choices=State, default=State.OPEN)
    players = models.JSONField(help_text="These are the ids of the players whose run it is.")
    others = models.JSONField(help_text="These are the ids of their opponents or team-mates in it.")
    steps = models.JSONField(help_text="These are its matches, as the first player had them.")
    figures = models.JSONField(help_text="Each kind has its own, for its sentence.")
    first_at = models.BigIntegerField()
    last_at = models.BigIntegerField()
    evidence = models.FloatField()
    points = models.FloatField(help_text="The first player's rating moved this much in its matches.")
    severity = models.BigIntegerField(help_text="The queue is ordered by this.")
    resolved_by = models.CharField(max_length=200, blank=True)
    resolved_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True)

    objects = FlagQuerySet.as_manager()

    organization_path = "playlist__owner__organization"
    deletion_path = "playlist__being_deleted"

    class Meta:
        indexes = [models.Index(fields=["playlist", "state", "-severity", "id"], name="review_queue")]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def entry_ids(self) -> list[int]:
        return [step["entry"] for step in self.steps]
