from collections import defaultdict
from dataclasses import dataclass, field

from integrations.times import SECOND, microseconds
from ratings.filing.sameness import same_details, same_result, same_scores
from ratings.ledger.results import decode_result, with_aliases
from ratings.transfer.imports.erased import ERASED
from ratings.transfer.imports.stored_entries import StoredEntry, Version
from ratings.transfer.records import MatchLine

# Reading a time in the wrong time zone can put it out by this much.
LARGEST_ZONE_ERROR = 27 * 3600 * SECOND
# The prefix of an id that we make up for a row.
MADE_UP = "import-"


@dataclass(eq=False)
class FileMatch:
    place: str
    line: MatchLine
    # None if the file gives no id. `line` then has a made-up one.
    given_id: str | None
    is_from_a_sheet: bool
    # The person's id for each key that has a player.
    people: dict[str, int] = field(default_factory=dict)
    entry_with_id: StoredEntry | None = None

    @property
    def at(self) -> int:
        return microseconds(self.line.played_at)

    @property
    def has_a_reliable_id(self) -> bool:
        """Return whether the id alone says which match this is. A sheet's numbers can shift, or start again."""
        return self.given_id is not None and not self.is_from_a_sheet

    def players(self) -> frozenset[int | None]:
        return frozenset(map(self.people.get, self.line.player_keys()))

    def has_result(self, entry: StoredEntry, version: Version) -> bool:
        """Return whether a version has this result. A file may omit the scores and stats of a match filed live."""
        stored = decode_result(version.body)
        if not same_result(stored, entry.people, self.line, self.people):
            return False
        # As in `same_result`, an erased player and a key that is not in the stored result both count as person 0.
        people = {player: entry.people.get(player, 0) for player in stored.players()}
        listed = {key: self.people[key] for key in self.line.player_keys() if self.people.get(key) in people.values()}
        stored = with_aliases(stored, people)
        sent = self.line.result(defaultdict(int, listed))
        if not same_scores(stored, sent, may_be_missing=entry.import_id is None):
            return False
        # A match that was taken out comes back as the file has it now.
        if not (entry.keeps_details or entry.is_removed):
            return True
        return same_details(stored, sent) and _same_tags(stored.tags or {}, sent.tags or {})

    def could_be_at_time_of(self, entry: StoredEntry) -> bool:
        versions = (entry.as_filed, entry.current)
        return not self.is_from_a_sheet or any(abs(self.at - at) <= LARGEST_ZONE_ERROR for _, at in versions)

    def is_same(self, entry: StoredEntry) -> bool:
        # An export gives a match as it was first filed, and lists its corrections separately.
        if self.line.rules_version or self.line.corrections:
            return self.has_result(entry, entry.as_filed) or self.has_result(entry, entry.as_last_imported)
        versions = [entry.as_last_imported, entry.current]
        if entry.import_id:
            # The fraction of a second may be ours, to keep the order of rows.
            versions = [version for version in versions if version.at // SECOND == self.at // SECOND]
        return self.could_be_at_time_of(entry) and any(self.has_result(entry, version) for version in versions)


def _same_tags(stored: dict[str, str], sent: dict[str, str]) -> bool:
    """Compare tags. One that an erasure has changed is no edit, or the file would bring the player's name back."""
    return stored == sent or any(ERASED in name or ERASED in value for name, value in stored.items())
