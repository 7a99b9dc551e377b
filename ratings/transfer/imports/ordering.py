"""Keep a file's matches in the order of its rows, when several have the same time.

The ledger orders entries of one instant by their ids, and a new entry always has the highest. So an entry that has to
follow a newer one is moved later by a microsecond.
"""

from bisect import bisect_left
from collections.abc import Container, Sequence
from typing import NamedTuple

from integrations.database import ids_of
from integrations.times import NEVER, SECOND
from ratings.transfer.imports.stored_entries import StoredEntries, StoredEntry

# Another file's matches of the same time start this many microseconds later, which leaves room for those moves.
GAP_BETWEEN_FILES = 1000
# An entry that is further into its second than this has a time of its own, and was not moved there.
MAX_OFFSET = 100 * GAP_BETWEEN_FILES


class _Placed(NamedTuple):
    time_in_file: int
    at: int
    entry_id: int


class Ordering:
    def __init__(self, stored: StoredEntries) -> None:
        self._stored = stored
        in_order = stored.imported.order_by("at", "id")
        self._times = ids_of(in_order, "at")
        self._ids = ids_of(in_order)
        self._last_in_second: dict[int, _Placed] = {}

    def imported_in(self, second: int) -> Sequence[int]:
        """Return the ids of the imported entries in one second, in the ledger's order."""
        start, end = (bisect_left(self._times, boundary * SECOND) for boundary in (second, second + 1))
        return self._ids[start:end]

    def place(self, time_in_file: int, entry: StoredEntry | None, own_imports: Container[int | None] = ()) -> int:
        """Return the instant for the file's next match, which has an entry unless it is new."""
        second, fraction = divmod(time_in_file, SECOND)
        last = self._last_in_second.get(second)
        entry_id = entry.id if entry else NEVER
        at = time_in_file
        if last and last.time_in_file <= time_in_file:
            at = max(at, last.at if entry_id >= last.entry_id else last.at + 1)
        elif not fraction:
            at = self._start_of_file(time_in_file, own_imports)
        if entry and not fraction and at < entry.current.at < time_in_file + MAX_OFFSET:
            # It is in order where it is.
            at = entry.current.at
        self._last_in_second[second] = _Placed(time_in_file, at, entry_id)
        return at

    def _start_of_file(self, whole_second: int, own_imports: Container[int | None]) -> int:
        """Return where a file's matches of one time begin: where they did before, or else after all other files'."""
        start = whole_second
        for entry in self._stored.with_ids(self.imported_in(whole_second // SECOND)):
            if entry.current.at >= whole_second + MAX_OFFSET:
                break
            if entry.import_id in own_imports:
                return entry.current.at
            if not entry.is_removed:
                start = entry.current.at + GAP_BETWEEN_FILES
        return start
