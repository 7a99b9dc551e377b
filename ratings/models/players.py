import re
import secrets

from django.db import models
from django.db.models import Q

from integrations.database import IdentifierField
from integrations.models import Owner
from integrations.player_keys import digest
from integrations.times import SECOND
from ratings.models.causes import Cause, VoidedBy
from ratings.models.hidden_keys import hides_keys
from ratings.models.names import TERM_LENGTH, tidy

STAND_IN = re.compile("erased:([0-9a-f]{16})")
LABEL_DIGITS = 6


def stand_in(public_id: str) -> str:
    return f"erased:{public_id}"


def new_public_id() -> str:
    return secrets.token_hex(8)


def key_digest(owner: Owner, key: str) -> str:
    return digest(f"erased key\x1f{owner.key_scope}\x1f{key}")


class Player(models.Model):
    """The ledger refers to a player by this row's id, so an erasure blanks the row and keeps it."""

    # Rows that filing writes have no foreign key constraints: checking one locks the row it points to,
    # which every filing would then share.
    owner = models.ForeignKey(
        Owner, models.PROTECT, db_constraint=False, db_index=False, related_name="players", verbose_name="app or server"
    )
    key = IdentifierField(max_length=64, null=True)
    name = models.CharField(max_length=64, blank=True)
    named_at = models.BigIntegerField(
        null=True, editable=False, help_text="The name was right at this time, so an older one does not replace it."
    )
    public_name = models.CharField(
        max_length=64, db_default="", editable=False, help_text="This is empty if pages hide the name."
    )
    search_name = models.TextField(db_default="", editable=False)
    public_id = models.CharField(max_length=16, default=new_public_id, editable=False)
    hidden = models.BooleanField(default=False, help_text="The pages and the API keep their place, but not their name.")
    banned = models.BooleanField(db_default=False, default=False, help_text="A banned player has no rank on any board.")
    banned_until = models.BigIntegerField(null=True, editable=False, help_text="This is null for a ban without an end.")
    erased_digests = models.JSONField(
        null=True, editable=False, help_text="An import recognizes an erased player's keys and names by these."
    )
    merged_into = models.ForeignKey("self", models.DO_NOTHING, null=True, db_index=False, related_name="aliases")

    organization_path = "owner__organization"
    deletion_path = "owner__being_deleted"

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "key"], name="one_player_a_key"),
            models.UniqueConstraint(fields=["public_id"], name="one_player_a_public_id"),
        ]
        indexes = [
            models.Index(fields=["merged_into"], condition=Q(merged_into__isnull=False), name="aliases"),
            models.Index(fields=["owner"], condition=Q(merged_into__isnull=False), name="aliases_of_an_owner"),
            models.Index(fields=["owner", "id"], condition=Q(banned=True), name="banned_players"),
            models.Index(fields=["owner", "id"], condition=Q(hidden=True), name="hidden_players"),
        ]

    def __str__(self) -> str:
        if self.key and hides_keys(self.owner_id):
            return self.label_if_shown
        return tidy(self.name) or self.key or "Erased player"

    @property
    def label_if_shown(self) -> str:
        """A name that never holds the key."""
        return self.public_name or f"Player {self.public_id[:LABEL_DIGITS]}"

    @property
    def erased(self) -> bool:
        return self.key is None

    @property
    def ban_ends_in_seconds(self) -> int | None:
        return None if self.banned_until is None else self.banned_until // SECOND

    @property
    def name_for_callers(self) -> str | None:
        """Return the name that the API gives out. A hidden player has none, since a bot may publish it."""
        return None if self.hidden else self.name or None

    @property
    def handle(self) -> str:
        """Return the key. An erased player gets a stand-in, so that an export or amendment can refer to them."""
        return self.key or stand_in(self.public_id)

    @property
    def person(self) -> "Player":
        return self.merged_into or self

    def ids_of_all_keys(self) -> list[int]:
        """Return the ids of this person and of every key that was merged into them."""
        return [self.person_id, *self.person.aliases.values_list("id", flat=True)]

    @property
    def person_id(self) -> int:
        """Return the id that this player's ratings are stored under."""
        return self.merged_into_id or self.pk


class PlayerBan(models.Model):
    """A ban that stands. A player's `banned` and `banned_until` follow from the bans of all of their keys."""

    owner = models.ForeignKey(Owner, models.PROTECT, related_name="+")
    player = models.ForeignKey(Player, models.DO_NOTHING, db_constraint=False, related_name="+")
    source = models.BigIntegerField(help_text="This is the id of the correction that banned them.")
    until = models.BigIntegerField(null=True, db_index=True)

    @property
    def cause(self) -> Cause:
        return Cause(VoidedBy.A_BAN, self.source, self.player_id)


class OtherName(models.Model):
    """A name that a player once had, or that a file or a late result gave them. An erasure looks for these too."""

    pk = models.CompositePrimaryKey("player", "name")
    owner = models.ForeignKey(Owner, models.DO_NOTHING, db_constraint=False, related_name="+")
    player = models.ForeignKey(
        Player, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="other_names"
    )
    name = models.CharField(max_length=64)


class NameTerm(models.Model):
    """A search index that finds a name by the start of any of its words."""

    pk = models.CompositePrimaryKey("owner", "term", "is_whole", "player")
    owner = models.ForeignKey(Owner, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    player = models.ForeignKey(Player, models.DO_NOTHING, db_constraint=False, related_name="+")
    term = IdentifierField(max_length=TERM_LENGTH)
    is_whole = models.BooleanField()
