from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from ratings.corrections.merging import keys_of
from ratings.ledger.results import players_in
from ratings.models import Correction, Entry, Revision

Kind = Correction.Kind


class VoidedBy(Enum):
    ITS_ID = auto()
    # Its row has left its file, or its import was undone.
    A_FILE = auto()


# Why an entry is voided. A number is the id of a player whose matches were all voided.
Cause = VoidedBy | int


class Edit(NamedTuple):
    """A void, restore, amendment or reordering of one entry. An empty `body` amends it back to how it was filed."""

    entry_id: int
    action: str
    body: str = ""
    at: int | None = None


@dataclass
class MatchState:
    entry: Entry
    amended_body: str = ""
    # The entry counts when no cause is left.
    causes: frozenset[Cause] = frozenset()

    @property
    def voided(self) -> bool:
        return bool(self.causes)

    @property
    def body(self) -> str:
        return self.amended_body or self.entry.body

    def players(self) -> list[int]:
        return players_in(self.entry.kind, self.body)

    def causes_after(self, action: str, cause: Cause, aliases: Mapping[int, int]) -> frozenset[Cause]:
        """Return the causes that are left after an action. Restoring by id takes all of them away."""
        if action == Kind.VOID:
            return self.causes | {cause}
        if action != Kind.RESTORE:
            return self.causes
        if cause == VoidedBy.ITS_ID:
            return frozenset()
        return self.causes - (keys_of(cause, aliases) if isinstance(cause, int) else {cause})

    def read(self, revision: Revision, aliases: Mapping[int, int]) -> None:
        self.amended_body = revision.body
        if not revision.voided:
            self.causes = frozenset()
            return
        correction = revision.correction
        cause = VoidedBy.A_FILE if revision.action else cause_of(correction)
        # An imported history may lack the void that outlasts a restore.
        self.causes = self.causes_after(revision.action or correction.kind_for_a_match, cause, aliases) or self.causes


def cause_of(correction: Correction) -> Cause:
    return correction.player_id or VoidedBy.ITS_ID
