from collections.abc import Iterator
from typing import Any

from integrations.database import ids_of, in_batches
from integrations.times import SECOND
from playlists.models import Generation, Playlist
from ratings.corrections.match_state import Edit
from ratings.ledger.revisions import is_voided, revisions_by_entry
from ratings.models import Correction, Entry, Revision
from ratings.models.versions import added_by
from ratings.transfer.imports.history import UndoRecord, imports_in_effect, with_later_versions

Kind = Correction.Kind
MATCHES_LISTED = 30


def edits_that_undo(generation: Generation, undo: Correction) -> Iterator[Edit]:
    imports = imports_in_effect(generation.playlist_id, before=undo)
    undone = with_later_versions(imports, UndoRecord.read(undo).import_id)
    import_ids = {an_import.pk for an_import in undone}
    job_ids = [an_import.job_id for an_import in undone]
    revisions = Revision.objects.filter(added_by(generation.pk), correction__in=import_ids)
    revised = ids_of(revisions.exclude(entry__correction__job__in=job_ids).distinct(), "entry")
    # Another file may have brought back a match that this one had dropped.
    taken_over = Revision.objects.filter(correction__in=set(imports).difference(undone), action=Kind.RESTORE)
    added = Entry.objects.as_of(generation).filter(correction__job__in=job_ids)
    for entry_id in ids_of(added.exclude(id__in=taken_over.values("entry"))):
        yield Edit(entry_id, Kind.VOID)
    for batch in in_batches(revised):
        times = dict(Entry.objects.filter(id__in=batch).values_list("id", "at"))
        for entry_id, history in revisions_by_entry(generation, batch).items():
            yield from _taking_back(entry_id, times[entry_id], history, import_ids)


def matches_undone(playlist: Playlist, undo: Correction) -> dict[str, Any]:
    """Return, for each action of an undo, how many matches it changes and the ids of the first ones."""
    changed: dict[str, Any] = {}
    matches = Entry.objects.filter(kind=Entry.Kind.MATCH).annotate(voided=is_voided(playlist.generation_id))
    for edits in in_batches(edits_that_undo(playlist.generation, undo)):
        voided = dict(matches.filter(id__in=[edit.entry_id for edit in edits]).values_list("id", "voided"))
        for edit in edits:
            # A restore changes only a voided match, and any other edit only one that counts.
            needs_voided = edit.action == Kind.RESTORE
            if voided.get(edit.entry_id) == needs_voided:
                listed = changed.setdefault(edit.action, {"count": 0, "first": []})
                listed["count"] += 1
                if listed["count"] <= MATCHES_LISTED:
                    listed["first"].append(edit.entry_id)
    return changed


def _taking_back(entry_id: int, at: int, history: list[Revision], import_ids: set[int]) -> Iterator[Edit]:
    by_the_imports = [revision for revision in history if revision.correction_id in import_ids]
    if voids := [revision for revision in by_the_imports if revision.action in (Kind.VOID, Kind.RESTORE)]:
        yield Edit(entry_id, Kind.RESTORE if voids[0].action == Kind.VOID else Kind.VOID)
    amendments = [revision for revision in by_the_imports if revision.action == Kind.AMEND]
    at_first = next((revision.moved_from for revision in by_the_imports if revision.moved_from is not None), None)
    # An amendment or a new time that staff have given since then stays.
    if amendments and amendments[-1].body == history[-1].body:
        first = history.index(amendments[0])
        yield Edit(entry_id, Kind.AMEND, history[first - 1].body if first else "", at_first)
    elif at_first is not None and at_first // SECOND == at // SECOND:
        yield Edit(entry_id, Revision.REORDER, at=at_first)
