"""Proposing a layout from a sheet's headers and its cells. Where it is unsure, it asks."""

from collections import Counter, defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from ratings.imports.formats.sheets import cells
from ratings.imports.formats.sheets.conventions import are_joined, result_is_points
from ratings.imports.formats.sheets.dates import evident_order
from ratings.imports.formats.sheets.grid import Grid, looks_like_dates
from ratings.imports.formats.sheets.headers import Hint, hint_of, plain
from ratings.imports.formats.sheets.layout import UNREAD, Layout
from ratings.imports.formats.sheets.verdicts import says_who_won
from ratings.imports.options import ImportOptions
from ratings.imports.problems import BadFile, Question, quoted
from ratings.models.names import as_account

ONLY_PER_PLAYER = {"player_key", "placement", "participation", "leaver", "kills", "deaths", "adr", "hidden"}


class Proposal:
    """`meanings` can be shown even where `layout` has a question."""

    def __init__(self, grid: Grid, options: ImportOptions) -> None:
        self.grid, self.options = grid, options
        self.given = _given(grid, options)
        self._doubt = ""
        self._hints = {index: hint for index, hint in _hints(grid).items() if index not in self.given}
        proposed = {} if options.is_whole else self._propose()
        taken = {meaning for meaning, _ in options.columns}
        found = {index: meaning for index, meaning in proposed.items() if meaning not in taken} | self.given
        self.meanings = tuple(found.get(index, UNREAD) for index in range(len(grid.headers)))

    def layout(self, remembered_order: str) -> Layout:
        grid, options = self.grid, self.options
        layout = Layout(meanings=self.meanings, time_zone=options.time_zone, date=options.date)
        self._check_columns(layout)
        order = options.date_order
        for index in layout.columns.get("date", ()) if not order else ():
            order = evident_order(
                ((number, row[index]) for number, row in grid.rows()), grid.labels[index], remembered_order
            )
        return replace(
            layout,
            date_order=order,
            joined=are_joined(grid, layout) if options.joined is None else options.joined,
            result_is_points=result_is_points(grid, layout),
            level_are_team=bool(options.level_are_team),
            lowest_wins=bool(options.lowest_wins),
        )

    def _check_columns(self, layout: Layout) -> None:
        labels = self.grid.labels
        if not any(self.grid.headers) and not self.given:
            raise Question(
                f"The sheet has no header row, so nothing says what its columns {', '.join(labels)} hold.", "columns"
            )
        if self._doubt:
            raise Question(self._doubt, "columns")
        if missing := layout.what_is_missing():
            unread = [label for label, meaning in zip(labels, self.meanings, strict=True) if meaning == UNREAD]
            others = f" These are not understood: {', '.join(map(quoted, unread[:12]))}." if unread else ""
            raise Question(f"No column is known to hold {missing}.{others}", "columns")
        if clashing := layout.what_clashes():
            said = " and ".join(f"{quoted(labels[index])} as {self.meanings[index]}" for index in clashing[:6])
            raise Question(f"Beside the other columns, it makes no sense to read {said}.", "columns")
        if "date" not in layout.columns and not layout.date:
            raise Question("No column is known to hold the date.", "date")
        if "date" in layout.columns and layout.date:
            raise BadFile(
                f"A date was given for all the rows, but {quoted(labels[layout.columns['date'][0]])} has their own."
            )

    def _propose(self) -> dict[int, str]:
        found = self._per_player() if self._is_per_player() else self._per_match()
        found |= {
            index: hint.kind for index, hint in self._hints.items() if hint.kind in ("time", "match_id", "status")
        }
        dates = self._where(kind="date") or self._where(kind="some date")
        dates = [each for each in dates if plain(self.grid.headers[each]) == "date"] or dates
        if not dates and "date" not in self.given.values() and not self.options.date:
            dates = [
                index
                for index, column in enumerate(self.grid.sample)
                if looks_like_dates(column) and found.get(index, "time") == "time"
            ]
        # A column of notes is read only for the sake of a match that it says was abandoned.
        idle = [index for index, meaning in found.items() if meaning == "status" and not self._any(index, _is_a_status)]
        return {index: meaning for index, meaning in found.items() if index not in idle} | dict.fromkeys(dates, "date")

    def _is_per_player(self) -> bool:
        given = set(self.given.values())
        if given & {"player", "player_key"} or self._where(kind="player_key"):
            return True
        if any(each.startswith(("side_", "finisher_")) or each in ("winner", "loser") for each in given):
            return False
        players, teams = self._own("player"), self._own("team")
        # A box score names the other team on each player's row.
        opponents = {cell for index in self._where(kind="who", whose="opponent") for cell in self.grid.sample[index]}
        if opponents and not (players and teams and opponents <= set(self.grid.sample[teams[0]])):
            return False
        numbered = [
            hint for hint in self._hints.values() if hint.kind in ("who", "finisher") and hint.whose.isdecimal()
        ]
        return bool(players or teams) and len(numbered) < 2 and not self._where(kind="who", whose="loser")

    def _per_player(self) -> dict[int, str]:
        teams = self._own("team")
        players = [index for index in self._own("player") if not self._hints[index].is_member]
        has_a_player = players or self._where(kind="player_key") or {"player", "player_key"} & set(self.given.values())
        found = dict.fromkeys(teams, "side" if has_a_player else "player") | dict.fromkeys(players, "player")
        found |= {
            index: hint.kind
            for index, hint in self._hints.items()
            if hint.kind in {*ONLY_PER_PLAYER, "result", "label"}
        }
        found |= dict.fromkeys(self._where(kind="score", whose="own"), "score")
        found |= {
            index: "result" for index in self._where(kind="who", whose="winner") if self._all(index, cells.outcome)
        }
        # Beside a result or a place, a rank is where somebody stands on the ladder.
        if not {"result", "placement"} & {*found.values(), *self.given.values()}:
            found |= dict.fromkeys(self._where(kind="rank"), "placement")
        for index in self._where(kind="label") if not self._where(kind="match_id") else ():
            found[index] = "match_id" if all(map(cells.is_number, self.grid.sample[index])) else "label"
        return found

    def _per_match(self) -> dict[int, str]:
        has_opponents = bool(self._where(kind="who", whose="opponent"))
        found: dict[int, str] = {}
        for index, hint in self._hints.items():
            if meaning := self._in_a_match(hint, has_opponents):
                found[index] = meaning
        _complete_the_finishers(found)
        self._tell_scores_from_names(found)
        self._check_team_mates(found)
        if "winner" in (*found.values(), *self.given.values()):
            for index in self._where(kind="result"):
                found[index] = "result" if all(map(says_who_won, self.grid.sample[index])) else "status"
        numbers = [
            index
            for kind in ("label", "id")
            for index in self._where(kind=kind)
            if all(map(cells.is_number, self.grid.sample[index])) or plain(self.grid.headers[index]) == "id"
        ]
        return found | dict.fromkeys(() if self._where(kind="match_id") else numbers[:1], "match_id")

    def _in_a_match(self, hint: Hint, has_opponents: bool) -> str | None:
        kind, whose, family, _ = hint
        if kind in ("result", "draw"):
            return kind
        if kind == "finisher":
            return f"finisher_{whose}"
        if kind not in ("who", "score", "place"):
            return None
        if whose in ("winner", "loser"):
            return {"who": whose, "score": f"{whose}_score"}.get(kind)
        if whose == "own" and kind == "score":
            return "score_1" if self._where(kind="score", whose="opponent") else "score"
        if has_opponents and kind == "who" and family == "player":
            whose = "1"
        number = {"opponent": "2", "own": "1" if has_opponents else ""}.get(whose, whose)
        return f"{'side' if kind == 'who' else kind}_{number}" if number else None

    def _tell_scores_from_names(self, found: dict[int, str]) -> None:
        """Under "Home", one sheet has goals and the next a name."""
        for meaning, indexes in _by_meaning(found).items():
            numeric = [
                index
                for index in indexes
                if self.grid.sample[index] and all(map(cells.is_number, self.grid.sample[index]))
            ]
            if meaning.startswith("side_") and len(numeric) < len(indexes):
                found |= {
                    index: meaning.replace("side", "score") for index in numeric if not self._hints[index].is_member
                }
            elif (
                meaning.startswith("score_") and not numeric and all(self._all(index, cells.sets) for index in indexes)
            ):
                found |= dict.fromkeys(indexes, "score")

    def _check_team_mates(self, found: dict[int, str]) -> None:
        sides = {
            meaning: indexes
            for meaning, indexes in _by_meaning(found).items()
            if meaning.startswith("side_") or meaning in ("winner", "loser")
        }
        sides = {meaning: indexes for meaning, indexes in sides.items() if meaning not in dict(self.options.columns)}
        for indexes in sides.values():
            if len({self._hints[index].family for index in indexes}) > 1:
                self._doubt = f"{self._named(indexes)} could be team-mates, or one could be a team's name."
        numbered = [meaning for meaning in sides if meaning.startswith("side_")]
        meanings = {*found.values(), *self.given.values()}
        if len(numbered) in (4, 6, 8) and not {f"score_{len(numbered)}", f"place_{len(numbered)}"} & meanings:
            indexes = [index for meaning in numbered for index in sides[meaning]]
            self._doubt = f"{self._named(indexes)} could play in teams, or each against all."

    def _where(self, **wanted: str) -> list[int]:
        return [index for index, hint in self._hints.items() if wanted.items() <= hint._asdict().items()]

    def _own(self, family: str) -> list[int]:
        return self._where(kind="who", whose="own", family=family)

    def _named(self, indexes: list[int]) -> str:
        return " and ".join(quoted(self.grid.labels[index]) for index in indexes)

    def _any(self, index: int, test: Callable[[str], bool]) -> bool:
        return any(test(row[index]) for _, row in self.grid.rows() if row[index])

    def _all(self, index: int, read: Callable[[str], object]) -> bool:
        try:
            return bool([read(cell) for cell in self.grid.sample[index] if not cells.is_not_played(cell)])
        except ValueError:
            return False


def _given(grid: Grid, options: ImportOptions) -> dict[int, str]:
    given = {}
    for meaning, header in options.columns:
        for name in [header] if header in grid.labels or "," not in header else map(str.strip, header.split(",")):
            if name and (index := grid.column(name)) is None:
                raise Question(
                    f"There is no column {quoted(name)}, only {', '.join(map(quoted, grid.labels[:30]))}.", "columns"
                )
            if name and index is not None:
                given[index] = meaning
    return given


def _hints(grid: Grid) -> dict[int, Hint]:
    """A header that is repeated, as in "Player, Score, Player, Score", is numbered."""
    counts, seen, hints = Counter(map(plain, grid.headers)), Counter[str](), {}
    for index, header in enumerate(grid.headers):
        seen[plain(header)] += 1
        hint = hint_of(header)
        if hint and hint.whose == "own" and counts[plain(header)] > 1:
            hint = hint._replace(whose=str(seen[plain(header)]))
        if hint:
            hints[index] = hint
    return hints


def _complete_the_finishers(found: dict[int, str]) -> None:
    """Beside "2nd", the winner is first, and "Last" is behind them all."""
    places = [int(place) for meaning in found.values() if (place := meaning.removeprefix("finisher_")).isdecimal()]
    renamed = {"finisher_last": f"finisher_{max(places) + 1}" if places else UNREAD}
    if places and 1 not in places:
        renamed["winner"] = "finisher_1"
    found |= {index: renamed[meaning] for index, meaning in found.items() if meaning in renamed}


def _by_meaning(found: dict[int, str]) -> dict[str, list[int]]:
    columns = defaultdict(list)
    for index, meaning in found.items():
        columns[meaning].append(index)
    return columns


def _is_a_status(cell: str) -> bool:
    return cells.is_not_played(cell) or as_account(cell) in ("draw", "drawn", "tie", "tied")
