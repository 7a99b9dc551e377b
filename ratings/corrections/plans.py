"""What some corrections change in one playlist's ledger, and so from when it has to be replayed.

A plan writes nothing itself. A rebuild saves it and replays; a preview only replays.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.db.models import Min

from integrations.database import as_json, in_batches
from playlists.models import BEGINNING_OF_TIME, Generation
from ratings.corrections.imports import FileEdit, edits_that_undo
from ratings.corrections.merging import keys_of
from ratings.ledger.applying import Adjustment
from ratings.ledger.checkpoint import Checkpoint
from ratings.ledger.open_season import overdue_boundary
from ratings.ledger.reading import Ledger, LedgerEntry
from ratings.ledger.replay import MATCH, Replay, Sink
from ratings.ledger.results import decode_result, players_in
from ratings.ledger.revisions import revisions_by_entry
from ratings.models import Change, Correction, Entry, Revision, StruckSeat
from ratings.models.ledger import WAITING
from ratings.models.times import NEVER, SECOND

Kind = Correction.Kind
# In a plan's `kinds`, a void or a restore that is not of a match.
WITHDRAWAL = ""
# Stands for a player, where a void is that of a row that left its file.
BY_A_FILE = -1


@dataclass
class _Match:
    """Or an adjustment, as it stands after the corrections so far."""

    entry: Entry
    amended: str = ""
    # The players whose void reached it, and None for a void of the match itself. It counts when none is left.
    voided_for: frozenset[int | None] = frozenset()

    @property
    def voided(self) -> bool:
        return bool(self.voided_for)

    @property
    def body(self) -> str:
        return self.amended or self.entry.body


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
        # Entries that publishing updates: late results, and matches amended to another time.
        self.placed: dict[int, Entry] = {}
        self.imported = 0
        self.kinds: set[str] = set()
        self.entries_changed = self.matches_changed = 0
        # Players whose rows may go, and whom the replay need not meet.
        self.displaced: set[int] = set()
        self._matches: dict[int, _Match] = {}
        # By player: the matches that this plan has amended or placed, which their stored history may lack.
        self._listing: dict[int, set[int]] = defaultdict(set)
        self._save_revisions = save_revisions

    @property
    def size(self) -> int:
        return self.entries_changed + len(self.new_entries) + len(self.placed) + self.imported

    def reach_back_to(self, at: int) -> None:
        self.earliest = min(self.earliest, at)

    def load(self, entry_ids: Iterable[int]) -> None:
        """Read some matches ahead of the corrections that need them, in few statements."""
        for some in in_batches(set(entry_ids) - self._matches.keys()):
            self._matches.update({entry.pk: _Match(entry) for entry in Entry.objects.filter(id__in=some)})
            for entry_id, revisions in revisions_by_entry(self.ledger.generation, some).items():
                for revision in revisions:
                    self._read_revision(self._matches[entry_id], revision)

    def add(self, correction: Correction) -> None:
        is_of_an_adjustment = correction.entry_id and self._match(correction).entry.kind != MATCH
        self.kinds.add(WITHDRAWAL if is_of_an_adjustment else correction.kind)
        match correction.kind:
            case Kind.VOID | Kind.RESTORE:
                for match in self._matches_reached(correction):
                    self._revise(correction, match, match.amended)
            case Kind.AMEND:
                match = self._match(correction)
                at = correction.arguments.get("at")
                moved_from = self._move(match, at and min(at, correction.at))
                self._revise(correction, match, correction.arguments["body"], moved_from)
            case Kind.LATE:
                self._place(self._match(correction), added=self.ledger.generation.pk)
            case Kind.ADJUST:
                # A draft for a newcomer has no player yet.
                delta, rating = correction.arguments["delta"], correction.arguments["rating"]
                adjustment = Adjustment(correction.player_id or -1, delta, rating)
                self._append(correction, Entry.Kind.ADJUSTMENT, as_json(adjustment))
            case Kind.CLOSE:
                self._append(correction, Entry.Kind.CLOSE, "{}")
            case Kind.UNDO:
                self.revise_by_file(correction, edits_that_undo(self.ledger.generation, correction.arguments["import"]))
            case Kind.RERATE | Kind.RECOMPUTE:
                self.reach_back_to(BEGINNING_OF_TIME)
        # A close on the calendar needs only the replay, which applies every boundary that has passed.

    def revise_by_file(self, correction: Correction, edits: Iterable[FileEdit]) -> None:
        """Apply the edits of an import or of its undoing. Those of one entry must follow each other."""
        by_entry = ((entry_id, list(its_edits)) for entry_id, its_edits in groupby(edits, lambda edit: edit.entry_id))
        for batch in map(dict, in_batches(by_entry)):
            for match in self._visit(batch):
                for _, action, body, at in batch[match.entry.pk]:
                    if action == Kind.AMEND:
                        self._revise(correction, match, body, self._move(match, at), action)
                    else:
                        self._revise(correction, match, match.amended, action=action)

    def replay(self, *, now: int, merged: Collection[int], sink: Sink) -> Replay:
        """Ready to run from the earliest change, which `earliest` then is. `merged` are keys that become aliases."""
        first_of_merged = Change.objects.as_of(self.published).filter(player__in=merged).aggregate(at=Min("at"))["at"]
        for at in (now, first_of_merged, overdue_boundary(self.published, now)):
            self.reach_back_to(NEVER if at is None else at)
        for entry in self.new_entries:
            self.ledger.overrides[entry.pk or 0] = _as_read(entry, entry.body)
        checkpoint = Checkpoint(self.published, self.earliest)
        self.displaced |= checkpoint.players_reset_since()
        replay = Replay(self.ledger, now, sink, None if self.earliest == BEGINNING_OF_TIME else checkpoint)
        replay.load(self.displaced | set(merged))
        return replay

    def _match(self, correction: Correction) -> _Match:
        assert correction.entry_id
        self.load([correction.entry_id])
        return self._matches[correction.entry_id]

    def _read_revision(self, match: _Match, revision: Revision) -> None:
        match.amended = revision.body
        if not revision.voided:
            match.voided_for = frozenset()
        elif revision.action:
            match.voided_for = self._causes_after(match, revision.action, BY_A_FILE) or match.voided_for
        else:
            correction = revision.correction
            match.voided_for = self._causes_after(match, correction.kind, correction.player_id) or match.voided_for

    def _visit(self, entry_ids: Iterable[int]) -> Iterator[_Match]:
        """Yield these matches, and forget each batch afterwards, so that memory does not grow with their number."""
        for batch in in_batches(entry_ids):
            new_ids = set(batch) - self._matches.keys()
            self.load(new_ids)
            for entry_id in batch:
                if entry_id in self._matches:
                    yield self._matches[entry_id]
            if self._save_revisions:
                self._save_revisions(self.revisions)
            self.revisions = []
            for entry_id in new_ids.difference(self.placed):
                self._matches.pop(entry_id, None)
                if self._save_revisions:
                    # The ledger now reads the change from the database.
                    self.ledger.overrides.pop(entry_id, None)

    def _matches_reached(self, correction: Correction) -> Iterator[_Match]:
        """Yield what a void or a restore applies to: one entry, or the matches of any of a player's keys."""
        if correction.entry_id:
            yield self._match(correction)
            return
        assert correction.player_id
        keys = keys_of(correction.player_id, self.ledger.aliases)
        for match in self._visit(sorted(self._entries_that_may_list(keys))):
            if correction.kind == Kind.RESTORE:
                if match.voided_for & keys:
                    yield match
            elif _is_a_match_of(match, keys) and _came_before(match.entry, correction):
                yield match

    def _entries_that_may_list(self, keys: set[int]) -> set[int]:
        entry_ids = set(Change.objects.as_of(self.published).filter(player__in=keys).values_list("entry_id", flat=True))
        # A voided match is in nobody's history, and restoring somebody else must not bring this player's result back.
        struck = StruckSeat.objects.as_of(self.ledger.generation).filter(player__in=keys)
        entry_ids.update(struck.values_list("entry_id", flat=True))
        for key in keys:
            entry_ids |= self._listing[key]
        if self.imported:
            # An import that shares this rebuild is in nobody's history yet.
            for entry in self.ledger.entries(self.earliest - 1):
                if keys.intersection(players_in(entry.kind, entry.body)):
                    entry_ids.add(entry.entry_id)
        return entry_ids

    def _causes_after(self, match: _Match, kind: str, player: int | None) -> frozenset[int | None]:
        if kind == Kind.VOID:
            return match.voided_for | {player}
        if kind == Kind.RESTORE:
            return match.voided_for - keys_of(player, self.ledger.aliases) if player else frozenset()
        return match.voided_for

    def _index(self, match: _Match) -> None:
        for player in decode_result(match.body).players() if match.entry.kind == MATCH else ():
            self._listing[player].add(match.entry.pk)

    def _revise(
        self, correction: Correction, match: _Match, amended: str, moved_from: int | None = None, action: str = ""
    ) -> None:
        voided_for = self._causes_after(match, action or correction.kind, BY_A_FILE if action else correction.player_id)
        if (voided_for, amended, moved_from) == (match.voided_for, match.amended, None):
            return
        reads_as_before = (bool(voided_for), amended, moved_from) == (match.voided, match.amended, None)
        players_before = players_in(match.entry.kind, match.body)
        is_amended = amended != match.amended
        match.voided_for, match.amended = voided_for, amended
        if is_amended:
            self._index(match)
        if not reads_as_before:
            self.displaced.update(players_before)
            self.entries_changed += 1
            self.matches_changed += match.entry.kind == Entry.Kind.MATCH
            self._suppose(match)
        self.revisions.append(
            Revision(
                playlist_id=self.published.playlist_id,
                entry=match.entry,
                correction_id=correction.pk,
                action=action,
                voided=match.voided,
                body=amended,
                moved_from=moved_from,
                added=self.ledger.generation.pk,
            )
        )

    def _move(self, match: _Match, at: int | None) -> int | None:
        """Returns the time that it had, if it moves. Sending back the whole seconds that we showed moves nothing."""
        before = match.entry.at
        if at is None or at in (before, before - before % SECOND):
            return None
        self.reach_back_to(before)
        if match.entry.correction_id is None:
            self._place(match, at=at, rule_set_id=self.ledger.rule_book.in_force(at))
        else:
            # An import chose this match's rules, and its time did not.
            self._place(match, at=at)
        return before

    def _place(self, match: _Match, **fields: int) -> None:
        for name, value in fields.items():
            setattr(match.entry, name, value)
        self.placed[match.entry.pk] = match.entry
        self._index(match)
        self._suppose(match)

    def _suppose(self, match: _Match) -> None:
        counts = not match.voided and match.entry.added != WAITING
        self.ledger.overrides[match.entry.pk] = _as_read(match.entry, match.body) if counts else None
        self.reach_back_to(match.entry.at)

    def _append(self, correction: Correction, kind: str, body: str) -> None:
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


def _as_read(entry: Entry, body: str) -> LedgerEntry:
    return LedgerEntry(entry.at, entry.pk or 0, str(entry.kind), entry.rule_set_id, body)


def _is_a_match_of(match: _Match, keys: set[int]) -> bool:
    return match.entry.kind == MATCH and not keys.isdisjoint(decode_result(match.body).players())


def _came_before(entry: Entry, correction: Correction) -> bool:
    """A late result may be dated before a request that it followed. Imports are staged in their turn."""
    return entry.at <= correction.at and (entry.pk <= correction.latest_entry_id or entry.correction_id is not None)
