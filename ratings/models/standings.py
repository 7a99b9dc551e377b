"""The one declaration of what is kept of a player on a playlist.

A new field of `Standing`, or of the `Estimate` that an engine owns, needs only a migration. The tables' columns, the
history rows and the SQL all follow from it.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from django.db import models
from msgspec.structs import fields

from playlists.models import Playlist
from ratings.engines.base import Skill
from ratings.models.players import Player
from ratings.models.versions import Versioned


class Standing(Skill, gc=False):
    # Orders the board, and sets the division. It is the player's rank points, where the rules have them.
    score: float = 0.0
    # The next three fields count within this season.
    season: int = 0
    season_games: int = 0
    season_wins: int = 0
    season_losses: int = 0
    # The next three follow `Rules.headline`. These are its best since the last reset, and its best ever.
    peak: float = 0.0
    best: float = 0.0
    # How far it moved on the player's latest day of play.
    day_change: float = 0.0
    # The latest outcomes, oldest first.
    form: str = ""
    # The start of a division that the player keeps only by the demotion margin.
    held: float | None = None
    # The season of the player's latest seed.
    seeded_in: int | None = None
    player_id: int = 0
    playlist_id: int = 0
    added: int = 0


class ChangeRow(Standing, gc=False):
    """A standing after an entry. It is stored as a `Change`, and is much cheaper to build than that model."""

    at: int = 0
    # 0 for a close on the calendar, which has no entry.
    entry_id: int = 0
    kind: str = ""
    # The JSON from which the engine worked out the change.
    figures: str = ""
    rating_before: float = 0.0
    deviation_before: float = 0.0
    score_before: float = 0.0
    held_before: float | None = None


_COLUMN_TYPES: dict[object, Callable[[], "models.Field[Any, Any]"]] = {
    int: models.IntegerField,
    float: models.FloatField,
    str: models.TextField,
    int | None: lambda: models.IntegerField(null=True),
    float | None: lambda: models.FloatField(null=True),
}


def add_columns(model: type[models.Model], row_type: type[Standing]) -> None:
    declared = {field.attname for field in model._meta.local_fields}
    for field in fields(row_type):
        if field.name not in declared:
            _COLUMN_TYPES[field.type]().contribute_to_class(model, field.name)


# mypy cannot see the columns that `add_columns` makes.
if TYPE_CHECKING:
    TypedAsStanding = Standing
    TypedAsChangeRow = ChangeRow
else:
    TypedAsStanding = TypedAsChangeRow = object


class StoredStanding(Versioned, TypedAsStanding):  # type: ignore[metaclass]
    playlist = models.ForeignKey(Playlist, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    player = models.ForeignKey(Player, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    last_played = models.BigIntegerField()
    form = models.CharField(max_length=5)

    class Meta:
        abstract = True

    @property
    def draws(self) -> int:
        return self.games - self.wins - self.losses - (self.untallied or 0)


add_columns(StoredStanding, Standing)
