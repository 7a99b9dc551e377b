from typing import NamedTuple

import msgspec
from msgspec import Struct

from ratings.corrections.outcomes import Outcome
from ratings.transfer.imports.namesakes import NameQuestion
from ratings.transfer.imports.report import ImportReport


class MatchList(NamedTuple):
    heading: str
    # The result and the time of each of the first matches.
    matches: list[tuple[str, str]]
    others: int


class ImportOutcome(Outcome):
    report: ImportReport | None = msgspec.field(name="import", default=None)
    # Only a draft's preview has the rest.
    is_draft: bool = False
    # The option that would answer the `problem`, if that is a question.
    topic: str | None = None
    lines: list[str] = []
    match_lists: list[MatchList] = []
    skipped: list[str] = []
    # Each option that changes nothing, with the reason.
    unused: list[tuple[str, str]] = []
    # Each column's label, meaning and first cells.
    columns: list[tuple[str, str, list[str]]] = []
    sheets: list[str] = []
    sheet: str = ""
    offers: list[NameQuestion] = []

    def in_words(self, *, is_done: bool) -> list[str]:
        return self.lines

    def without_the_file(self) -> "ImportOutcome":
        return ImportOutcome(super().without_the_file().playlists, report=self.report)


class UndoneMatches(Struct):
    count: int = 0
    # Entry ids.
    first: list[int] = []


class UndoOutcome(Outcome):
    # By the action that the undoing takes.
    undone: dict[str, UndoneMatches] = {}
