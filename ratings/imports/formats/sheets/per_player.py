"""This module reads a sheet that has a row for each player of each match."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from ratings.engines.scores import places_by_value
from ratings.imports.formats.sheets import cells
from ratings.imports.formats.sheets.headers import plain
from ratings.imports.formats.sheets.rows import Sheet, SheetMatch, SheetRow, as_placements
from ratings.models.names import normalized_name

T = TypeVar("T")


def read_per_player(sheet: Sheet) -> Iterator[SheetMatch]:
    for rows in _rows_by_match(sheet):
        results = [cell for row in rows for cell in row.all("status", "result")]
        if len(results) >= len(rows) and all(map(cells.is_not_played, results)):
            sheet.left_out.append(rows[0].number)
            continue
        with sheet.problems.collect():
            yield _match(sheet, rows)


def _rows_by_match(sheet: Sheet) -> Iterator[list[SheetRow]]:
    """Group rows by match id and time. With no id, adjacent rows of one time are a match until a player repeats."""
    matches: dict[object, dict[str, SheetRow]] = {}
    current: tuple[object, ...] = ()
    for row in sheet.rows():
        with sheet.problems.collect():
            player = row["player_key"] or normalized_name(row["player"])
            if row["match_id"]:
                match = matches.setdefault((row.required("match_id", cells.match_id), row.played_at, row["label"]), {})
                if player in match:
                    field = "player_key" if row["player_key"] else "player"
                    raise row.problem(field, f"this player is already in this match, in row {match[player].number}")
            else:
                if current[1:] != (row.played_at, normalized_name(row["label"])) or player in matches[current]:
                    current = (row.number, row.played_at, normalized_name(row["label"]))
                match = matches.setdefault(current, {})
            match[player] = row
    return (list(match.values()) for match in matches.values())


def _match(sheet: Sheet, rows: list[SheetRow]) -> SheetMatch:
    if unplayed := next((row for row in rows if any(map(cells.is_not_played, row.all("status")))), None):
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
        placements = places_by_value(scores, lowest_first=sheet.layout.lowest_wins)
    else:
        raise rows[0].problem("placement", "nothing says who won; give a placement, a result or a score")
    _check_is_one_match(rows, sides, placements)
    participants = [[player for row in side for player in _participants(row)] for side in sides]
    return SheetMatch(rows, participants, placements, scores)


def _participants(row: SheetRow) -> list[dict[str, Any]]:
    stats = {field: row.optional(field, partial(row.sheet.number, low=0)) for field in ("kills", "deaths", "adr")}
    participation = row.optional("participation", cells.fraction)
    shared = {
        "participation": 1 if participation is None else participation,
        "leaver": bool(row.optional("leaver", cells.boolean)),
        "stats": {field: value for field, value in stats.items() if value is not None} or None,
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
