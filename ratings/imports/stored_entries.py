"""Reading the entries that a playlist already has, in the form in which a file's rows are compared with them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import F, QuerySet

from integrations.database import in_batches
from playlists.models import Generation
from ratings.filing.resends import people_by_id
from ratings.imports.history import ImportRecord
from ratings.ledger.results import decode_result, players_in
from ratings.ledger.revisions import latest_revision, revisions_by_entry
from ratings.models import Correction, Entry, Revision

Kind = Correction.Kind


class Version(NamedTuple):
    body: str
    at: int


@dataclass(eq=False)
class StoredEntry:
    id: int
    match_id: str
    # This is the import that added the entry, if an import did.
    source: Correction | None
    as_filed: Version
    as_last_imported: Version
    current: Version
    # An entry is removed when its row has left its file, or its import has been undone.
    is_removed: bool
    # A file last gave the entry's time in this zone.
    time_zone: str
    # This maps each player's id to the person's id after merges. Erased players are left out.
    people: dict[int, int]

    @property
    def at(self) -> int:
        return self.as_last_imported.at

    def players(self) -> frozenset[int]:
        return frozenset(self.people.get(player, 0) for player in decode_result(self.as_last_imported.body).players())


def read_stored_entries(
    generation: Generation, entries: QuerySet[Entry], imports: Mapping[int | None, Correction]
) -> Iterator[StoredEntry]:
    """Yield these entries in the ledger's order. `imports` is keyed by job id."""
    by_id = {an_import.pk: an_import for an_import in imports.values()}
    rows = entries.annotate(job=F("correction__job"), amended_body=latest_revision("body", generation.pk))
    for batch in in_batches(rows.order_by("at", "id")):
        revisions = revisions_by_entry(generation, [entry.pk for entry in batch])
        bodies = {(entry.kind, entry.body) for entry in batch}
        bodies |= {(entry.kind, row.body) for entry in batch for row in revisions[entry.pk] if row.body}
        people = people_by_id(list({player for kind, body in bodies for player in players_in(kind, body)}))
        for entry in batch:
            history = revisions[entry.pk]
            source = last_file = imports.get(entry.job)
            as_filed = as_last_imported = Version(entry.body, _time_before(history, entry))
            is_removed = False
            # Only a revision that a file or its undoing made has an action.
            for index, revision in enumerate(history):
                if revision.action == Kind.AMEND:
                    as_last_imported = Version(revision.body or entry.body, _time_before(history[index + 1 :], entry))
                    last_file = by_id.get(revision.correction_id) or source
                elif revision.action in (Kind.VOID, Kind.RESTORE):
                    is_removed = revision.action == Kind.VOID
            zone = ImportRecord.read(last_file).time_zone if last_file else "UTC"
            current = Version(entry.amended_body or entry.body, entry.at)
            match_id = entry.match_id or ""
            yield StoredEntry(entry.pk, match_id, source, as_filed, as_last_imported, current, is_removed, zone, people)


def _time_before(revisions: list[Revision], entry: Entry) -> int:
    """Return the time that the entry had before any of these revisions moved it."""
    return next((revision.moved_from for revision in revisions if revision.moved_from is not None), entry.at)
