"""Read one cell, or raise ValueError with the reason why it cannot be read."""

import hashlib
import re
import unicodedata
from enum import IntEnum
from typing import Any

import msgspec

from integrations.api.wire import ACCOUNT_PREFIX, KEY_PATTERN, MATCH_ID_PATTERN
from ratings.engines.scores import match_score
from ratings.filing.submissions import MAX_LABEL
from ratings.models.names import normalized_name, tidy
from ratings.transfer.problems import quoted


class Outcome(IntEnum):
    WIN = 1
    DRAW = 2
    LOSS = 3


LIMIT = 1_000_000
# What people and programs write for a missing number.
BLANKS = ("-", "–", "NA", "N/A", "n/a")
STAT_LIMIT = 1_000_000_000
WON = ("w", "win", "won", "victory", "yes", "y", "true")
DREW = ("d", "t", "draw", "drawn", "drew", "tie", "tied", "0.5", ".5", "0,5", "1/2", "1⁄2")
LOST = ("l", "loss", "lost", "lose", "defeat", "no", "n", "false")
_OUTCOMES = {
    **dict.fromkeys((*WON, "winner", "1", "1.0"), Outcome.WIN),
    **dict.fromkeys(DREW, Outcome.DRAW),
    **dict.fromkeys((*LOST, "loser", "0", "0.0"), Outcome.LOSS),
}
# Marks of a match that has no result to rate.
_NOT_PLAYED = re.compile(
    r"no (result|contest)|not (played|finished)|abandoned|abd|aborted|cancell?ed|postponed|void|unplayed|suspended"
    r"|walk ?over|w/o|w\.o\.?|bye|p ?- ?p|a ?- ?a|n/?r|tbd|\*|\+ ?[/:] ?-|- ?[/:] ?[+-]"
)
_HINT_OF_NO_RESULT = re.compile(
    r"\b(no result|not (played|finished)|abandoned|cancell?ed|postponed|void(ed)?|walk ?over|w/o|(rained|called) off)\b"
)
_RETIREMENT = re.compile(r"\b(ret|retd|retired|def|default)\b\.?", re.IGNORECASE)
_NO_NAME = re.compile(r'ditto|["〃”]|\?+|(grand )?totals?|average')
_BETWEEN_FULL_NAMES = re.compile(r"[&+/;]| and ", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(f",|{_BETWEEN_FULL_NAMES.pattern}", re.IGNORECASE)
_BOOLEANS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "x"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "-"), False),
}


def name(cell: str) -> str:
    _refuse_account(cell)
    if re.fullmatch(r"#(N/A|[A-Z/0]+[!?])", cell):
        raise ValueError(f"{quoted(cell)} is a spreadsheet's error, not a name")
    if len(tidy(cell)) > 64 or "\0" in cell:
        raise ValueError("a name has at most 64 characters, and no NUL")
    return tidy(cell)


def player(cell: str) -> str:
    """Read a name that has no key beside it. A word such as “ditto” or “total” is refused."""
    if _NO_NAME.fullmatch(normalized_name(cell)):
        raise ValueError(f"{quoted(cell)} is not a player; write their name, or delete the row")
    return name(cell)


def parts(cell: str, *, surname_first: bool = False) -> list[str]:
    """Split a cell such as “Ann & Bo” into its names. With `surname_first`, a comma is part of a name."""
    between = _BETWEEN_FULL_NAMES if surname_first else _BETWEEN_NAMES
    return [part.strip() for part in between.split(tidy(cell)) if part.strip()] or [cell]


def is_not_played(cell: str) -> bool:
    return bool(_NOT_PLAYED.fullmatch(normalized_name(cell)))


def may_be_not_played(cell: str) -> bool:
    """Such as a note that says “void, replayed on Friday”."""
    return is_not_played(cell) or bool(_HINT_OF_NO_RESULT.search(normalized_name(cell)))


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[+−-]?(\d[\d.,]*|[.,]\d+)", cell))


def key(cell: str) -> str:
    _refuse_account(cell)
    if not re.fullmatch(KEY_PATTERN, cell):
        raise ValueError("a key is 1 to 64 letters, digits, dots, underscores, colons or hyphens")
    return cell


def match_id(cell: str) -> str:
    """Read a match's id. A label such as “Week 3” is not a valid id, so an id is made from its hash."""
    # Some tools save the id 7 as 7.0, and the file would then import twice.
    if whole := re.fullmatch(r"(\d{1,20})[.,]0", cell):
        return whole[1]
    if re.fullmatch(MATCH_ID_PATTERN, cell):
        return cell
    return f"label-{hashlib.sha256(normalized_name(cell).encode()).hexdigest()[:20]}"


def number(cell: str, *, decimal_comma: bool, low: float = -LIMIT, high: float = LIMIT) -> float:
    digits = re.sub(r"[\s'’]", "", cell).replace("−", "-")
    if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}[{'.,' if decimal_comma else ','}]\d{{3}}", digits):
        raise ValueError(f"{quoted(cell)} could be thousands or a fraction; drop the separator, or add a final 0")
    if grouped := re.fullmatch(r"[+-]?\d{1,3}([.,])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+", digits):
        digits = digits.replace(grouped[1], "")
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", digits):
        raise ValueError(f"{quoted(cell)} is not a number")
    value = float(digits.replace(",", "."))
    if not low <= value <= high:
        raise ValueError(f"{quoted(cell)} is not between {low:,} and {high:,}")
    return value


def fraction(cell: str) -> float:
    value = number(cell.removesuffix("%"), decimal_comma=False)
    if cell.endswith("%"):
        value /= 100
    if not 0 <= value <= 1:
        raise ValueError(f"{quoted(cell)} is not from 0 to 1, nor a percentage such as 80%")
    return value


def placement(cell: str) -> float:
    """Read a place such as 2, 2nd or T2. Players who tie may share the mean of their places, such as 2.5."""
    place = re.fullmatch(r"[#=T]?(\d{1,5})(?:[.,](50?|0{0,2})|st|nd|rd|th|=)?", cell, re.IGNORECASE)
    if not place or int(place[1]) > 10_000:
        raise ValueError(f"{quoted(cell)} is not a placement from 0 to 10000")
    return float(f"{place[1]}.{place[2] or 0}")


def outcome(cell: str) -> Outcome:
    if normalized_name(cell) not in _OUTCOMES:
        raise ValueError(f"{quoted(cell)} is not win, loss or draw")
    return _OUTCOMES[normalized_name(cell)]


def is_outcome(cell: str) -> bool:
    return normalized_name(cell) in _OUTCOMES


def boolean(cell: str) -> bool:
    if normalized_name(cell) not in _BOOLEANS:
        raise ValueError(f"{quoted(cell)} is not yes or no")
    return _BOOLEANS[normalized_name(cell)]


def says_neutral(cell: str) -> bool:
    return normalized_name(cell).startswith("neutral")


def is_neutral(cell: str) -> bool:
    return says_neutral(cell) or boolean(cell)


def label(cell: str) -> str:
    if len(cell) > MAX_LABEL or "\0" in cell:
        raise ValueError(f"this can have at most {MAX_LABEL} characters, and no NUL")
    return unicodedata.normalize("NFC", cell)


def json_object(cell: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(cell, type=dict[str, str | float])
    except msgspec.DecodeError:
        raise ValueError(f'{quoted(cell)} is not an object such as {{"region": "eu"}} or {{"assists": 4}}') from None


def points_by_set(cell: str) -> list[float]:
    try:
        return msgspec.json.decode(cell, type=list[float])
    except msgspec.DecodeError:
        raise ValueError(f"{quoted(cell)} is not a list of one side's points, such as [21, 18, 21]") from None


def sets(cell: str) -> list[tuple[float, float]]:
    """Read a score such as 2-1, or several sets. Return no sets after a retirement, as the score is incomplete."""
    if _RETIREMENT.search(cell):
        return []
    halves = re.sub(r"(\d*) ?½|(?<!\d)1/2", lambda half: f"{half[1] or 0}.5", cell)
    text = re.sub(r" ?[-–—:] ?", "-", halves)
    # Round brackets hold the points of a tie-break, or the score at half time.
    words = re.sub(r"\(\d+(-\d+)?\)|[\[\]]", " ", text)
    pairs = []
    for word in re.split(r"[\s,;/]+", words.strip(" ,;")):
        score = re.fullmatch(r"(\d{1,6}(?:\.5)?)-(\d{1,6}(?:\.5)?)", word)
        if not score:
            problem = f"{quoted(cell)} is not a score such as 2-1, nor sets such as 21-15 18-21 21-9"
            if re.search(r"\d[-/]\d+[-/]\d|\d-[A-Z][a-z]{2}", cell):
                problem += "; a spreadsheet may have turned it into a date"
            raise ValueError(problem)
        pairs.append((float(score[1]), float(score[2])))
    return pairs + _match_tie_break(text, pairs)


def _match_tie_break(text: str, pairs: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Return the last bracket of “6-4 3-6 (10-7)” as a set, if it decides a match whose sets are level."""
    bracket = re.search(r"(\)?)[ ,;]*\((\d{1,6})-(\d{1,6})\)$", text)
    if not bracket or len(pairs) < 2 or len(set(match_score(pairs) or ())) > 1:
        return []
    first, second = float(bracket[2]), float(bracket[3])
    # A set that ends 7-6 has its own tie-break, which goes past 7 points only until somebody leads by two.
    if abs(pairs[-1][0] - pairs[-1][1]) == 1 and not bracket[1]:
        if max(first, second) < 10:
            return []
        if abs(first - second) == 2:
            raise ValueError(
                f"{quoted(text)} could end with the tie-break of a set, or of the match; put a match's in []"
            )
    return [(first, second)]


def is_score(cell: str) -> bool:
    try:
        return bool(sets(cell))
    except ValueError:
        return False


def _refuse_account(cell: str) -> None:
    if cell.startswith(ACCOUNT_PREFIX):
        raise ValueError("it holds an account id; give the player's key instead")
