"""The ledger records what happened. A correction adds rows to it, and never overwrites a result."""

from typing import Any, ClassVar, Self

import msgspec
from django.db import models
from django.db.models import Q

from integrations.database import IdentifierField
from integrations.models import Owner
from integrations.times import NEVER, shown_in
from playlists.models import Playlist, RuleSet
from ratings.engines.base import Elsewhere
from ratings.models.causes import Cause
from ratings.models.jobs import Job
from ratings.models.players import Player
from ratings.models.versions import Versioned, VersionedQuerySet

# The `added` of a late result that is on record and waits to be rated. No generation sees it yet.
WAITING = NEVER
# The same as asking for the kind. PostgreSQL without statistics expects almost no rows of any one kind,
# and would then sort a whole ledger to find its latest matches.
IS_A_MATCH = Q(match_id__isnull=False)
# An entry's states sort from counting to voided. These two conditions each have an index. They are ranges because
# PostgreSQL without statistics expects "not equal" to leave out nothing, and would see no gain in those indexes.
MAY_COUNT = Q(state__lt="V")
MAY_BE_VOIDED = Q(state__gt="C")


class Entry(Versioned):
    """A match as it was filed, a season closed by hand, or an adjustment, which may be a seed.

    Entries are ordered by (at, id).
    """

    class Kind(models.TextChoices):
        MATCH = "M"
        CLOSE = "S"
        ADJUSTMENT = "A"

    class State(models.TextChoices):
        """A copy of what the entry's latest revision says, so that an index can leave voided matches out."""

        COUNTS = "C"
        # A rebuild has revised the entry, so generations may disagree. The next sweep settles it.
        UNSETTLED = "U"
        VOIDED = "V"

    playlist = models.ForeignKey(Playlist, models.PROTECT, db_constraint=False, db_index=False, related_name="entries")
    at = models.BigIntegerField()
    kind = models.CharField(max_length=1, choices=Kind)
    match_id = IdentifierField(max_length=128, null=True)
    body = models.TextField(help_text="This is a Result or an Adjustment as JSON.")
    state = models.CharField(max_length=1, choices=State, db_default=State.COUNTS)
    rule_set = models.ForeignKey(RuleSet, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    correction = models.ForeignKey(
        "Correction", models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )

    organization_path = "playlist__owner__organization"
    deletion_path = "playlist__being_deleted"

    class Meta:
        constraints = [models.UniqueConstraint(fields=["playlist", "match_id"], name="one_match_an_id")]
        indexes = [
            models.Index(fields=["playlist", "at", "id"], name="ledger_order"),
            models.Index(fields=["playlist", "at", "id"], condition=IS_A_MATCH & MAY_COUNT, name="matches_not_voided"),
            models.Index(fields=["playlist", "at", "id"], condition=MAY_BE_VOIDED, name="entries_perhaps_voided"),
            models.Index(fields=["playlist"], condition=Q(state="U"), name="unsettled_entries"),
            models.Index(fields=["correction"], condition=Q(match_id=None), name="entries_of_a_correction"),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {shown_in(self.at, self.playlist.rules.zone)}"


class PublishedMatches(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return VersionedQuerySet(self.model).published().filter(IS_A_MATCH)


class Match(Entry):
    objects: ClassVar[models.Manager[Self]] = PublishedMatches()

    class Meta:
        proxy = True
        verbose_name_plural = "matches"


class Revision(Versioned):
    """How an entry reads after a correction. The latest one that a generation sees counts."""

    # With this action, a file moves an entry by a few microseconds to keep its rows in order. Nobody is shown that.
    REORDER = "reorder"

    playlist = models.ForeignKey(Playlist, models.PROTECT, related_name="revisions")
    entry = models.ForeignKey(Entry, models.DO_NOTHING, db_index=False, related_name="revisions")
    correction = models.ForeignKey("Correction", models.DO_NOTHING, related_name="revisions")
    action = models.CharField(
        max_length=10, blank=True, db_default="", help_text="An import or its undoing sets void, restore or amend."
    )
    voided = models.BooleanField()
    stored_causes = models.JSONField(default=list, help_text="These are the causes that void the entry now.")
    body = models.TextField(blank=True, help_text="This is the amended Result. It is empty for the one filed.")
    moved_from = models.BigIntegerField(null=True, help_text="The match had this time before the amendment.")

    class Meta:
        indexes = [
            models.Index(fields=["entry", "added", "id"], name="revisions_of_an_entry"),
            models.Index(fields=["playlist", "entry"], condition=~Q(body=""), name="amendments"),
        ]

    @property
    def causes(self) -> frozenset[Cause]:
        return msgspec.convert(self.stored_causes, frozenset[Cause])


class Start(Versioned):
    """A newcomer's rating on another playlist, at their first match here. It outlives a void of that match."""

    pk = models.CompositePrimaryKey("playlist", "player", "added")
    playlist = models.ForeignKey(Playlist, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    player = models.ForeignKey(Player, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    at = models.BigIntegerField(help_text="It applies to a first match at this time or later.")
    lead = models.FloatField()
    deviation = models.FloatField()

    @property
    def elsewhere(self) -> Elsewhere:
        return Elsewhere(self.lead, self.deviation)


class CorrectionQuerySet(models.QuerySet["Correction"]):
    def made_here(self) -> Self:
        """Leave out the records that came with an imported history."""
        return self.filter(added=0)

    def requested(self) -> Self:
        """Keep the corrections that have been applied here or are waiting to be, and no draft or failed one."""
        return self.made_here().filter(job__isnull=False).exclude(job__state=Job.State.FAILED)

    def waiting(self) -> Self:
        return self.requested().filter(job__finished_at=None)


class Correction(models.Model):
    """Who asked for a change to the past, when and why. Without a job it is only a draft.

    Each kind has a class in `ratings.corrections.kinds`, which gives `arguments` their types and their meaning.
    """

    class Kind(models.TextChoices):
        VOID = "void"
        RESTORE = "restore"
        AMEND = "amend"
        ADJUST = "adjust"
        SEED = "seed", "Seed ratings"
        BAN = "ban"
        UNBAN = "unban", "Lift a ban"
        MERGE = "merge"
        ERASE = "erase"
        CLOSE = "close", "Close season"
        CALENDAR = "calendar", "Close season on the calendar"
        FINALIZE = "finalize", "Make a season final"
        RERATE = "rerate", "Re-rate"
        RECOMPUTE = "recompute"
        IMPORT = "import"
        UNDO = "undo", "Undo an import"
        LATE = "late", "Late result"

    owner = models.ForeignKey(Owner, models.PROTECT, related_name="corrections", verbose_name="app or server")
    playlist = models.ForeignKey(Playlist, models.CASCADE, null=True, related_name="corrections")
    kind = models.CharField(max_length=10, choices=Kind)
    entry = models.ForeignKey(Entry, models.DO_NOTHING, null=True, related_name="+")
    player = models.ForeignKey(Player, models.DO_NOTHING, null=True, related_name="+")
    arguments = models.JSONField(default=dict, help_text="Only a draft's newcomers appear here by name.")
    actor = models.CharField("by", max_length=200)
    reason = models.TextField(blank=True)
    at = models.BigIntegerField(default=0)
    latest_entry_id = models.BigIntegerField(default=NEVER, help_text="This was the last entry at the request.")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="corrections")
    preview = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    flag = models.ForeignKey("Flag", models.SET_NULL, null=True, related_name="corrections")
    added = models.BigIntegerField(default=0, help_text="This is 0 unless it came with an imported history.")

    objects = CorrectionQuerySet.as_manager()

    organization_path = "owner__organization"
    deletion_path = "playlist__being_deleted"

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def came_with_an_import(self) -> bool:
        return self.added != 0

    @property
    def kind_for_a_match(self) -> str:
        """Return what one match's record calls this correction. To a match, a ban is a void."""
        as_seen_by_a_match: dict[str, str] = {self.Kind.BAN: self.Kind.VOID, self.Kind.UNBAN: self.Kind.RESTORE}
        return as_seen_by_a_match.get(self.kind, self.kind)
