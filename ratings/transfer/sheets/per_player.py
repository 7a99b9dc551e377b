from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, TypeVar

from ratings.models.names import normalized_name
from ratings.transfer.problems import quoted
from ratings.transfer.sheets import cells
from ratings.transfer.sheets.details import details_of_match, roles_named, stats_of_player
from ratings.transfer.sheets.headers import plain
from ratings.transfer.sheets.repeats import without_repeated_rows
from ratings.transfer.sheets.rows import Sheet, SheetMatch, SheetRow, as_placements
from ratings.transfer.sheets.words import word_in

T = TypeVar("T")
_AS_A_RESULT = {
    "win": "win",
    "loss": "loss",
    "draw": "draw",
    "forfeit": "loss",
    "not_played": "not played",
    "ignore": "",
}


def read_per_player(sheet: Sheet, mirrored: bool | None) -> Iterator[SheetMatch]:
    every_row = list(sheet.rows())
    for row in every_row:
        with sheet.problems.collect():
            _translate_words(row)
    matches = _rows_by_match(sheet, without_repeated_rows(sheet, every_row, mirrored))
    for rows in matches:
        sheet.problems.join([row.number for row in rows])
    incomplete = _join_strays(sheet, matches)
    for rows in matches:
        if rows[0].number in incomplete or any(sheet.problems.is_bad(row.place) for row in rows):
            continue
        if _is_not_played(rows):
            sheet.left_out.append(rows[0].number)
            continue
        with sheet.problems.collect():
            yield _match(sheet, rows)


def _translate_words(row: SheetRow) -> None:
    """Put what the user has said in place of a result that we do not know."""
    for index in row.sheet.layout.indexes("result"):
        cell = row.texts[index]
        if word_in(cell) and not cells.is_not_played(cell) and not cells.is_outcome(cell):
            answer = row.meaning_of_word(index)
            if answer not in _AS_A_RESULT:
                raise row.problem("result", f"{quoted(cell)} names a side, and here each row needs its own result")
            row.texts[index] = _AS_A_RESULT[answer]


def _rows_by_match(sheet: Sheet, rows: list[SheetRow]) -> list[list[SheetRow]]:
    """Group rows by match id and time. With no id, adjacent rows of one time are a match until a player repeats."""
    matches: defaultdict[object, list[SheetRow]] = defaultdict(list)
    first_rows: dict[tuple[object, str], int] = {}
    current: tuple[object, ...] = ()
    for row in rows:
        when = row.played_at if row.is_readable else row.date
        player = _player(row)
        if row["match_id"]:
            key: object = (_match_id(row), when, row["label"])
        else:
            if current[1:] != (when, normalized_name(row["label"])) or (current, player) in first_rows:
                current = (row.number, when, normalized_name(row["label"]))
            key = current
        first = first_rows.setdefault((key, player), row.number)
        if first != row.number:
            field = "player_key" if row["player_key"] else "player"
            sheet.problems.add(row.problem(field, f"this player is already in this match, in row {first}").message)
        matches[key].append(row)
    return list(matches.values())


def _join_strays(sheet: Sheet, groups: list[list[SheetRow]]) -> set[int]:
    """Join each stray to the matches that it may belong to, and return the numbers of their first rows.

    A stray is a group of bad rows that is no match in itself, because it cannot be read or has only one side. Its
    match is left out with it, since that would otherwise be filed with a player missing.
    """
    matches = [rows for rows in groups if not _is_stray(rows)]
    by_id = defaultdict(list)
    for rows in matches:
        by_id[_match_id(rows[0])].append(rows)
    ids_repeat = len(by_id) < len(matches)
    stand_together = all(earlier[-1].number < later[0].number for earlier, later in pairwise(matches))
    incomplete: set[int] = set()
    for stray in filter(_is_stray, groups):
        row = stray[0]
        if row["match_id"] and not stand_together:
            nearby = by_id.pop(_match_id(row), [])
        else:
            following = bisect(matches, row.number, key=lambda rows: rows[0].number)
            nearby = matches[max(following - 1, 0) : following + 1]
        related = [rows for rows in nearby if _could_belong(stray, rows, ids_repeat=ids_repeat)]
        incomplete.update(rows[0].number for rows in related)
        sheet.problems.join([other.number for rows in (stray, *related) for other in rows])
    return incomplete


def _is_stray(rows: list[SheetRow]) -> bool:
    if not rows[0].is_readable:
        return True
    return len({row["side"] or row.number for row in rows}) == 1 and not _is_not_played(rows)


def _could_belong(stray: list[SheetRow], rows: list[SheetRow], *, ids_repeat: bool) -> bool:
    row, other = stray[0], rows[0]
    if row["match_id"] and other["match_id"]:
        # Where each day has its own game 1, several rows that agree on another day are a game of that day.
        is_another_game = ids_repeat and row.is_readable and len(stray) > 1
        return _match_id(row) == _match_id(other) and not is_another_game
    if len(stray) > 1:
        return False
    if row.is_readable:
        return (row.played_at, row["label"]) == (other.played_at, other["label"])
    return _player(row) not in map(_player, rows)


def _is_not_played(rows: list[SheetRow]) -> bool:
    results = [cell for row in rows for cell in row.all("status", "result")]
    return len(results) >= len(rows) and all(map(cells.is_not_played, results))


def _player(row: SheetRow) -> str:
    return row["player_key"] or normalized_name(row["player"])


def _match_id(row: SheetRow) -> str:
    return cells.match_id(row["match_id"]) if row["match_id"] else ""


def _match(sheet: Sheet, rows: list[SheetRow]) -> SheetMatch:
    if unplayed := next((row for row in rows if any(map(cells.may_be_not_played, row.all("status")))), None):
        raise unplayed.problem("status", "this says that the match was not played, and its other rows do not")
    by_side: dict[object, list[SheetRow]] = {}
    for row in rows:
        side: object = row.number
        if row["side"]:
            side = plain(row["side"]) or row["side"]
        elif sheet.layout.level_are_team:
            side = ("result", normalized_name(row["placement"] or row["result"] or row["score"]))
        by_side.setdefault(side, []).append(row)
    sides = list(by_side.values())
    scores = _for_each_side(sides, "score", sheet.number)
    places = _for_each_side(sides, "placement", cells.placement)
    outcomes = _for_each_side(sides, "result", cells.outcome)
    if places and outcomes:
        by_place = [outcome for _, outcome in sorted(zip(places, outcomes, strict=True))]
        if by_place != sorted(outcomes):
            raise rows[0].problem("placement", "the places and the results of this match do not agree")
    if places:
        placements = as_placements(places)
    elif outcomes:
        if len(sides) > 1 and set(outcomes) in ({cells.Outcome.WIN}, {cells.Outcome.LOSS}):
            raise rows[0].problem("result", "every side of this match has the same result, and it is not a draw")
        placements = [sorted(set(outcomes)).index(outcome) + 1 for outcome in outcomes]
    elif scores:
        placements = sheet.places_by_score(scores)
    else:
        raise rows[0].problem("placement", "nothing says who won; give a placement, a result or a score")
    _check_is_one_match(rows, sides, placements)
    _check_for_a_missing_side(sides, placements)
    if len(set(placements)) < len([row for row in rows if not row["side"]]):
        sheet.used_options.add("level_are_team")
    participants = [[player for row in side for player in _participants(row)] for side in sides]
    return SheetMatch(rows, participants, placements, scores, _details(rows, sides))


def _details(rows: list[SheetRow], sides: list[list[SheetRow]]) -> dict[str, Any]:
    roles = [(_for_each_side([side], "role", cells.label) or [""])[0] for side in sides]
    details = details_of_match(rows, roles if any(roles) else _roles_of_teams(sides))
    if by_side := _for_each_side(sides, "set_scores", cells.points_by_set):
        if len(set(map(len, by_side))) > 1:
            raise rows[0].problem("set_scores", "the sides of this match have different numbers of sets")
        details["sets"] = list(zip(*by_side, strict=True))
    return details


def _roles_of_teams(sides: list[list[SheetRow]]) -> list[str] | None:
    """Take teams that are called only “Home” and “Away” as roles. “Red Star” and “Blue Jays” are just names."""
    teams = [side[0]["side"].lower() for side in sides]
    return teams if roles_named(teams) == teams else None


def _participants(row: SheetRow) -> list[dict[str, Any]]:
    participation = row.optional("participation", cells.fraction)
    shared = {
        "participation": 1 if participation is None else participation,
        "leaver": bool(row.optional("leaver", cells.boolean)),
        "stats": stats_of_player(row),
        "party": row.optional("party", cells.label),
        "character": row.optional("character", cells.label),
        "hidden": row.optional("hidden", cells.boolean),
    }
    if row["player_key"] or "player" not in row.sheet.layout.columns:
        return [{"player": row.required("player_key", cells.key), "name": row.optional("player", cells.name), **shared}]
    if not (names := row.names("player")):
        raise row.problem("player", "the cell is empty")
    return [{"name": name, **shared} for name in names]


def _for_each_side(sides: list[list[SheetRow]], meaning: str, read: Callable[[str], T]) -> list[T] | None:
    """Read a value for each side, from any of its rows. Either every side must have one, or none."""
    if not any(row[meaning] for side in sides for row in side):
        return None
    values = []
    for side in sides:
        first, *others = [row for row in side if row[meaning]] or side
        values.append(first.required(meaning, read))
        for row in others:
            if row.required(meaning, read) != values[-1]:
                raise row.problem(meaning, f"this differs from row {first.number}, and a side must agree on it")
    return values


def _check_is_one_match(rows: list[SheetRow], sides: list[list[SheetRow]], placements: list[int]) -> None:
    first = rows[0]
    if len(sides) < 2:
        cause = "; a match's rows need the same date and time" if first["match_id"] else ""
        raise first.problem("side" if first["side"] else "match_id", f"this match has only one side{cause}")
    # Without ids, two duels on one day look like one match with two winners or with its sides interleaved.
    several_winners = len(sides) > 2 and placements.count(min(placements)) > 1
    interleaved = [row.number for side in sides for row in side] != [row.number for row in rows]
    if not first["match_id"] and not first["label"] and (several_winners or interleaved):
        raise first.problem(
            "date", "the rows of this date could be one match or several; say which column is the match_id, or add one"
        )


def _check_for_a_missing_side(sides: list[list[SheetRow]], placements: list[int]) -> None:
    """A player without a side may have played alone, or their team may have been left out by mistake."""
    if len(sides) == 2:
        return
    named = {place: side[0] for side, place in zip(sides, placements, strict=True) if side[0]["side"]}
    for side, place in zip(sides, placements, strict=True):
        if not side[0]["side"] and place in named:
            raise side[0].problem(
                "side",
                f"the cell is empty, and this player has the same result as the side in row {named[place].number}; "
                "give them that side, or a side of their own if they played alone",
            )
