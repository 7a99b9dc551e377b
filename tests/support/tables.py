"""This says what deleting, re-dating, sweeping and erasing do to each table.

A test fails until a new table has a line in `TABLES`. Answer the four questions in `Table`, and do what each one says.
"""

from enum import Enum, Flag, auto
from typing import Any, NamedTuple

from django.contrib.admin.models import LogEntry

from integrations import models as tenants
from playlists.models import Generation, Playlist, RuleSet
from ratings import models


class Deleted(Flag):
    # `deleting.py` lists these tables, and deletes their rows in chunks. Choose this if a table can be large.
    WITH_PLAYLIST = auto()
    WITH_OWNER = auto()
    WITH_EITHER = WITH_PLAYLIST | WITH_OWNER
    # Django deletes these rows along with a playlist, an owner, a credential or an organization.
    BY_CASCADE = auto()
    # `deleting.py` has a step of its own for this table.
    DIRECTLY = auto()
    NEVER = auto()


class Times(Enum):
    NONE = auto()
    REDATED = auto()
    # A time in the future does no lasting harm here. It is only shown, or its reader allows for it.
    LEFT = auto()


class Table(NamedTuple):
    model: Any
    # How do its rows go when their playlist or tenant is deleted?
    deleted: Deleted
    # Does it hold times that matter if the clock ran ahead? If so, bring them back in `redating.py`.
    times: Times
    # Does a rebuild write rows for a generation? If so, remove the unused ones in `corrections/rebuild/sweeping.py`.
    swept: bool
    # Can it hold a player's key or name, even in free text? If so, remove them in `erasing.py`.
    erased: bool


TABLES = [
    Table(models.Event, Deleted.WITH_EITHER, Times.LEFT, swept=False, erased=True),
    Table(models.Upload, Deleted.WITH_PLAYLIST, Times.NONE, swept=False, erased=True),
    Table(models.RewrittenPlayer, Deleted.WITH_PLAYLIST, Times.NONE, swept=True, erased=False),
    Table(models.GameMap, Deleted.WITH_PLAYLIST, Times.LEFT, swept=False, erased=True),
    Table(models.Change, Deleted.WITH_PLAYLIST, Times.REDATED, swept=True, erased=False),
    Table(models.Rating, Deleted.WITH_PLAYLIST, Times.REDATED, swept=True, erased=False),
    Table(models.ArchivedRating, Deleted.WITH_PLAYLIST, Times.REDATED, swept=True, erased=False),
    Table(models.Season, Deleted.WITH_PLAYLIST, Times.REDATED, swept=True, erased=False),
    Table(models.FinalResult, Deleted.WITH_PLAYLIST, Times.NONE, swept=False, erased=False),
    Table(models.FinalSeason, Deleted.WITH_PLAYLIST, Times.REDATED, swept=True, erased=True),
    Table(models.ClearedRating, Deleted.WITH_PLAYLIST, Times.NONE, swept=False, erased=False),
    Table(models.Recording, Deleted.WITH_PLAYLIST, Times.REDATED, swept=False, erased=False),
    Table(models.RatingMove, Deleted.WITH_PLAYLIST, Times.NONE, swept=False, erased=False),
    Table(models.Shift, Deleted.WITH_PLAYLIST, Times.REDATED, swept=True, erased=False),
    Table(models.StruckSeat, Deleted.WITH_PLAYLIST, Times.REDATED, swept=True, erased=False),
    Table(models.Start, Deleted.WITH_PLAYLIST, Times.REDATED, swept=True, erased=False),
    Table(models.Tuning, Deleted.BY_CASCADE, Times.REDATED, swept=False, erased=False),
    Table(models.Revision, Deleted.WITH_PLAYLIST, Times.REDATED, swept=True, erased=True),
    Table(models.Correction, Deleted.WITH_EITHER, Times.REDATED, swept=True, erased=True),
    Table(models.Flag, Deleted.WITH_PLAYLIST, Times.LEFT, swept=False, erased=True),
    Table(models.Entry, Deleted.WITH_PLAYLIST, Times.REDATED, swept=True, erased=True),
    Table(models.Job, Deleted.WITH_OWNER, Times.LEFT, swept=False, erased=True),
    Table(models.StagedPlayer, Deleted.WITH_OWNER, Times.NONE, swept=True, erased=False),
    Table(models.NameTerm, Deleted.WITH_OWNER, Times.NONE, swept=False, erased=True),
    Table(models.OtherName, Deleted.WITH_OWNER, Times.NONE, swept=False, erased=True),
    Table(models.PlayerBan, Deleted.WITH_OWNER, Times.LEFT, swept=False, erased=False),
    Table(models.Player, Deleted.DIRECTLY, Times.REDATED, swept=False, erased=True),
    Table(models.Calibration, Deleted.BY_CASCADE, Times.REDATED, swept=False, erased=False),
    Table(models.Review, Deleted.BY_CASCADE, Times.REDATED, swept=False, erased=False),
    Table(models.RecordingLink, Deleted.BY_CASCADE, Times.LEFT, swept=False, erased=False),
    Table(models.Night, Deleted.BY_CASCADE, Times.LEFT, swept=False, erased=False),
    Table(models.Feed, Deleted.BY_CASCADE, Times.LEFT, swept=False, erased=False),
    Table(models.Delivery, Deleted.BY_CASCADE, Times.LEFT, swept=False, erased=True),
    Table(models.Webhook, Deleted.BY_CASCADE, Times.REDATED, swept=False, erased=False),
    Table(Generation, Deleted.BY_CASCADE, Times.REDATED, swept=True, erased=False),
    Table(RuleSet, Deleted.BY_CASCADE, Times.REDATED, swept=True, erased=True),
    Table(Playlist, Deleted.DIRECTLY, Times.REDATED, swept=False, erased=True),
    Table(tenants.Membership, Deleted.BY_CASCADE, Times.NONE, swept=False, erased=False),
    Table(tenants.Invitation, Deleted.BY_CASCADE, Times.LEFT, swept=False, erased=False),
    Table(tenants.OrganizationUsage, Deleted.BY_CASCADE, Times.LEFT, swept=False, erased=False),
    Table(tenants.AuditEntry, Deleted.NEVER, Times.LEFT, swept=False, erased=True),
    Table(tenants.Token, Deleted.BY_CASCADE, Times.LEFT, swept=False, erased=False),
    Table(tenants.Usage, Deleted.BY_CASCADE, Times.LEFT, swept=False, erased=False),
    Table(tenants.RefusalCount, Deleted.BY_CASCADE, Times.LEFT, swept=False, erased=False),
    Table(tenants.RefusedRequest, Deleted.BY_CASCADE, Times.LEFT, swept=False, erased=True),
    Table(tenants.Credential, Deleted.DIRECTLY, Times.LEFT, swept=False, erased=False),
    Table(tenants.Owner, Deleted.DIRECTLY, Times.NONE, swept=False, erased=False),
    Table(tenants.Organization, Deleted.DIRECTLY, Times.NONE, swept=False, erased=False),
    Table(tenants.Nonce, Deleted.DIRECTLY, Times.LEFT, swept=False, erased=False),
    Table(tenants.Tombstone, Deleted.NEVER, Times.NONE, swept=False, erased=False),
    Table(tenants.Installation, Deleted.NEVER, Times.LEFT, swept=False, erased=False),
    Table(LogEntry, Deleted.DIRECTLY, Times.LEFT, swept=False, erased=True),
]
