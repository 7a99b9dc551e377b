"""Which rows a generation sees. Each rule has a form for the ORM and, beside it, one for hand-written SQL.

A row's `added` is the first generation that sees it. So a rebuild can write rows that nobody sees yet, and then
publish them all at once by pointing the playlist at the new generation.
"""

from typing import Any, ClassVar, Self, TypeVar

from django.db import models
from django.db.models import F, Q

from playlists.models import Generation

RowT = TypeVar("RowT", bound="Versioned")


class VersionedQuerySet(models.QuerySet[RowT]):
    def as_of(self, generation: Generation) -> Self:
        seen = self.model.seen_by(generation.pk, generation.replayed_from)
        return self.filter(seen, playlist=generation.playlist_id)

    def published(self) -> Self:
        return self.filter(self.model.seen_by(F("playlist__generation"), F("playlist__generation__replayed_from")))


class Versioned(models.Model):
    added = models.BigIntegerField()

    objects: ClassVar[Any] = VersionedQuerySet.as_manager()

    class Meta:
        abstract = True

    @classmethod
    def seen_by(cls, generation: int | F, replayed_from: int | F) -> Q:
        return added_by(generation)


def added_by(generation: int | F) -> Q:
    return Q(added__lte=generation)


def added_by_sql(generation: str, table: str) -> str:
    return f"{table}.added <= {generation}"


def unless_retired(generation: int | F) -> Q:
    return added_by(generation) & (Q(retired=None) | Q(retired__gt=generation))


def unless_retired_sql(generation: str) -> str:
    return f"added <= {generation} AND (retired IS NULL OR retired > {generation})"


def unless_replayed(time_field: str, generation: int | F, replayed_from: int | F) -> Q:
    """Match a generation's own rows, and earlier generations' rows from before the time that it replayed from.

    Old rows are thus replaced without a write. This hides only the rows that the latest generation replaced, so a
    playlist must be swept before it moves to another generation.
    """
    return Q(added=generation) | Q(added__lt=generation, **{f"{time_field}__lt": replayed_from})


def unless_replayed_sql(table: str = "ratings_change") -> str:
    """Match a playlist's history. The statement's first three parameters must be the `history_parameters`."""
    return f"{table}.playlist_id = $1 AND ({table}.added = $2 OR {table}.added < $2 AND {table}.at < $3)"


def history_parameters(generation: Generation) -> tuple[int, int, int]:
    return generation.playlist_id, generation.pk, generation.replayed_from
