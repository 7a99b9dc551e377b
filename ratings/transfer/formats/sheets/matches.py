"""From a table's rows to matches: a row per two-sided match, or a row per player."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from typing import Any, TypeVar

from integrations.api.wire import convert
from integrations.player_keys import key_minter
from ratings.transfer.formats.sheets import cells
from ratings.transfer.formats.sheets.columns import plain
from ratings.transfer.formats.sheets.dates import Dates
from ratings.transfer.formats.sheets.table import CsvOptions, Opener, Row, Table, find_table
from ratings.transfer.problems import at_place, quoted
from ratings.transfer.records import HiddenLine, MatchLine, Placed

FIRST_WON, SECOND_WON, DRAWN = [1, 2], [2, 1], [1, 1]
_VERDICTS = {
    **dict.fromkeys(("1", "h", "home", "home win", "home team", "white", "player 1", "team 1", "p1"), FIRST_WON),
    **dict.fromkeys(("2", "away", "away win", "away team", "black", "player 2", "team 2", "p2"), SECOND_WON),
    **dict.fromkeys(("d", "x", "draw", "drawn", "tie", "tied"), DRAWN),
}

T = TypeVar("T")


def read_csv(open_text: Opener, options: CsvOptions, key_scope: str) -> list[Placed]:
    table = find_table(open_text, options)
    reader = _Reader(table, Dates(table.rows(), options), key_scope)
    matches = list(reader.per_player() if table.per_player else reader.per_match())
    times = [match.played_at for _, match in matches]
    # In a sheet kept newest first, the matches of one day are in reverse too.
    if times and times[0] > times[-1] and all(one >= other for one, other in pairwise(times)):
        matches.reverse()
    return [*reader.hidden.values(), *matches]


class _Reader:
    def __init__(self, table: Table, dates: Dates, key_scope: str) -> None:
        self.table = table
        self.dates = dates
        self.hidden: dict[str, Placed] = {}
        minter = cache(partial(key_minter, key_scope))
        # Only a name needs the secret, so a file of keys imports without it.
        self.key_of = cache(lambda name: minter()(cells.folded(name)))
        self.number = partial(cells.number, decimal_comma=table.separator != ",")

    def per_match(self) -> Iterator[tuple[str, MatchLine]]:
        by_side = {"side_1", "side_2"} <= self.table.columns.keys()
        name_fields = ("side_1", "side_2") if by_side else ("winner", "loser")
        score_fields = ("score_1", "score_2") if by_side else ("winner_score", "loser_score")
        for row in self.table.rows():
            names = [row.required(field, cells.name) for field in name_fields]
            if self.key_of(names[0]) == self.key_of(names[1]):
                raise row.problem(name_fields[1], f"{quoted(names[1])} is on both sides")
            if any(row[field] for field in score_fields):
                scores: list[float] | None = [row.required(field, self.number) for field in score_fields]
            else:
                scores = row.optional("score", cells.both_scores)
            if by_side:
                placements, scores = self._decide(row, names, scores)
            else:
                # These columns have no place for a draw, so a sheet says it with level scores or in words.
                level = scores is not None and scores[0] == scores[1]
                placements = DRAWN if level or _VERDICTS.get(cells.folded(row["result"])) is DRAWN else FIRST_WON
            sides = [[{"player": self.key_of(name), "name": name}] for name in names]
            yield self._match(row, sides, placements, scores)

    def _decide(self, row: Row, names: list[str], scores: list[float] | None) -> tuple[list[int], list[float] | None]:
        for field in ("winner", "result"):
            said = cells.folded(row[field])
            if said in ("", "-"):
                continue
            # "A" is the first of A and B, but the second of home and away.
            lettered = cells.folded(self.table.headers[self.table.columns["side_2"]]).endswith("b")
            letters = {"a": FIRST_WON, "b": SECOND_WON} if lettered else {"a": SECOND_WON}
            verdicts = _VERDICTS | letters | {cells.folded(names[0]): FIRST_WON, cells.folded(names[1]): SECOND_WON}
            if said in verdicts:
                return verdicts[said], scores
            try:
                stated = cells.both_scores(row[field])
            except ValueError:
                raise row.problem(field, f"{quoted(row[field])} is neither side, nor a draw, nor a score") from None
            return _placements_by_score(stated), scores or stated
        if scores is None:
            blank = next(
                (field for field in ("score_1", "winner", "result", "score") if field in self.table.columns), ""
            )
            raise row.problem(blank, "nothing says who won; give a winner or scores, or map them with --column")
        return _placements_by_score(scores), scores

    def per_player(self) -> Iterator[tuple[str, MatchLine]]:
        for rows in self._rows_by_match():
            _agreed(rows, "date", self.dates.seconds, "the rows of a match")
            by_side: dict[object, list[Row]] = {}
            for row in rows:
                by_side.setdefault(plain(row["side"]) or row["side"] or row.number, []).append(row)
            sides = list(by_side.values())
            scores = self._for_each_side(sides, "score", self.number)
            placements = self._for_each_side(sides, "placement", cells.placement)
            if placements is None and (outcomes := self._for_each_side(sides, "result", cells.outcome)):
                placements = [sorted(set(outcomes)).index(each) + 1 for each in outcomes]
            if placements is None and scores is None:
                raise rows[0].problem("placement", "nothing says who won; give a placement, a result or a score")
            placements = placements or _placements_by_score(scores or [])
            _check_match(rows, sides, placements)
            yield self._match(rows[0], [[self._participant(row) for row in side] for side in sides], placements, scores)

    def _rows_by_match(self) -> Iterator[list[Row]]:
        """Without an id, rows of one time that stand together are a match, until a player comes again."""
        matches: dict[object, dict[str, Row]] = {}
        unnamed: tuple[int, float] = (0, 0)
        for row in self.table.rows():
            key = self._key(row)
            if row["match_id"]:
                match = matches.setdefault(row.required("match_id", cells.match_id), {})
                if key in match:
                    field = "player_key" if row["player_key"] else "player"
                    raise row.problem(field, f"this player is already in this match, in row {match[key].number}")
            else:
                played_at = self.dates.seconds(row)
                if unnamed not in matches or unnamed[1] != played_at or key in matches[unnamed]:
                    unnamed = (row.number, played_at)
                match = matches.setdefault(unnamed, {})
            match[key] = row
        return (list(match.values()) for match in matches.values())

    def _key(self, row: Row) -> str:
        if row["player_key"] or "player" not in self.table.columns:
            return row.required("player_key", cells.key)
        return self.key_of(row.required("player", cells.name))

    def _participant(self, row: Row) -> dict[str, Any]:
        stats = {field: row.optional(field, partial(self.number, low=0)) for field in ("kills", "deaths", "adr")}
        participation = row.optional("participation", cells.share)
        if row.optional("hidden", cells.truth):
            self.hidden[self._key(row)] = f"Row {row.number}", HiddenLine(self._key(row))
        return {
            "player": self._key(row),
            "name": row.optional("player", cells.name),
            "participation": 1 if participation is None else participation,
            "leaver": bool(row.optional("leaver", cells.truth)),
            "stats": {field: value for field, value in stats.items() if value is not None} or None,
        }

    def _for_each_side(self, sides: list[list[Row]], field: str, parse: Callable[[str], T]) -> list[T] | None:
        """A side's value may stand on any of its rows. Either every side has one, or none does."""
        if not any(row[field] for side in sides for row in side):
            return None
        return [
            _agreed(
                [row for row in side if row[field]] or side, field, lambda row: row.required(field, parse), "a side"
            )
            for side in sides
        ]

    def _match(
        self, row: Row, sides: list[list[dict[str, Any]]], placements: list[int], scores: list[float] | None
    ) -> tuple[str, MatchLine]:
        fields = {
            "matchId": row.optional("match_id", cells.match_id),
            "playedAt": self.dates.seconds(row),
            "sides": sides,
            "placements": placements,
            "scores": scores,
        }
        with at_place(f"Row {row.number}"):
            return f"Row {row.number}", convert(fields, MatchLine)


def _agreed(rows: list[Row], field: str, read: Callable[[Row], T], whole: str) -> T:
    value = read(rows[0])
    for row in rows[1:]:
        if read(row) != value:
            raise row.problem(field, f"this differs from row {rows[0].number}, and {whole} must agree on it")
    return value


def _check_match(rows: list[Row], sides: list[list[Row]], placements: list[int]) -> None:
    first = rows[0]
    if len(sides) < 2:
        raise first.problem("side" if first["side"] else "match_id", "this match has only one side")
    # Two duels of one day, with no ids, look like one match with two winners or with its sides interleaved.
    several_winners = len(sides) > 2 and placements.count(min(placements)) > 1
    interleaved = [row.number for side in sides for row in side] != [row.number for row in rows]
    if not first["match_id"] and (several_winners or interleaved):
        raise first.problem("date", "the rows of this date could be one match or several; add a match_id column")


def _placements_by_score(scores: list[float]) -> list[int]:
    return [1 + sum(other > score for other in scores) for score in scores]
