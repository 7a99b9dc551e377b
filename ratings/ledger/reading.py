"""A playlist's ledger as one generation reads it: in order, as corrected, and a chunk at a time."""

import heapq
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from playlists.lookup import playlists
from playlists.models import DAWN, Generation, Playlist
from ratings.ledger import sql
from ratings.ledger.roster import aliases_of
from ratings.ledger.rule_book import RuleBook
from ratings.models import Entry, Revision
from ratings.models.times import NEVER

CHUNK_ENTRIES = 2000


class LedgerEntry(NamedTuple):
    at: int
    entry_id: int
    kind: str
    rule_set_id: int
    body: str


class MatchState(NamedTuple):
    """A `Revision`, as much of it as a replay needs."""

    voided: bool = False
    body: str = ""


class Ledger:
    """A preview may suppose other `rule_book`, `revisions` and `supposed_entries` before reading."""

    def __init__(self, generation: Generation, aliases: Mapping[int, int]) -> None:
        self.generation = generation
        self.aliases = aliases
        self.rule_book = RuleBook.of(generation)
        self.supposed_entries: list[LedgerEntry] = []

    @classmethod
    def current(cls, playlist: Playlist) -> "Ledger":
        """Call within a snapshot or the owner's lock, which keep the generation and the aliases in step."""
        return cls(playlists().get(pk=playlist.pk).generation, aliases_of(playlist.owner_id))

    @cached_property
    def revisions(self) -> dict[int, MatchState]:
        rows = counting_revisions(self.generation).values_list("entry", "voided", "body")
        return {entry_id: MatchState(voided, body) for entry_id, voided, body in rows}

    def length(self) -> int:
        return entries_of(self.generation).count()

    def entries(self, after: int = DAWN, through: int = NEVER) -> Iterator[LedgerEntry]:
        """Without voided matches, and with amended ones as amended."""
        revisions = self.revisions
        for entry in self.entries_as_filed(after, through):
            revision = revisions.get(entry.entry_id)
            if revision is None:
                yield entry
            elif not revision.voided:
                yield entry._replace(body=revision.body or entry.body)

    def entries_as_filed(self, after: int = DAWN, through: int = NEVER) -> Iterator[LedgerEntry]:
        stored = self._stored_entries(after, through)
        return heapq.merge(stored, self.supposed_entries) if self.supposed_entries else stored

    def _stored_entries(self, after: int, through: int) -> Iterator[LedgerEntry]:
        position = (after, NEVER)
        while rows := sql.NEXT_ENTRIES(
            self.generation.playlist_id, *position, through, self.generation.pk, CHUNK_ENTRIES
        ):
            yield from map(LedgerEntry._make, rows)
            position = rows[-1][:2]


def entries_of(generation: Generation) -> QuerySet[Entry]:
    return Entry.objects.filter(playlist=generation.playlist_id, added__lte=generation.pk)


def revisions_of(generation: Generation) -> QuerySet[Revision]:
    return Revision.objects.filter(playlist=generation.playlist_id, added__lte=generation.pk)


def counting_revisions(generation: Generation) -> QuerySet[Revision]:
    later = Revision.objects.filter(entry=OuterRef("entry"), id__gt=OuterRef("id"), added__lte=generation.pk)
    return revisions_of(generation).filter(~Exists(later))


def live_matches(generation: Generation) -> QuerySet[Entry]:
    voided = counting_revisions(generation).filter(voided=True).values("entry")
    return entries_of(generation).filter(kind=Entry.Kind.MATCH).exclude(id__in=voided)
