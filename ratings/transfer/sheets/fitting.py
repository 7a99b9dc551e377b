from collections.abc import Callable
from functools import partial

from ratings.models.names import normalized_name
from ratings.transfer.sheets import cells
from ratings.transfer.sheets.dates import time_of_day
from ratings.transfer.sheets.grid import looks_like_dates
from ratings.transfer.sheets.words import word_in

Reader = Callable[[str], object]

_IN_PLACE_OF_A_SCORE = {"dnf", "dq", "dsq", "ret", "wd", "out", "?"}
_FLAGS = {"yes", "no", "y", "n", "true", "false", "home", "away", "neutral"}
_number = partial(cells.number, decimal_comma=False)
_READERS: dict[str, Reader] = {
    "time": time_of_day,
    "participation": cells.fraction,
    "neutral": cells.is_neutral,
    **dict.fromkeys(("draw", "leaver", "hidden"), cells.boolean),
    **dict.fromkeys(("placement", "place_"), cells.placement),
    **dict.fromkeys(("score_", "winner_score", "loser_score", "kills", "deaths", "adr"), _number),
}
_PER_PLAYER: dict[str, Reader] = _READERS | {"score": _number, "result": cells.outcome}
_PER_MATCH: dict[str, Reader] = _READERS | {"score": cells.sets}
_DETAILS: dict[str, Reader] = {
    **dict.fromkeys(("map", "party", "role", "character"), cells.label),
    **dict.fromkeys(("tags", "stats"), cells.json_object),
    "stat": partial(_number, low=-cells.STAT_LIMIT, high=cells.STAT_LIMIT),
    "set_scores": cells.points_by_set,
}


def fits_a_detail(meaning: str, texts: set[str]) -> bool:
    if meaning == "venue":
        return any(map(cells.says_neutral, texts))
    # Under "Party", a "no" would put everybody who came alone into one party.
    if meaning == "party" and holds_flags(list(texts)):
        return False
    try:
        for text in texts:
            _DETAILS[meaning](text)
    except ValueError:
        return False
    return True


def misfit(meaning: str, column: list[str], *, is_per_player: bool) -> str | None:
    """Return why the first cell cannot have this meaning, if none of them can. A few bad cells are only bad rows."""
    read = (_PER_PLAYER if is_per_player else _PER_MATCH).get(meaning.rstrip("0123456789"))
    if read is None:
        return None
    reasons = []
    for cell in _filled(column):
        # The user is asked about words. Only a player's own score must be a number.
        if word_in(cell) and meaning == ("result" if is_per_player else "score"):
            return None
        try:
            read(cell)
        except ValueError as error:
            reasons.append(str(error))
        else:
            return None
    return reasons[0] if reasons else None


def holds_numbers(column: list[str]) -> bool:
    """Return whether nearly all of the column's cells are numbers. A few may be errors or remarks."""
    filled = _filled(column)
    return len(list(filter(cells.is_number, filled))) > 0.9 * len(filled)


def holds_scores(column: list[str]) -> bool:
    """Return whether any cell starts as a number does. The others are bad rows, and must not hide a player."""
    if not _IN_PLACE_OF_A_SCORE.isdisjoint(map(normalized_name, column)):
        return True
    return any(cell.lstrip("+-−.,")[:1].isdecimal() for cell in column) and not looks_like_dates(column)


def holds_fractions(column: list[str]) -> bool:
    """Return whether the column holds numbers such as betting odds, which are not all whole or halves."""
    decimals = [cell.replace(",", ".").partition(".")[2].rstrip("0") for cell in column if cells.is_number(cell)]
    return holds_numbers(column) and any(digits not in ("", "5") for digits in decimals)


def holds_flags(column: list[str]) -> bool:
    return bool(column) and set(map(normalized_name, column)) <= _FLAGS


def _filled(column: list[str]) -> list[str]:
    return [cell for cell in column if cell not in cells.BLANKS and not cells.is_not_played(cell)]
