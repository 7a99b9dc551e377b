"""Which rows a generation sees. This is the one place that says so, beside the SQL of `ratings.ledger.sql`.

A row's `added` is the first generation that sees it. So a rebuild can write ahead of itself, and one move of the
playlist's pointer publishes all of it.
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
        """Across playlists, each as of its own current generation."""
        return self.filter(self.model.seen_by(F("playlist__generation"), F("playlist__generation__replayed_from")))


class Versioned(models.Model):
    added = models.BigIntegerField()

    objects: ClassVar[Any] = VersionedQuerySet.as_manager()

    class Meta:
        abstract = True

    @classmethod
    def seen_by(cls, generation: int | F, replayed_from: int | F) -> Q:
        return Q(added__lte=generation)


def unless_replayed(time_field: str, generation: int | F, replayed_from: int | F) -> Q:
    """A generation replaces every earlier one's rows from some time on, without a write to any of them.

    That hides only what the latest generation replaced, so a playlist is swept before it moves on to another.
    """
    return Q(added=generation) | Q(added__lt=generation, **{f"{time_field}__lt": replayed_from})
