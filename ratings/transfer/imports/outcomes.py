from typing import NamedTuple

import msgspec
from msgspec import Struct

from ratings.corrections.outcomes import Outcome
from ratings.transfer.imports.namesakes import NameQuestion
from ratings.transfer.imports.report import ImportReport
from ratings.transfer.outcomes import FileOutcome


class MatchList(NamedTuple):
    heading: str
    # The result and the time of each of the first matches.
    matches: list[tuple[str, str]]
    others: int


class ImportOutcome(FileOutcome):
    report: ImportReport | None = msgspec.field(name="import", default=None)
    # Only a draft's preview has the rest.
    lines: list[str] = []
    match_lists: list[MatchList] = []
    skipped: list[str] = []
    # Each option that changes nothing, with the reason.
    unused: list[tuple[str, str]] = []
    # Each word that needs or has an answer, with a row in which it stands and that answer.
    words: list[tuple[str, int, str]] = []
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
