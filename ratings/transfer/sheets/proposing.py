"""Propose a layout from a sheet's headers and cells, and raise a Question where it is unclear."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from ratings.models.names import normalized_name
from ratings.transfer.options import ImportOptions
from ratings.transfer.problems import BadFile, Question, quoted
from ratings.transfer.sheets import cells, fitting
from ratings.transfer.sheets.conventions import are_joined, has_surnames_first, result_is_points
from ratings.transfer.sheets.dates import detect_order
from ratings.transfer.sheets.grid import Grid, looks_like_dates
from ratings.transfer.sheets.headers import Hint, could_be_a_name, hint_of, plain
from ratings.transfer.sheets.layout import IGNORE, UNREAD, Layout, columns_by_meaning

ONLY_PER_PLAYER = {"player_key", "placement", "participation", "leaver", "kills", "deaths", "adr", "hidden"}
DETAILS_OF_A_PLAYER = ("stat", "stats", "party", "character", "role", "set_scores")


class Proposal:
    """A meaning for each column. The meanings can be shown even if `layout` raises a Question."""

    def __init__(self, grid: Grid, options: ImportOptions) -> None:
        self.grid = grid
        self.options = options
        self.given = _given_meanings(grid, options)
        self._doubt = ""
        # Sentences about columns that are not read as the user might expect.
        self.notes: list[str] = []
        self._hints = {index: hint for index, hint in _hints(grid).items() if index not in self.given}
        proposed = {} if options.is_whole else self._propose()
        # A stat or a tag that the user names is one more, where any other meaning replaces what was proposed.
        taken = {meaning for meaning, _ in options.columns} - {"stat", "tag", "player_score"}
        meanings = {index: meaning for index, meaning in proposed.items() if meaning not in taken}
        meanings = self._without_misfits(meanings) | self.given
        self._ignore_a_lone_score(meanings)
        self.meanings = tuple(meanings.get(index, UNREAD) for index in range(len(grid.headers)))

    def layout(self, remembered_order: str) -> Layout:
        grid = self.grid
        options = self.options
        layout = Layout(meanings=self.meanings, time_zone=options.time_zone, date=options.date)
        self._check_columns(layout)
        order = options.date_order
        if not order and "date" in layout.columns:
            [index] = layout.columns["date"]
            dates = ((number, row[index]) for number, row in grid.rows())
            order = detect_order(dates, grid.labels[index], remembered_order)
        layout = replace(layout, surname_first=has_surnames_first(grid, layout))
        return replace(
            layout,
            date_order=order,
            joined=are_joined(grid, layout) if options.joined is None else options.joined,
            result_is_points=result_is_points(grid, layout),
            level_are_team=bool(options.level_are_team),
            lowest_wins=bool(options.lowest_wins),
            doubled_is_single=options.doubled_is_single,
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
            readings = " and ".join(f"{quoted(labels[index])} as {self.meanings[index]}" for index in clashing[:6])
            raise Question(f"With the other columns, it makes no sense to read {readings}.", "columns")
        if layout.is_per_column and self.options.lowest_wins is None:
            players = self._labels(layout.columns["player_score"][:12])
            raise Question(f"{players} are read as players. Does the highest number win, or the lowest?", "lowest_wins")
        if "date" not in layout.columns and not layout.date:
            raise Question("No column is known to hold the date.", "date")
        if "date" in layout.columns and layout.date:
            column = quoted(labels[layout.columns["date"][0]])
            raise BadFile(f"A date was given for all the rows, but column {column} already holds their dates.")

    def _propose(self) -> dict[int, str]:
        meanings = self._per_player() if self._is_per_player() else self._per_match()
        meanings |= self._columns_of_players(meanings)
        meanings |= self._as_hinted("time", "match_id", "status", "neutral") | self._details("map", "tags", "venue")
        # A column such as "Day" may hold the names of weekdays, or the numbers of rounds.
        dated = [index for index in self._where(kind="date") if self._could_hold_dates(index)]
        dates = dated or [index for index in self._where(kind="some date") if self._could_hold_dates(index)]
        dates = [index for index in dates if plain(self.grid.headers[index]) == "date"] or dates
        if not dates and "date" not in self.given.values() and not self.options.date:
            dates = [
                index
                for index, column in enumerate(self.grid.sample)
                if looks_like_dates(column) and meanings.get(index, "time") == "time"
            ]
        # A column of notes is read only if it marks some match as abandoned or drawn.
        kept = {
            index: meaning for index, meaning in meanings.items() if meaning != "status" or self._holds_a_status(index)
        }
        return kept | dict.fromkeys(dates, "date")

    def _columns_of_players(self, meanings: dict[int, str]) -> dict[int, str]:
        """In a sheet whose cells name no players, columns of numbers under unknown headers may each be a player's."""
        in_use = {*meanings.values(), *self.given.values()}
        if in_use & {"player", "player_key", "loser"} or any(
            each.startswith(("side_", "finisher_")) for each in in_use
        ):
            return {}
        players = [
            index
            for index, header in enumerate(self.grid.headers)
            if index not in self.given and index not in self._hints and could_be_a_name(header)
            if fitting.holds_scores(self.grid.sample[index])
        ]
        return dict.fromkeys(players, "player_score") if len(players) > 1 or "player_score" in in_use else {}

    def _could_hold_dates(self, index: int) -> bool:
        column = self.grid.sample[index]
        is_named_date = plain(self.grid.headers[index]) == "date"
        return is_named_date or not column or any(len(cell) > 4 and any(map(str.isdecimal, cell)) for cell in column)

    def _without_misfits(self, meanings: dict[int, str]) -> dict[int, str]:
        """Drop each meaning that no cell of its column fits. Ask about the column, unless it cannot change a result."""
        in_use = {*meanings.values(), *self.given.values()}
        is_per_player = bool(in_use & {"player", "player_key"})
        kept = {}
        for index, meaning in meanings.items():
            column = self.grid.sample[index]
            label = quoted(self.grid.labels[index])
            reason = fitting.misfit(meaning, column, is_per_player=is_per_player)
            if not reason:
                kept[index] = meaning
            elif "score" in meaning and {"winner", "loser"} <= in_use:
                self.notes.append(f"Column {label} is not read as a score, because {reason}.")
                if self._holds_a_status(index):
                    kept[index] = "status"
            elif not (meaning == "draw" and fitting.holds_numbers(column)):
                self._doubt = f"Column {label} does not hold what its header suggests: {reason}."
        return kept

    def _ignore_a_lone_score(self, meanings: dict[int, str]) -> None:
        indexes = [index for index, meaning in meanings.items() if meaning in ("winner_score", "loser_score")]
        if len({meanings[index] for index in indexes}) == 1:
            meanings |= dict.fromkeys(indexes, IGNORE)
            cause = "a loser's score needs a winner's, and a winner's needs a loser's"
            self.notes.append(f"No score is read from {self._labels(indexes)}, because {cause}.")

    def _is_per_player(self) -> bool:
        given = set(self.given.values())
        if given & {"player", "player_key"} or self._where(kind="player_key"):
            return True
        if any(meaning.startswith(("side_", "finisher_")) or meaning in ("winner", "loser") for meaning in given):
            return False
        players = self._own_columns("player")
        teams = self._own_columns("team")
        # A table of players' statistics may name the opposing team on each player's row.
        opponents = {cell for index in self._where(kind="who", whose="opponent") for cell in self.grid.sample[index]}
        if opponents and not (players and teams and opponents <= set(self.grid.sample[teams[0]])):
            return False
        numbered = [
            hint for hint in self._hints.values() if hint.kind in ("who", "finisher") and hint.whose.isdecimal()
        ]
        return bool(players or teams) and len(numbered) < 2 and not self._where(kind="who", whose="loser")

    def _per_player(self) -> dict[int, str]:
        teams = self._own_columns("team")
        players = [index for index in self._own_columns("player") if not self._hints[index].is_member]
        has_a_player = players or self._where(kind="player_key") or {"player", "player_key"} & set(self.given.values())
        meanings = dict.fromkeys(teams, "side" if has_a_player else "player") | dict.fromkeys(players, "player")
        meanings |= self._as_hinted(*ONLY_PER_PLAYER, "result", "label") | self._details(*DETAILS_OF_A_PLAYER)
        meanings |= dict.fromkeys(self._where(kind="score", whose="own"), "score")
        meanings |= {
            index: "result" for index in self._where(kind="who", whose="winner") if self._reads_as(index, cells.outcome)
        }
        # If there is also a result or a place, a rank is the player's position on the ladder.
        if not {"result", "placement"} & {*meanings.values(), *self.given.values()}:
            meanings |= dict.fromkeys(self._where(kind="rank"), "placement")
        if not self._where(kind="match_id"):
            meanings |= {index: "match_id" for index in self._where(kind="label") if self._holds_numbers(index)}
        return meanings

    def _per_match(self) -> dict[int, str]:
        has_opponents = bool(self._where(kind="who", whose="opponent"))
        meanings: dict[int, str] = {}
        for index, hint in self._hints.items():
            if meaning := self._meaning_per_match(hint, has_opponents):
                meanings[index] = meaning
        _complete_the_finishers(meanings)
        self._tell_scores_from_names(meanings)
        self._check_team_mates(meanings)
        numbers = [
            index
            for kind in ("label", "id")
            for index in self._where(kind=kind)
            if self._holds_numbers(index) or plain(self.grid.headers[index]) == "id"
        ]
        if numbers and not self._where(kind="match_id"):
            meanings[numbers[0]] = "match_id"
        return meanings

    def _meaning_per_match(self, hint: Hint, has_opponents: bool) -> str | None:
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
        prefix = "side" if kind == "who" else kind
        if has_opponents and (whose == "own" or (kind == "who" and family == "player")):
            return f"{prefix}_1"
        if whose == "opponent":
            return f"{prefix}_2"
        return None if whose == "own" else f"{prefix}_{whose}"

    def _tell_scores_from_names(self, meanings: dict[int, str]) -> None:
        """Use the cells to correct the meanings: under “Home”, sheets have names, goals, odds, or yes and no."""
        sample = self.grid.sample
        columns = columns_by_meaning(meanings)
        has_a_result = bool(columns.keys() & {"score", "result", "winner"})
        for meaning, indexes in columns.items():
            numeric = [index for index in indexes if fitting.holds_numbers(sample[index])]
            if meaning.startswith("score_") and not numeric and all(self._reads_as(i, cells.sets) for i in indexes):
                meanings |= dict.fromkeys(indexes, "score")
            if not meaning.startswith("side_") and meaning not in ("winner", "loser"):
                continue
            nameless = [index for index in indexes if index in numeric or fitting.holds_flags(sample[index])]
            score = meaning.replace("side", "score")
            for index in nameless:
                is_odds = fitting.holds_fractions(sample[index])
                # Whole numbers are the players' ids, unless another column of this side has names.
                if nameless == indexes and not is_odds:
                    continue
                is_goals = index in numeric and score not in columns and not (is_odds and has_a_result)
                if is_goals and nameless != indexes and not self._hints[index].is_member:
                    meanings[index] = score
                else:
                    del meanings[index]

    def _check_team_mates(self, meanings: dict[int, str]) -> None:
        sides = {
            meaning: indexes
            for meaning, indexes in columns_by_meaning(meanings).items()
            if meaning.startswith("side_") or meaning in ("winner", "loser")
        }
        sides = {meaning: indexes for meaning, indexes in sides.items() if meaning not in dict(self.options.columns)}
        for indexes in sides.values():
            if len({self._hints[index].family for index in indexes}) > 1:
                self._doubt = f"{self._labels(indexes)} could be team-mates, or one could be a team's name."
        numbered = [meaning for meaning in sides if meaning.startswith("side_")]
        in_use = {*meanings.values(), *self.given.values()}
        if len(numbered) in (4, 6, 8) and not {f"score_{len(numbered)}", f"place_{len(numbered)}"} & in_use:
            indexes = [index for meaning in numbered for index in sides[meaning]]
            self._doubt = f"{self._labels(indexes)} could play in teams, or each against all."

    def _where(self, **wanted: str) -> list[int]:
        """Return the indexes of the columns whose hints have these field values."""
        return [index for index, hint in self._hints.items() if wanted.items() <= hint._asdict().items()]

    def _own_columns(self, family: str) -> list[int]:
        return self._where(kind="who", whose="own", family=family)

    def _labels(self, indexes: list[int]) -> str:
        return " and ".join(quoted(self.grid.labels[index]) for index in indexes)

    def _as_hinted(self, *kinds: str) -> dict[int, str]:
        return {index: hint.kind for index, hint in self._hints.items() if hint.kind in kinds}

    def _details(self, *kinds: str) -> dict[int, str]:
        """Propose columns that change no result. One that does not clearly fit is left unread, without a question."""
        hinted = self._as_hinted(*kinds)
        counts = Counter(hinted.values())
        return {
            index: kind
            for index, kind in hinted.items()
            if (counts[kind] == 1 or kind in ("stat", "venue"))
            and fitting.fits_a_detail(kind, {row[index] for _, row in self.grid.rows()} - {""})
        }

    def _holds_numbers(self, index: int) -> bool:
        return all(map(cells.is_number, self.grid.sample[index]))

    def _holds_a_status(self, index: int) -> bool:
        texts = (row[index] for _, row in self.grid.rows() if row[index])
        return any(
            cells.may_be_not_played(text) or normalized_name(text) in ("draw", "drawn", "tie", "tied") for text in texts
        )

    def _reads_as(self, index: int, read: Callable[[str], object]) -> bool:
        """Return whether the column has cells of played matches, and `read` accepts all of them."""
        try:
            return bool([read(cell) for cell in self.grid.sample[index] if not cells.is_not_played(cell)])
        except ValueError:
            return False


def _given_meanings(grid: Grid, options: ImportOptions) -> dict[int, str]:
    given = {}
    for meaning, header in options.columns:
        names = [header]
        if header not in grid.labels and "," in header:
            names = [name.strip() for name in header.split(",")]
        for name in filter(None, names):
            given[grid.column(name)] = meaning
    return given


def _hints(grid: Grid) -> dict[int, Hint]:
    """Return each column's hint. Repeated headers, as in “Player, Score, Player, Score”, get side numbers."""
    counts = Counter(map(plain, grid.headers))
    seen = Counter[str]()
    hints = {}
    for index, header in enumerate(grid.headers):
        seen[plain(header)] += 1
        hint = hint_of(header)
        if hint and hint.whose == "own" and counts[plain(header)] > 1:
            hint = hint._replace(whose=str(seen[plain(header)]))
        if hint:
            hints[index] = hint
    return hints


def _complete_the_finishers(meanings: dict[int, str]) -> None:
    """Give a place to “Winner” and “Last”, in a sheet that has columns such as “2nd”."""
    suffixes = [meaning.removeprefix("finisher_") for meaning in meanings.values()]
    places = [int(suffix) for suffix in suffixes if suffix.isdecimal()]
    renamed = {"finisher_last": f"finisher_{max(places) + 1}" if places else UNREAD}
    if places and 1 not in places:
        renamed["winner"] = "finisher_1"
    meanings |= {index: renamed[meaning] for index, meaning in meanings.items() if meaning in renamed}
