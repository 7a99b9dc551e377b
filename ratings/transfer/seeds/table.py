"""Read a table of ratings a batch at a time, so that a million players need little memory."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from django.template.defaultfilters import pluralize

from integrations.api.decoding import FieldProblem, convert
from integrations.database import in_batches
from integrations.player_keys import key_minter
from playlists.models import Playlist
from ratings.ledger.replay import Progress
from ratings.ledger.roster import look_up
from ratings.models.names import is_same_name, normalized_name
from ratings.models.players import STAND_IN
from ratings.transfer.imports.erased import ErasedPlayers
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.namesakes import Namesakes
from ratings.transfer.options import ImportOptions
from ratings.transfer.problems import BadFile, Problems, Question, quoted
from ratings.transfer.seeds.columns import find_columns, find_table
from ratings.transfer.seeds.rows import SeedRow
from ratings.transfer.seeds.scales import Conversion
from ratings.transfer.sheets import cells, limits
from ratings.transfer.sheets.dates import Dates, detect_order
from ratings.transfer.sheets.matches import SheetFindings

ROWS_AT_A_TIME = 1000
TOTALS = {"total", "totals", "sum", "average"}


@dataclass
class SeedReport:
    columns: dict[str, str] = field(default_factory=dict)
    players: int = 0
    new_players: int = 0
    new_by_name: int = 0
    without_games: int = 0
    erased: int = 0
    # A rating and the number of its row, shown so that a typing mistake is easy to see.
    lowest: tuple[float, int] | None = None
    highest: tuple[float, int] | None = None
    conversion: str = ""

    def headline(self, *, is_done: bool) -> str:
        return f"{'Seeded' if is_done else 'Would seed'} {self.players:,} player{pluralize(self.players)}."

    def lines(self) -> list[str]:
        read = ", ".join(f"{quoted(header)} as {meaning}" for meaning, header in self.columns.items())
        notes = {
            "Players who are new here": self.new_players,
            "New players who have only a name, whom a game server's keys will not find": self.new_by_name,
            "Rows without games, whose players keep the record that they have here": self.without_games,
            "Rows left out, because their players have been erased": self.erased,
        }
        lines = [f"These columns are read: {read}."]
        if self.conversion:
            lines.append(self.conversion)
        if self.lowest and self.highest:
            lowest, highest = (f"{rating:,.0f} in row {row:,}" for rating, row in (self.lowest, self.highest))
            lines.append(f"The lowest rating is {lowest}, and the highest is {highest}.")
        return [*lines, *(f"{what}: {count:,}." for what, count in notes.items() if count)]


class RatingTable:
    def __init__(self, playlist: Playlist, file: HistoryFile, scale: str, start_mu: float, games: int | None) -> None:
        """`games` is for the rows that give no games of their own."""
        self._playlist = playlist
        self._file = file
        self._scale = scale
        self._games = games
        self._conversion = Conversion.to(playlist.rules, start_mu) if scale else None
        self._problems = Problems()
        self._erased = ErasedPlayers(playlist.owner)
        # The first row of each player, by their id or, if they are new, by their key.
        self._first_rows: dict[int | str, int] = {}
        self.report = SeedReport(conversion=self._conversion.in_words() if self._conversion else "")

    def batches(self, progress: Progress) -> Iterator[list[SeedRow]]:
        """Yield the good rows until there is a bad one. Then only read on, and raise them all at the end."""
        try:
            self._open()
            total = sum(1 for _ in self._grid.open_text())
            for batch in in_batches(self._grid.rows(), ROWS_AT_A_TIME):
                rows = self._read_batch(batch)
                progress(min(1, batch[-1][0] / total))
                if rows and not self._problems.has_any:
                    yield rows
        except UnicodeError:
            raise self._file.not_text() from None
        self._first_rows.clear()
        self._problems.raise_any(self.report.players)
        if not self.report.players:
            raise BadFile("The table has headers, but no player beneath them.")

    @cached_property
    def _mint_key(self) -> Callable[[str], str]:
        # Only this needs the secret, so a table of keys can be read without it.
        return key_minter(self._playlist.owner.key_scope)

    def _open(self) -> None:
        options = self._file.options
        self._grid = grid = find_table(self._file)
        if self._file.is_from_the_admin:
            limits.check_rows(grid, command="import_ratings")
        self._columns = find_columns(grid, options.columns, self._scale)
        self.report.columns = {meaning: grid.labels[index] for meaning, index in self._columns.items()}
        order = options.date_order
        if not order and (index := self._columns.get("last_played")) is not None:
            order = detect_order(((number, row[index]) for number, row in grid.rows()), grid.labels[index], "")
        dates = Dates(order or "dmy", options.time_zone or self._playlist.rules.time_zone, set())
        number = partial(cells.number, decimal_comma=grid.separator != ",")
        self._readers: dict[str, Callable[[str], Any]] = {
            "player_key": cells.key,
            "name": cells.name if "player_key" in self._columns else cells.player,
            **dict.fromkeys(("rating", "deviation", "mu", "sigma"), number),
            **dict.fromkeys(("games", "wins", "losses", "draws"), partial(_count, number)),
            "last_played": lambda cell: dates.timestamp(dates.moment(cell), None),
        }

    def _read_batch(self, batch: list[tuple[int, list[str]]]) -> list[SeedRow]:
        rows: dict[int, SeedRow] = {}
        for number, texts in batch:
            with self._problems.collect(f"Row {number}", can_skip=False):
                rows[number] = self._read_row(texts)
        if "player_key" not in self._columns:
            self._find_by_name(rows)
        roster = look_up(self._playlist.owner_id, [row.player for row in rows.values()])
        good = []
        for number, row in rows.items():
            is_new = row.player not in roster.ids
            if is_new and (STAND_IN.fullmatch(row.player) or self._erased.recognize(row.player)):
                self.report.erased += 1
                continue
            who = row.player if is_new else roster.person(row.player)
            # An earlier batch may have created the player, who then had only a key.
            first = self._first_rows.get(row.player) or self._first_rows.setdefault(who, number)
            if first != number:
                self._problems.add(f"Row {number}: this player is already in row {first}.", can_skip=False)
                continue
            self._count(row, number, is_new)
            good.append(row)
        return good

    def _read_row(self, texts: list[str]) -> SeedRow:
        if any(texts[len(self._grid.headers) :]):
            raise BadFile(
                f"It has more cells than the header; put quotes around a cell that holds {self._grid.separator!r}."
            )
        required = ("player_key" if "player_key" in self._columns else "name", "rating", "mu")
        fields = {}
        for meaning, index in self._columns.items():
            try:
                if texts[index]:
                    fields[meaning] = self._readers[meaning](texts[index])
                elif meaning in required:
                    raise ValueError("the cell is empty")
            except ValueError as error:
                raise BadFile(f"In column {quoted(self._grid.labels[index])}, {error}.") from None
        if "player_key" in fields:
            fields["player"] = fields.pop("player_key")
            if "name" not in fields and fields["player"].casefold() in TOTALS:
                raise BadFile(f"{quoted(fields['player'])} looks like a row of totals. Delete it, or give it a name.")
        else:
            fields["player"] = self._mint_key(normalized_name(fields["name"]))
        fields["lastPlayed"] = fields.pop("last_played", None)
        if not fields.keys() & {"games", "wins", "losses", "draws"}:
            fields["games"] = self._games
        row = convert(fields, SeedRow)
        try:
            row.convert(self._conversion)
        except FieldProblem as problem:
            raise BadFile(f"{problem.field} {problem.problem}.") from None
        return row

    def _find_by_name(self, rows: dict[int, SeedRow]) -> None:
        """Give each row the key of the player whom its name means, in the same way as for a sheet of matches."""
        names = {row.player: row.name or "" for row in rows.values()}
        with_such_keys = self._playlist.owner.players.filter(key__in=names.values()).values_list("key", "name")
        if keys := [key for key, name in with_such_keys if key and not is_same_name(key, name)]:
            column = quoted(self.report.columns["name"])
            raise BadFile(
                f"Column {column} is read as names, and {quoted(min(keys))} is a player's key. "
                "If it holds keys, call it player_key."
            )
        namesakes = Namesakes()
        reading = SheetFindings(names=names, games=Counter(names.keys()))
        remembered = ImportOptions.from_json(self._playlist.import_layout).players
        try:
            namesakes.resolve(
                self._playlist.owner, reading, remembered, self._file.options.players, self._erased, suggest=False
            )
        except Question as question:
            raise BadFile(question.message, f"{question.doubt} Give the table a player_key column.") from None
        for row in rows.values():
            row.player = namesakes.player_keys.get(row.player, row.player)

    def _count(self, row: SeedRow, number: int, is_new: bool) -> None:
        assert row.rating is not None
        this = (row.rating, number)
        self.report.lowest = min(self.report.lowest or this, this)
        self.report.highest = max(self.report.highest or this, this)
        self.report.players += 1
        if is_new:
            self.report.new_players += 1
            if "player_key" not in self._columns:
                self.report.new_by_name += 1
        if (row.games, row.wins, row.losses, row.draws) == (None,) * 4:
            self.report.without_games += 1


def _count(read_number: Callable[[str], float], cell: str) -> int:
    number = read_number(cell)
    if number % 1:
        raise ValueError(f"{quoted(cell)} is not a whole number")
    return int(number)
