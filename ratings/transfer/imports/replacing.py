from collections.abc import Collection, Iterator

from django.db.models import Q

from integrations.database import ids_of
from integrations.times import SECOND, shown_in
from ratings.models import Correction, Revision
from ratings.transfer.imports.history import ImportRecord, latest_versions
from ratings.transfer.imports.stored_entries import StoredEntries, StoredEntry
from ratings.transfer.options import ImportOptions
from ratings.transfer.problems import BadFile, Question


def describe_import(an_import: Correction) -> str:
    assert an_import.playlist
    when = shown_in(an_import.at, an_import.playlist.rules.zone)
    return f"{ImportRecord.read(an_import).file or 'a file'} (import {an_import.pk}, of {when})"


class EarlierFiles:
    """Each file that a playlist has imported is known by its latest version."""

    def __init__(self, in_effect: list[Correction], stored: StoredEntries, matched: Collection[StoredEntry]) -> None:
        """`matched` has the entries that are in the new file."""
        self._in_effect = in_effect
        self.versions = latest_versions(self._in_effect)
        self._stored = stored
        self._matched = matched

    def replaced(self, options: ImportOptions, first_at: int, *, adds_anything: bool) -> list[Correction]:
        if options.replace is None:
            return self._without_doubt(first_at, adds_anything)
        if not options.replace:
            return []
        if options.replaced_import is not None:
            chosen = [file for file, versions in self.versions.items() if options.replaced_import in versions]
            if not chosen:
                raise BadFile("The import that this file was to replace has been undone, or is not of this playlist.")
            return chosen
        if len(self.versions) <= 1:
            return list(self.versions)
        sharing_rows = list(filter(self._shares_rows_with, self.versions))
        if len(sharing_rows) != 1:
            raise Question(f"This file could replace {' or '.join(map(describe_import, self.versions))}.", "replaces")
        return sharing_rows

    def notes(self, options: ImportOptions, replaced: list[Correction]) -> list[str]:
        if options.replace and not replaced:
            return ["The playlist has no earlier import, so this file replaces nothing."]
        notes = []
        for file in replaced:
            notes.append(f"This file replaces {describe_import(file)}.")
            if not self._shares_rows_with(file):
                notes.append("The two files have no row in common, so check that you have chosen the right one.")
        return notes

    def missing_from(self, file: Correction) -> Iterator[StoredEntry]:
        return (entry for entry in self._entries_of(file, Q()) if entry not in self._matched)

    def _shares_rows_with(self, file: Correction) -> bool:
        return any(entry.import_id in self.versions[file] for entry in self._matched)

    def _without_doubt(self, first_at: int, adds_anything: bool) -> list[Correction]:
        """A file must have every row of each earlier file that does not end before it begins."""
        not_before = Q(at__gte=first_at - first_at % SECOND)
        overlapping = [file for file in self.versions if any(self._entries_of(file, not_before))]
        complete = [file for file in overlapping if not any(self.missing_from(file))]
        in_doubt = [file for file in overlapping if file not in complete]
        is_a_repeat = complete and not adds_anything
        if in_doubt and not is_a_repeat:
            missing = len(list(self.missing_from(in_doubt[-1])))
            raise Question(
                f"This file lacks {missing} of the rows of {describe_import(in_doubt[-1])}, and does not begin after "
                "them. It could be a new version of an earlier file, or it could hold other matches.",
                "replace",
            )
        return complete

    def _entries_of(self, file: Correction, wanted: Q) -> Iterator[StoredEntry]:
        versions = self.versions[file]
        added = Q(correction__job__in=[an_import.job_id for an_import in self._in_effect if an_import.pk in versions])
        revised = Q(id__in=Revision.objects.filter(correction__in=versions).values("entry"))
        entry_ids = ids_of(self._stored.imported.filter(added | revised, wanted).order_by("at", "id"))
        for entry in self._stored.with_ids(entry_ids):
            if entry.import_id in versions and not entry.is_removed:
                yield entry
