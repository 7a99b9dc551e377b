"""A word in a result or a score that we do not know is never guessed. The user says what it means, once."""

import hashlib
import re
from collections.abc import Mapping

from ratings.models.names import normalized_name
from ratings.transfer.problems import Question, quoted

ANSWERS = {
    "win": "A win, for the row's player or its first side",
    "loss": "A loss, for the row's player or its first side",
    "draw": "A draw",
    "side_1": "The first side won",
    "side_2": "The second side won",
    "forfeit": "A forfeit: the winner stands, without a score",
    "not_played": "Not played: leave the match out",
    "ignore": "Nothing: the rest of the row decides",
}
_KNOWN = {
    **dict.fromkeys(("normal", "completed", "finished", "played"), "ignore"),
    **dict.fromkeys(("forfeit", "forfeited", "injury", "injured"), "forfeit"),
}
# A column with more unknown words than this holds something else.
MOST_WORDS = 30
_WORD = re.compile(r"[^\W\d_](?:[^\d()\[\]]*[^\W\d_])?")
# A spreadsheet turns a score such as 3-1 into this.
_A_DATE = re.compile(r"\d-[A-Z][a-z]{2}\b|\b[A-Z][a-z]{2}-\d|\dT\d")


def word_in(cell: str) -> str:
    """Return the letters of a cell, such as “rained off” in “6-4 2-1 (rained off)”."""
    return "" if _A_DATE.search(cell) else " ".join(_WORD.findall(normalized_name(cell)))


def without_the_word(cell: str) -> str:
    return re.sub(r"\(\W*\)|\[\W*\]|\.(?!\d)", "", _WORD.sub("", normalized_name(cell))).strip(" ,;")


def word_key(word: str) -> str:
    """Answers are kept by a digest, because a word can be the name of somebody who is later erased."""
    return hashlib.sha256((word_in(word) or word).encode()).hexdigest()[:16]


class Words:
    def __init__(self, answers: Mapping[str, str]) -> None:
        self._answers = answers
        # Each word that was met, with its first row and its answer, which is empty if there is none.
        self.met: dict[str, tuple[int, str]] = {}

    def meaning_of(self, word: str, row: int) -> str:
        """Raise a ValueError if the user has not said. `ask` then asks about all such words together."""
        if word in _KNOWN and word_key(word) not in self._answers:
            return _KNOWN[word]
        _, answer = self.met.setdefault(word, (row, self._answers.get(word_key(word), "")))
        if not answer:
            if len([word for word, (_, said) in self.met.items() if not said]) > MOST_WORDS:
                self.met.clear()
                doubt = (
                    f"The results or scores hold over {MOST_WORDS} unknown words, such as {quoted(word)} in row {row}."
                )
                raise Question(doubt, "columns")
            raise ValueError(f"nothing says what {quoted(word)} means")
        return answer

    def ask(self) -> None:
        unknown = [f"{quoted(word)} in row {row}" for word, (row, answer) in self.met.items() if not answer]
        if unknown:
            raise Question(f"These words in a result or a score are not known: {', '.join(unknown)}.", "words")
