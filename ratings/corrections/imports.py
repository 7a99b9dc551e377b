"""Imports as things on record. Those that are editions of one file make a series, named by the first one's id."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from integrations.database import ids_of, in_batches
from playlists.models import Generation
from ratings.ledger.revisions import revisions_by_entry
from ratings.models import Correction, Entry, Job, Revision

Kind = Correction.Kind


class FileEdit(NamedTuple):
    entry_id: int
    action: str
    body: str = ""
    at: int | None = None


def imports_of(playlist_id: int) -> QuerySet[Correction]:
    """Oldest first, with those that are being applied."""
    return _requested(playlist_id, Kind.IMPORT).order_by("job")


def standing_imports(playlist_id: int) -> list[Correction]:
    """Those that have been applied, and not undone."""
    imports = list(imports_of(playlist_id).filter(job__state=Job.State.DONE))
    undone = {
        each.pk
        for undoing in _requested(playlist_id, Kind.UNDO)
        for each in _from_on(imports, undoing.arguments["import"])
        if (each.job_id or 0) < (undoing.job_id or 0)
    }
    return [each for each in imports if each.pk not in undone]


def series_of(an_import: Correction) -> int:
    return int(an_import.arguments.get("series", an_import.pk))


def edits_that_undo(generation: Generation, import_id: int) -> Iterator[FileEdit]:
    """Yield the edits that take back an import, and the editions that have replaced it since."""
    undone = _from_on(list(imports_of(generation.playlist_id)), import_id)
    import_ids, job_ids = {an_import.pk for an_import in undone}, [an_import.job_id for an_import in undone]
    revisions = Revision.objects.filter(correction__in=import_ids, added__lte=generation.pk)
    revised = ids_of(revisions.exclude(entry__correction__job__in=job_ids).distinct(), "entry")
    for entry_id in ids_of(Entry.objects.as_of(generation).filter(correction__job__in=job_ids)):
        yield FileEdit(entry_id, Kind.VOID)
    for batch in in_batches(revised):
        for history in revisions_by_entry(generation, batch).values():
            yield from _taking_back(history, import_ids)


def _taking_back(history: list[Revision], imports: set[int]) -> list[FileEdit]:
    theirs = [(index, each) for index, each in enumerate(history) if each.correction_id in imports]
    amendments = [(index, each) for index, each in theirs if each.action == Kind.AMEND]
    edits = [
        FileEdit(each.entry_id, Kind.RESTORE if each.action == Kind.VOID else Kind.VOID)
        for _, each in theirs
        if each.action != Kind.AMEND
    ][:1]
    # Unless staff have amended it since.
    if amendments and amendments[-1][1].body == history[-1].body:
        first, entry_id = amendments[0][0], history[0].entry_id
        at = next((each.moved_from for _, each in amendments if each.moved_from is not None), None)
        edits.append(FileEdit(entry_id, Kind.AMEND, history[first - 1].body if first else "", at))
    return edits


def _from_on(imports: list[Correction], import_id: int) -> list[Correction]:
    start = next((index for index, each in enumerate(imports) if each.pk == import_id), len(imports))
    return [each for each in imports[start:] if series_of(each) == series_of(imports[start])]


def _requested(playlist_id: int, kind: str) -> QuerySet[Correction]:
    asked = Correction.objects.filter(playlist=playlist_id, kind=kind, job__isnull=False, added=0)
    return asked.exclude(job__state=Job.State.FAILED)
