"""The ways in which a cell says who won a match."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from ratings.imports.formats.sheets import cells
from ratings.imports.formats.sheets.headers import plain, words_of
from ratings.imports.problems import quoted
from ratings.models.names import as_account

DRAWN = -1
_DRAWS = {*cells.DREW, "x"}
_OF_THE_FIRST = dict.fromkeys(cells.WON, 0) | dict.fromkeys(cells.LOST, 1)


def says_who_won(cell: str) -> bool:
    """Whatever the headers and the players are."""
    with suppress(ValueError):
        return bool(cells.sets(cell))
    return as_account(cell) in {*_DRAWS, *_OF_THE_FIRST, "0", "1", "2", "h", "a"} or cells.is_not_played(cell)


def is_a_draw(cell: str) -> bool:
    return as_account(cell) in _DRAWS


class Verdicts:
    def __init__(self, side_headers: Sequence[Sequence[str]], *, result_is_points: bool) -> None:
        """A side goes by its number, by its columns' headers, and by a word or a letter that only those have."""
        self._words: dict[str, int] = {}
        claims = [_ways_to_say(headers) for headers in side_headers]
        for side, own in enumerate(claims):
            others = set().union(*claims[:side], *claims[side + 1 :])
            numbered = {f"{noun}{side + 1}" for noun in ("", "p", "player", "team", "side")}
            self._words |= dict.fromkeys((own - others) | numbered, side)
        if result_is_points:
            self._words["0"] = 1

    def winner(self, cell: str, sides: Sequence[Collection[str]], *, is_a_result: bool) -> int:
        """The index of the side, or DRAWN. `sides` are the names of each, as accounts."""
        said = as_account(cell)
        for named in ({said}, set(map(as_account, cells.parts(cell)))):
            for index, side in enumerate(sides):
                if named <= set(side):
                    return index
        if said in _DRAWS:
            return DRAWN
        if is_a_result and said in _OF_THE_FIRST:
            return _OF_THE_FIRST[said]
        word = plain(said.removesuffix(".0").removesuffix(" wins").removesuffix(" win"))
        if word in self._words and not any(dash in said for dash in "-–—:"):
            return self._words[word]
        by_first_name = [index for index, side in enumerate(sides) if any(name.startswith(f"{said} ") for name in side)]
        if len(by_first_name) == 1:
            return by_first_name[0]
        raise ValueError(f"{quoted(cell)} is neither side, nor a draw, nor a score")


def _ways_to_say(headers: Sequence[str]) -> set[str]:
    words = {word for header in headers for word in words_of(header) if not word.isdecimal()}
    initials = {word[0] for word in words & {"home", "away", "white", "black", "red", "blue", "visitor"}}
    return words | initials | set(map(plain, headers)) | {"".join(words_of(header)[:2]) for header in headers}
