from dataclasses import dataclass
from typing import NamedTuple

from ratings.ledger.results import players_in
from ratings.models import Entry
from ratings.models.causes import Cause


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
    causes: frozenset[Cause] = frozenset()

    @property
    def voided(self) -> bool:
        return bool(self.causes)

    @property
    def body(self) -> str:
        return self.amended_body or self.entry.body

    def players(self) -> list[int]:
        return players_in(self.entry.kind, self.body)
