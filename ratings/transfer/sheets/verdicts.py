from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ratings.models.names import normalized_name
from ratings.transfer.problems import quoted
from ratings.transfer.sheets import cells
from ratings.transfer.sheets.headers import plain, words_of

_DRAWS = {*cells.DREW, "x"}
_WINNER_BY_FIRST_SIDES_RESULT = dict.fromkeys(cells.WON, 0) | dict.fromkeys(cells.LOST, 1)


@dataclass(frozen=True)
class Draw:
    """No side won the match."""


# The index of the side that won, or a draw.
Verdict = int | Draw


def is_a_draw(cell: str) -> bool:
    return normalized_name(cell) in _DRAWS


class VerdictReader:
    def __init__(self, side_headers: Sequence[Sequence[str]], *, result_is_points: bool) -> None:
        """Collect the words for each side: its number, its headers, and any word or initial that only they have."""
        self._words: dict[str, int] = {}
        words_by_side = [_words_for_side(headers) for headers in side_headers]
        for side, own in enumerate(words_by_side):
            others = set().union(*words_by_side[:side], *words_by_side[side + 1 :])
            numbered = {f"{noun}{side + 1}" for noun in ("", "p", "player", "team", "side")}
            self._words |= dict.fromkeys((own - others) | numbered, side)
        if result_is_points:
            self._words["0"] = 1

    def winner(self, cell: str, sides: Sequence[Collection[str]], *, is_a_result: bool) -> Verdict:
        """`sides` holds each side's names, as `normalized_name` spells them."""
        text = normalized_name(cell)
        for named in ([text], cells.parts(text, surname_first=True), cells.parts(text)):
            for index, side in enumerate(sides):
                if set(named) <= set(side):
                    return index
        if text in _DRAWS:
            return Draw()
        if is_a_result and text in _WINNER_BY_FIRST_SIDES_RESULT:
            return _WINNER_BY_FIRST_SIDES_RESULT[text]
        word = plain(text.removesuffix(".0").removesuffix(" wins").removesuffix(" win"))
        if word in self._words and not any(dash in text for dash in "-–—:"):
            return self._words[word]
        by_first_name = [index for index, side in enumerate(sides) if any(name.startswith(f"{text} ") for name in side)]
        if len(by_first_name) == 1:
            return by_first_name[0]
        raise ValueError(f"{quoted(cell)} is neither side, nor a draw, nor a score")


def _words_for_side(headers: Sequence[str]) -> set[str]:
    words = {word for header in headers for word in words_of(header) if not word.isdecimal()}
    initials = {word[0] for word in words & {"home", "away", "white", "black", "red", "blue", "visitor"}}
    return words | initials | set(map(plain, headers)) | {"".join(words_of(header)[:2]) for header in headers}
