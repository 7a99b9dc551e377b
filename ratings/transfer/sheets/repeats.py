from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import groupby
from typing import TypeVar

from ratings.models.names import normalized_name
from ratings.transfer.problems import Question
from ratings.transfer.sheets.headers import hint_of
from ratings.transfer.sheets.layout import IGNORE, UNREAD
from ratings.transfer.sheets.rows import Sheet, SheetMatch, SheetRow

T = TypeVar("T")


def without_repeated_matches(sheet: Sheet, matches: list[SheetMatch], mirrored: bool | None) -> list[SheetMatch]:
    has_opponents = any(hint and hint.whose == "opponent" for hint in map(hint_of, sheet.grid.headers))
    from_either_side = []
    in_any_order = []
    for _, group in groupby(sorted(matches, key=lambda match: match.played_at), key=lambda match: match.played_at):
        results = {match.rows[0].number: _result(match) for match in group}
        from_either_side += _pairs(results, lambda result: result[::-1])
        in_any_order += _pairs({number: frozenset(result) for number, result in results.items()})
    # A few twins may be missing, or be bad rows. If the user says that there are twins, half of the rows is enough.
    alone = len(matches) - 2 * len(in_any_order)
    most_alone = 2 * len(in_any_order) if mirrored and not has_opponents else len(in_any_order) // 10
    nearly_all_twice = alone <= most_alone or alone <= min(len(sheet.problems.bad_rows()), len(in_any_order) - 1)

    if has_opponents and 2 * len(from_either_side) == len(matches):
        # Each player has a row of their own, which is what such a sheet is expected to hold.
        pairs = from_either_side
        mirrored = mirrored is not False
    elif nearly_all_twice and len(in_any_order) > len(from_either_side):
        pairs = in_any_order
    elif nearly_all_twice or has_opponents or mirrored is not None:
        pairs = from_either_side
    else:
        return matches
    dropped = _to_drop(sheet, pairs, len(matches), mirrored)
    if dropped and (singles := {match.rows[0].number for match in matches}.difference(*pairs)):
        sheet.notes.append(f"Rows that stand only once are filed too: {len(singles)} in all, from row {min(singles)}.")
    return [match for match in matches if match.rows[0].number not in dropped]


def without_repeated_rows(sheet: Sheet, rows: list[SheetRow], mirrored: bool | None) -> list[SheetRow]:
    """Drop the second copy of each row if all of them stand twice, in a sheet that has a row for each player."""
    read = [meaning for meaning in sheet.layout.columns if meaning not in (UNREAD, IGNORE, "date")]
    pairs = _pairs({row.number: (row.date, *row.all(*read)) for row in rows})
    dropped = _to_drop(sheet, pairs, len(rows), mirrored) if 2 * len(pairs) == len(rows) else set()
    return [row for row in rows if row.number not in dropped]


def _result(match: SheetMatch) -> tuple[Hashable, ...]:
    names = [frozenset(normalized_name(player["name"]) for player in side) for side in match.sides]
    return tuple(zip(names, match.placements, match.scores or match.placements, strict=True))


def _pairs(contents: dict[int, T], twin_of: Callable[[T], T] = lambda content: content) -> list[tuple[int, int]]:
    """Pair each row's number with that of the first earlier row which is its twin, and is not yet in a pair."""
    unpaired: defaultdict[T, list[int]] = defaultdict(list)
    pairs = []
    for number, content in contents.items():
        if twins := unpaired.get(twin_of(content)):
            pairs.append((twins.pop(0), number))
        else:
            unpaired[content].append(number)
    return pairs


def _to_drop(sheet: Sheet, pairs: list[tuple[int, int]], rows: int, mirrored: bool | None) -> set[int]:
    """Return the numbers of the rows that repeat a match, or ask whether they do."""
    if not pairs:
        return set()
    sheet.used_options.add("mirrored")
    if mirrored is None:
        first, second = min(pairs)
        doubt = f"Rows {first} and {second} could be one match from either side, or two matches."
        if 2 * len(pairs) == rows:
            doubt = f"Every row stands twice, as in rows {first} and {second}. They could be one match, or two."
        raise Question(doubt, "mirrored")
    return {second for _, second in pairs} if mirrored else set()
