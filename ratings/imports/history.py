"""This module reads the record of a playlist's imports. The editions of one file make a series."""

from collections.abc import Iterator

import msgspec
from django.db.models import QuerySet

from integrations.database import ids_of, in_batches
from playlists.models import Generation
from ratings.corrections.kinds import CorrectionKind
from ratings.corrections.match_state import Edit
from ratings.ledger.revisions import revisions_by_entry
from ratings.models import Correction, Entry, Job, Revision

Kind = Correction.Kind


class ImportRecord(CorrectionKind, rename="camel"):
    """These are an import's arguments. `ratings.imports.kinds` extends this class with what an import does."""

    name = Kind.IMPORT

    file: str = ""
    time_zone: str = "UTC"
    # The id of the file's first import.
    series: int | None = None


class UndoRecord(CorrectionKind):
    import_id: int = msgspec.field(name="import")


def imports_of(playlist_id: int) -> QuerySet[Correction]:
    """Return a playlist's imports, oldest first, including those that are being applied."""
    return Correction.objects.requested().filter(playlist=playlist_id, kind=Kind.IMPORT).order_by("job")


def imports_in_effect(playlist_id: int) -> list[Correction]:
    """Return the imports that have been applied and not undone."""
    imports, undone = list(imports_of(playlist_id).filter(job__state=Job.State.DONE)), set()
    for undo in Correction.objects.requested().filter(playlist=playlist_id, kind=Kind.UNDO):
        for edition in _with_later_editions(imports, UndoRecord.read(undo).import_id):
            if (edition.job_id or 0) < (undo.job_id or 0):
                undone.add(edition)
    return [an_import for an_import in imports if an_import not in undone]


def series_of(an_import: Correction) -> int:
    return ImportRecord.read(an_import).series or an_import.pk


def edits_that_undo(generation: Generation, import_id: int) -> Iterator[Edit]:
    """Yield the edits that take back an import, and the editions that have replaced it since."""
    undone = _with_later_editions(list(imports_of(generation.playlist_id)), import_id)
    import_ids, job_ids = {an_import.pk for an_import in undone}, [an_import.job_id for an_import in undone]
    revisions = Revision.objects.filter(correction__in=import_ids, added__lte=generation.pk)
    revised = ids_of(revisions.exclude(entry__correction__job__in=job_ids).distinct(), "entry")
    for entry_id in ids_of(Entry.objects.as_of(generation).filter(correction__job__in=job_ids)):
        yield Edit(entry_id, Kind.VOID)
    for batch in in_batches(revised):
        for entry_id, history in revisions_by_entry(generation, batch).items():
            yield from _taking_back(entry_id, history, import_ids)


def _taking_back(entry_id: int, history: list[Revision], import_ids: set[int]) -> Iterator[Edit]:
    by_the_imports = [revision for revision in history if revision.correction_id in import_ids]
    amendments = [revision for revision in by_the_imports if revision.action == Kind.AMEND]
    if others := [revision for revision in by_the_imports if revision.action != Kind.AMEND]:
        yield Edit(entry_id, Kind.RESTORE if others[0].action == Kind.VOID else Kind.VOID)
    # An amendment that staff have made since then stays.
    if amendments and amendments[-1].body == history[-1].body:
        first = history.index(amendments[0])
        at = next((amendment.moved_from for amendment in amendments if amendment.moved_from is not None), None)
        yield Edit(entry_id, Kind.AMEND, history[first - 1].body if first else "", at)


def _with_later_editions(imports: list[Correction], import_id: int) -> list[Correction]:
    start = next((index for index, an_import in enumerate(imports) if an_import.pk == import_id), len(imports))
    return [later for later in imports[start:] if series_of(later) == series_of(imports[start])]
