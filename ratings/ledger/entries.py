"""Read a playlist's ledger as one generation sees it: in order, corrected, and a chunk at a time."""

import heapq
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from functools import cached_property
from typing import NamedTuple

from django.db.models import Max, Q, QuerySet

from integrations import database
from integrations.times import NEVER
from playlists.models import BEGINNING_OF_TIME, Generation, Playlist
from playlists.rules import Rules
from ratings.ledger import sql
from ratings.ledger.revisions import is_voided
from ratings.ledger.roster import aliases_of
from ratings.ledger.rule_book import RuleBook
from ratings.ledger.starts import stored_starts
from ratings.models import Entry, FinalSeason, Revision, Start
from ratings.models.ledger import IS_A_MATCH, MAY_COUNT, WAITING
from ratings.models.versions import added_by


class LedgerEntry(NamedTuple):
    at: int
    entry_id: int
    kind: str
    rule_set_id: int
    body: str


class Ledger:
    """A preview can replace `rule_book`, or add to `overrides` and `final_seasons`, before it reads the entries."""

    def __init__(self, generation: Generation, aliases: Mapping[int, int]) -> None:
        self.generation = generation
        self.aliases = aliases
        self.rule_book = RuleBook.of(generation)
        # Entries with a higher id than this are left out.
        self.latest_id = NEVER
        # Replacements for stored entries, by id. None removes an entry.
        self.overrides: dict[int, LedgerEntry | None] = {}
        # By player. A replay loads those that it needs.
        self.starts: dict[int, Start] = {}

    @classmethod
    def current(cls, playlist: Playlist) -> "Ledger":
        """Return the published ledger. Hold a snapshot or the owner's lock, so the generation and aliases agree."""
        return cls(current_generation(playlist.pk), aliases_of(playlist.owner_id))

    @classmethod
    def frozen(cls, playlist: Playlist) -> "Ledger":
        """Return a ledger that keeps reading as it does now, except for the matches that `later_moves` reports.

        Use it for long reads. It needs no open snapshot, which would stop the database from reusing space.
        """
        with database.snapshot():
            ledger = cls.current(playlist)
            ledger.latest_id = latest_entry_id()
        return ledger

    @cached_property
    def final_seasons(self) -> list[FinalSeason]:
        return list(FinalSeason.objects.as_of(self.generation))

    def load_starts(self, players: Collection[int] | None = None) -> None:
        self.starts.update(stored_starts(self.generation.playlist_id, self.generation.pk, players))

    def with_rules(self, rules: Rules) -> "Ledger":
        ledger = copy(self)
        ledger.rule_book = RuleBook.with_only(rules)
        return ledger

    def later_moves(self, entry_ids: Collection[int] | None = None) -> QuerySet[Revision]:
        """Return the amendments, published since this generation, that gave a match another time."""
        moves: QuerySet[Revision] = Revision.objects.published().filter(
            added__gt=self.generation.pk, moved_from__isnull=False
        )
        if entry_ids is None:
            return moves.filter(playlist=self.generation.playlist_id)
        return moves.filter(entry__in=entry_ids)

    def length(self, after: int = BEGINNING_OF_TIME) -> int:
        return int(Entry.objects.as_of(self.generation).filter(at__gt=after).count())

    def entries(self, after: int = BEGINNING_OF_TIME, through: int = NEVER) -> Iterator[LedgerEntry]:
        """Yield the entries in order. Voided matches are left out, and amended ones have their latest result."""
        stored = self._stored_entries(after, through)
        overrides = sorted(entry for entry in self.overrides.values() if entry and after < entry.at <= through)
        return heapq.merge(stored, overrides) if overrides else stored

    def _stored_entries(self, after: int, through: int) -> Iterator[LedgerEntry]:
        last_read = (after, NEVER)
        while rows := sql.NEXT_ENTRIES(self.generation.playlist_id, *last_read, through, self.generation.pk):
            for at, entry_id, kind, rule_set_id, body, voided in rows:
                if not voided and entry_id not in self.overrides and entry_id <= self.latest_id:
                    yield LedgerEntry(at, entry_id, kind, rule_set_id, body)
            last_read = rows[-1][:2]


def current_generation(playlist_id: int) -> Generation:
    return Playlist.objects.select_related("generation").get(pk=playlist_id).generation


def entries_on_record(generation: Generation) -> QuerySet[Entry]:
    """Return the entries that the generation sees, and the late results that are waiting to be rated."""
    return Entry.objects.filter(added_by(generation.pk) | Q(added=WAITING), playlist=generation.playlist_id)


def live_matches(generation: Generation) -> QuerySet[Entry]:
    """Return the matches that are not voided. The generation must be the published one."""
    matches = Entry.objects.as_of(generation).filter(IS_A_MATCH, MAY_COUNT)
    live: QuerySet[Entry] = matches.alias(voided=is_voided(generation.pk)).filter(voided=False)
    return live


def latest_entry_id() -> int:
    """Return the highest id of any playlist's entry. Whatever is stored later has a higher one."""
    latest: int = Entry.objects.aggregate(latest=Max("id", default=0))["latest"]
    return latest
