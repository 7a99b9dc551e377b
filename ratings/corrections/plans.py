"""What some corrections change in one playlist's ledger, and so from when it must be replayed.

A plan writes nothing itself. A rebuild saves it and replays, and a preview only replays.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import filterfalse

from django.db.models import Min

from integrations.database import in_batches
from integrations.times import NEVER
from playlists.models import BEGINNING_OF_TIME, Generation
from ratings.corrections.match_state import Edit, MatchState
from ratings.corrections.merging import keys_of
from ratings.ledger.checkpoint import Checkpoint
from ratings.ledger.entries import Ledger, LedgerEntry
from ratings.ledger.open_season import overdue_boundary
from ratings.ledger.replay import MATCH, Replay, Sink
from ratings.ledger.results import players_in, reads_the_same
from ratings.ledger.revisions import revisions_by_entry
from ratings.models import Change, Correction, Entry, Revision, StruckSeat
from ratings.models.causes import BY_A_FILE, Cause, as_stored
from ratings.models.ledger import WAITING

Kind = Correction.Kind
# A preview numbers its rules and entries from here, so that they come after all that are stored.
FIRST_UNSAVED_ID = NEVER // 2


class Plan:
    def __init__(
        self, published: Generation, ledger: Ledger, save_revisions: Callable[[Sequence[Revision]], None] | None = None
    ) -> None:
        """With `save_revisions`, a large correction is saved into the ledger's generation as it is worked out."""
        self.published = published
        self.ledger = ledger
        self.earliest = NEVER
        self.revisions: list[Revision] = []
        self.new_entries: list[Entry] = []
        # Publishing updates these entries: late results, and matches that were moved in time.
        self.placed: dict[int, Entry] = {}
        self.imported = 0
        # A reset can raise a rating and lower the score, so the summary of a close follows the score.
        self.closes_a_season = False
        # A player's log gives these kinds of correction as the reason why their rating moved.
        self.reasons: set[str] = set()
        self.entries_changed = 0
        self.matches_changed = 0
        # Players who may lose rows, although the replay may never meet them.
        self.displaced: set[int] = set()
        self._matches: dict[int, MatchState] = {}
        # By player, the matches that this plan has amended or placed, which their stored history may lack.
        self._newly_listed: dict[int, set[int]] = defaultdict(set)
        self._save_revisions = save_revisions

    @property
    def size(self) -> int:
        return self.entries_changed + len(self.new_entries) + len(self.placed) + self.imported

    @property
    def follows_the_score(self) -> bool:
        return self.closes_a_season or self.ledger.rule_book.latest.rank_points

    def reach_back_to(self, at: int) -> None:
        self.earliest = min(self.earliest, at)

    def load(self, entry_ids: Iterable[int]) -> None:
        """Read some entries ahead of the corrections that need them, in few statements."""
        for batch in in_batches(set(entry_ids) - self._matches.keys()):
            self._matches.update({entry.pk: MatchState(entry) for entry in Entry.objects.filter(id__in=batch)})
            for entry_id, revisions in revisions_by_entry(self.ledger.generation, batch).items():
                self._matches[entry_id].amended_body = revisions[-1].body
                self._matches[entry_id].causes = revisions[-1].causes

    def state_of(self, entry_id: int) -> MatchState:
        self.load([entry_id])
        return self._matches[entry_id]

    def amend(self, correction: Correction, entry_id: int, body: str, at: int | None) -> None:
        match = self.state_of(entry_id)
        self._revise(correction, match, Edit(entry_id, Kind.AMEND, body, at), match.causes)

    def void(
        self,
        correction: Correction,
        entry_ids: Iterable[int],
        cause: Cause,
        only: Callable[[MatchState], bool] | None = None,
    ) -> None:
        for match in self._visit(entry_ids):
            if only is None or only(match):
                self._revise(correction, match, Edit(match.entry.pk, Kind.VOID), match.causes | {cause})

    def restore(self, correction: Correction, entry_ids: Iterable[int], takes_back: Callable[[Cause], bool]) -> None:
        for match in self._visit(entry_ids):
            left = frozenset(filterfalse(takes_back, match.causes))
            self._revise(correction, match, Edit(match.entry.pk, Kind.RESTORE), left)

    def void_matches_of_player(self, correction: Correction, cause: Cause) -> None:
        """Void the matches that the cause's player had at the time of the request."""
        keys = keys_of(cause.player, self.ledger.aliases)

        def is_reached(match: MatchState) -> bool:
            is_theirs = match.entry.kind == MATCH and not keys.isdisjoint(match.players())
            return is_theirs and _came_before(match.entry, correction)

        self.void(correction, self.entries_that_may_list(keys), cause, is_reached)

    def edit_by_file(self, correction: Correction, edits: Iterable[Edit]) -> None:
        """Apply the edits of an import or of its undoing."""
        for batch in in_batches(edits):
            by_entry = defaultdict(list)
            for edit in batch:
                by_entry[edit.entry_id].append(edit)
            for match in self._visit(by_entry):
                for edit in by_entry[match.entry.pk]:
                    causes = match.causes
                    if edit.action == Kind.VOID:
                        causes |= {BY_A_FILE}
                    elif edit.action == Kind.RESTORE:
                        causes -= {BY_A_FILE}
                    self._revise(correction, match, edit, causes, is_by_file=True)

    def place_late_result(self, entry_id: int) -> None:
        match = self.state_of(entry_id)
        match.entry.added = self.ledger.generation.pk
        self._place(match)

    def append(self, correction: Correction, kind: str, body: str) -> None:
        self.reach_back_to(correction.at)
        self.new_entries.append(
            Entry(
                playlist_id=self.published.playlist_id,
                at=correction.at,
                kind=kind,
                body=body,
                rule_set_id=self.ledger.rule_book.in_force(correction.at),
                added=self.ledger.generation.pk,
                correction_id=correction.pk,
            )
        )

    def replay(self, *, now: int, merged: Collection[int], sink: Sink) -> Replay:
        """Return a replay that is ready to run from the earliest change. `merged` are players who become aliases."""
        first_of_merged = Change.objects.as_of(self.published).filter(player__in=merged).aggregate(at=Min("at"))["at"]
        for at in (now, first_of_merged, overdue_boundary(self.published, now)):
            if at is not None:
                self.reach_back_to(at)
        for unsaved_id, entry in enumerate(self.new_entries, FIRST_UNSAVED_ID):
            entry_id = entry.pk or unsaved_id
            self.ledger.overrides[entry_id] = _as_read(entry, entry.body)._replace(entry_id=entry_id)
        checkpoint = Checkpoint(self.published, self.earliest)
        self.displaced |= checkpoint.players_reset_since()
        replay = Replay(self.ledger, now, sink, None if self.earliest == BEGINNING_OF_TIME else checkpoint)
        replay.load(self.displaced | set(merged))
        return replay

    def _visit(self, entry_ids: Iterable[int]) -> Iterator[MatchState]:
        """Yield these entries, and forget each batch afterwards, so that memory does not grow with their number."""
        for batch in in_batches(entry_ids):
            new_ids = set(batch) - self._matches.keys()
            self.load(new_ids)
            yield from (self._matches[entry_id] for entry_id in batch if entry_id in self._matches)
            if not new_ids:
                continue
            if self._save_revisions:
                self._save_revisions(self.revisions)
            self.revisions = []
            for entry_id in new_ids.difference(self.placed):
                self._matches.pop(entry_id, None)
                if self._save_revisions:
                    # The ledger now reads the change from the database.
                    self.ledger.overrides.pop(entry_id, None)

    def entries_that_may_list(self, keys: set[int]) -> list[int]:
        entry_ids = set(Change.objects.as_of(self.published).filter(player__in=keys).values_list("entry_id", flat=True))
        # A voided match is in nobody's history, and restoring somebody else must not bring this player's result back.
        struck = StruckSeat.objects.as_of(self.ledger.generation).filter(player__in=keys)
        entry_ids.update(struck.values_list("entry_id", flat=True))
        for key in keys:
            entry_ids |= self._newly_listed[key]
        if self.imported:
            # An import that shares this rebuild is in nobody's history yet.
            for entry in self.ledger.entries(self.earliest - 1):
                if keys.intersection(players_in(entry.kind, entry.body)):
                    entry_ids.add(entry.entry_id)
        return sorted(entry_ids)

    def _revise(
        self,
        correction: Correction,
        match: MatchState,
        edit: Edit,
        causes: frozenset[Cause],
        *,
        is_by_file: bool = False,
    ) -> None:
        body = edit.body if edit.action == Kind.AMEND else match.amended_body
        moved_from = self._move(match, edit.at)
        is_amended = not reads_the_same(body, match.amended_body) or moved_from is not None
        if causes == match.causes and not is_amended:
            return
        # A second cause for a match that is already voided is recorded, but changes no rating.
        changes_ratings = is_amended or bool(causes) != match.voided
        players_before = match.players()
        match.causes = causes
        match.amended_body = body
        if is_amended:
            self._note_players(match)
        if changes_ratings:
            self.displaced.update(players_before)
            self.entries_changed += 1
            if match.entry.kind == MATCH and edit.action != Revision.REORDER:
                self.matches_changed += 1
            self._override(match)
        self.revisions.append(
            Revision(
                playlist_id=self.published.playlist_id,
                entry=match.entry,
                correction_id=correction.pk,
                action=edit.action if is_by_file else "",
                voided=bool(causes),
                stored_causes=as_stored(causes),
                body=body,
                moved_from=moved_from,
                added=self.ledger.generation.pk,
            )
        )

    def _move(self, match: MatchState, at: int | None) -> int | None:
        before = match.entry.at
        if at is None or at == before:
            return None
        self.reach_back_to(before)
        match.entry.at = at
        # An imported match keeps its rules, because the import chose them and its time did not.
        if match.entry.correction_id is None:
            match.entry.rule_set_id = self.ledger.rule_book.in_force(at)
        self._place(match)
        return before

    def _place(self, match: MatchState) -> None:
        self.placed[match.entry.pk] = match.entry
        self._note_players(match)
        self._override(match)

    def _note_players(self, match: MatchState) -> None:
        for player in match.players():
            self._newly_listed[player].add(match.entry.pk)

    def _override(self, match: MatchState) -> None:
        counts = not match.voided and match.entry.added != WAITING
        self.ledger.overrides[match.entry.pk] = _as_read(match.entry, match.body) if counts else None
        self.reach_back_to(match.entry.at)


def _as_read(entry: Entry, body: str) -> LedgerEntry:
    return LedgerEntry(entry.at, entry.pk or 0, str(entry.kind), entry.rule_set_id, body)


def _came_before(entry: Entry, correction: Correction) -> bool:
    """Tell whether an entry was there at the request. A late result can come afterwards with an earlier date."""
    is_imported = entry.correction_id is not None
    return entry.at <= correction.at and (entry.pk <= correction.latest_entry_id or is_imported)
