from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import F, Q

from integrations.database import in_batches
from playlists.models import Generation
from ratings.filing.resends import people_by_id
from ratings.ledger.entries import entries_on_record
from ratings.ledger.results import decode_result, players_in
from ratings.ledger.revisions import revisions_by_entry
from ratings.models import Correction, Entry, Revision
from ratings.models.causes import BY_A_FILE
from ratings.transfer.imports.history import ImportRecord

Kind = Correction.Kind


class Version(NamedTuple):
    body: str
    at: int


@dataclass(eq=False)
class StoredEntry:
    id: int
    match_id: str
    # The import that added the entry, or last brought it back. None if it came from no file.
    import_id: int | None
    as_filed: Version
    as_last_imported: Version
    current: Version
    # From each player's id to the person's id after merges. Erased players are left out.
    people: dict[int, int]
    # An entry is removed when its row has left its file, or its import has been undone.
    is_removed: bool = False
    is_corrected_by_hand: bool = False
    is_voided_by_hand: bool = False
    # Whether its import stored all that the file said of its map, roles, sets, parties, stats and tags.
    keeps_details: bool = False

    def players(self, version: Version) -> frozenset[int | None]:
        return frozenset(map(self.people.get, decode_result(version.body).players()))


class StoredEntries:
    def __init__(self, generation: Generation, imports: list[Correction], being_staged: Correction | None) -> None:
        self.all = entries_on_record(generation)
        self.earlier = self.all.exclude(correction__job=being_staged.job_id) if being_staged else self.all
        self._generation = generation
        # An imported adjustment has a correction of its own, which shares only the import's job.
        self._import_ids = {an_import.job_id: an_import.pk for an_import in imports}
        self._keeping_details = {an_import.pk for an_import in imports if ImportRecord.read(an_import).keeps_details}
        self.imported = self.earlier.filter(correction__job__in=self._import_ids)
        self._cache: dict[int, StoredEntry] = {}

    def with_ids(self, entry_ids: Iterable[int]) -> Iterator[StoredEntry]:
        for batch in in_batches(entry_ids):
            if missing := set(batch) - self._cache.keys():
                self.read(Q(id__in=missing))
            yield from (self._cache[entry_id] for entry_id in batch if entry_id in self._cache)

    def read(self, wanted: Q) -> list[StoredEntry]:
        entries = list(self.earlier.filter(wanted).annotate(job=F("correction__job")).order_by("at", "id"))
        revisions = revisions_by_entry(self._generation, [entry.pk for entry in entries])
        bodies = {(entry.kind, entry.body) for entry in entries}
        bodies |= {(entry.kind, row.body) for entry in entries for row in revisions[entry.pk] if row.body}
        people = people_by_id(list({player for kind, body in bodies for player in players_in(kind, body)}))
        for entry in entries:
            if entry.pk not in self._cache:
                stored = _stored(entry, self._import_ids.get(entry.job), revisions[entry.pk], people)
                stored.keeps_details = stored.import_id in self._keeping_details
                self._cache[entry.pk] = stored
        return [self._cache[entry.pk] for entry in entries]


def _stored(entry: Entry, import_id: int | None, history: list[Revision], people: dict[int, int]) -> StoredEntry:
    as_filed = Version(entry.body, _time_before(history, entry))
    stored = StoredEntry(entry.pk, entry.match_id or "", import_id, as_filed, as_filed, as_filed, people)
    for index, revision in enumerate(history):
        stored.current = Version(revision.body or entry.body, _time_before(history[index + 1 :], entry))
        # Only a revision that a file or its undoing made has an action.
        if not revision.action:
            stored.is_corrected_by_hand = True
        elif revision.action == Kind.AMEND:
            stored.as_last_imported = stored.current
        stored.is_removed = BY_A_FILE in revision.causes
        stored.is_voided_by_hand = bool(revision.causes - {BY_A_FILE})
        if revision.action == Kind.RESTORE and revision.correction.kind == Kind.IMPORT:
            stored.import_id = revision.correction_id
    return stored


def _time_before(revisions: list[Revision], entry: Entry) -> int:
    return next((revision.moved_from for revision in revisions if revision.moved_from is not None), entry.at)
