from collections.abc import Iterator

from integrations.database import ids_of, in_batches
from integrations.times import SECOND
from playlists.models import Generation, Playlist
from ratings.corrections.match_state import Edit
from ratings.ledger.revisions import is_voided, revisions_by_entry
from ratings.models import Correction, Entry, Revision
from ratings.models.versions import added_by
from ratings.transfer.imports.history import UndoRecord, imports_in_effect, with_later_versions
from ratings.transfer.imports.holding import SharedEntries
from ratings.transfer.imports.outcomes import UndoneMatches

Kind = Correction.Kind
MATCHES_LISTED = 30


def edits_that_undo(generation: Generation, undo: Correction) -> Iterator[Edit]:
    imports = imports_in_effect(generation.playlist_id, before=undo)
    undone = with_later_versions(imports, UndoRecord.read(undo).import_id)
    import_ids = {an_import.pk for an_import in undone}
    job_ids = [an_import.job_id for an_import in undone]
    revisions = Revision.objects.filter(added_by(generation.pk), correction__in=import_ids)
    revised = ids_of(revisions.exclude(entry__correction__job__in=job_ids).distinct(), "entry")
    added = ids_of(Entry.objects.as_of(generation).filter(correction__job__in=job_ids))
    shared = SharedEntries(generation)
    held = shared.held_by([an_import for an_import in imports if an_import not in undone])
    held_before = shared.held_by(imports)
    for entry_id in sorted(held ^ held_before):
        yield Edit(entry_id, Kind.RESTORE if entry_id in held else Kind.VOID)
    for entry_id in added:
        if entry_id not in shared.ids:
            yield Edit(entry_id, Kind.VOID)
    for batch in in_batches(revised):
        times = dict(Entry.objects.filter(id__in=batch).values_list("id", "at"))
        for entry_id, history in revisions_by_entry(generation, batch).items():
            own = [revision for revision in history if revision.correction_id in import_ids]
            if entry_id not in shared.ids and any(revision.action == Kind.VOID for revision in own):
                yield Edit(entry_id, Kind.RESTORE)
            yield from _amending_back(entry_id, times[entry_id], history, own)


def matches_undone(playlist: Playlist, undo: Correction) -> dict[str, UndoneMatches]:
    changed = {action.value: UndoneMatches() for action in (Kind.VOID, Kind.RESTORE, Kind.AMEND)}
    matches = Entry.objects.filter(kind=Entry.Kind.MATCH).annotate(voided=is_voided(playlist.generation_id))
    for edits in in_batches(edits_that_undo(playlist.generation, undo)):
        voided = dict(matches.filter(id__in=[edit.entry_id for edit in edits]).values_list("id", "voided"))
        for edit in edits:
            if edit.action in changed and voided.get(edit.entry_id) == (edit.action == Kind.RESTORE):
                listed = changed[edit.action]
                listed.count += 1
                if listed.count <= MATCHES_LISTED:
                    listed.first.append(edit.entry_id)
    return {action: listed for action, listed in changed.items() if listed.count}


def _amending_back(entry_id: int, at: int, history: list[Revision], by_the_imports: list[Revision]) -> Iterator[Edit]:
    amendments = [revision for revision in by_the_imports if revision.action == Kind.AMEND]
    at_first = next((revision.moved_from for revision in by_the_imports if revision.moved_from is not None), None)
    # An amendment or a new time that staff have given since then stays.
    if amendments and amendments[-1].body == history[-1].body:
        first = history.index(amendments[0])
        yield Edit(entry_id, Kind.AMEND, history[first - 1].body if first else "", at_first)
    elif at_first is not None and at_first // SECOND == at // SECOND:
        yield Edit(entry_id, Revision.REORDER, at=at_first)
