"""A row that several files have counts until the last of them drops it."""

from collections import defaultdict
from collections.abc import Sequence

from integrations.database import in_batches
from playlists.models import Generation
from ratings.models import Correction, Entry, Revision
from ratings.models.versions import added_by
from ratings.transfer.imports.history import ImportRecord, imports_of, latest_versions

Kind = Correction.Kind


class SharedEntries:
    """The entries that more than one file has had, and which import took or dropped each."""

    def __init__(self, generation: Generation) -> None:
        imports = list(imports_of(generation.playlist_id))
        self._taken = {an_import.pk: set(ImportRecord.read(an_import).shared) for an_import in imports}
        self._dropped = {an_import.pk: set(ImportRecord.read(an_import).released) for an_import in imports}
        by_job = defaultdict[int | None, int](int, {an_import.job_id: an_import.pk for an_import in imports})
        revisions = Revision.objects.filter(added_by(generation.pk), correction__in=imports)
        for entry_id, import_id in revisions.filter(action=Kind.RESTORE).values_list("entry", "correction"):
            self._taken[import_id].add(entry_id)
        self.ids = set[int]().union(*self._taken.values())
        for batch in in_batches(self.ids):
            for entry_id, job_id in Entry.objects.filter(id__in=batch).values_list("id", "correction__job"):
                self._taken.get(by_job[job_id], set()).add(entry_id)
            voids = revisions.filter(action=Kind.VOID, entry__in=batch)
            for entry_id, import_id in voids.values_list("entry", "correction"):
                self._dropped[import_id].add(entry_id)

    def held_by(self, imports: Sequence[Correction]) -> set[int]:
        """Return those that are in the latest version of any of these imports' files."""
        held: set[int] = set()
        for versions in latest_versions(list(imports)).values():
            in_the_file: set[int] = set()
            for an_import in imports:
                if an_import.pk in versions:
                    in_the_file = (in_the_file | self._taken[an_import.pk]) - self._dropped[an_import.pk]
            held |= in_the_file
        return held
