"""Read a table of ratings a batch at a time, so that a million players need little memory."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from msgspec.structs import replace

from integrations.api.decoding import FieldProblem, convert
from integrations.database import in_batches
from integrations.player_keys import key_minter
from playlists.models import Playlist
from ratings.engines import engine_for
from ratings.ledger.replay import Progress
from ratings.ledger.roster import look_up
from ratings.models.names import is_same_name, normalized_name, tidy
from ratings.models.players import STAND_IN
from ratings.transfer.imports.erased import ErasedPlayers
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.namesakes import Namesakes
from ratings.transfer.options import ImportOptions
from ratings.transfer.problems import BadFile, Problems, Question, quoted
from ratings.transfer.seeds.columns import check_columns, find_table, propose_columns, scale_shown_by
from ratings.transfer.seeds.earned import with_earned_ratings
from ratings.transfer.seeds.fit import Numbers
from ratings.transfer.seeds.report import PLAYERS_LISTED, SeedReport
from ratings.transfer.seeds.rows import SeedRow
from ratings.transfer.seeds.scales import WITH_MU, Conversion, Scale
from ratings.transfer.sheets import cells, limits
from ratings.transfer.sheets.dates import Dates, detect_order
from ratings.transfer.sheets.matches import EXAMPLES, SheetFindings

ROWS_AT_A_TIME = 1000
# Glicko-2 ratings that are all smaller than this are on its inner scale.
MOST_LOG_ODDS = 15
TOTALS = {"total", "totals", "sum", "average"}


class RatingTable:
    def __init__(
        self, playlist: Playlist, file: HistoryFile, scale: Scale, *, games: int | None, overwrite: bool
    ) -> None:
        """`games` is for the rows that give no games of their own."""
        self._playlist = playlist
        self._file = file
        self._scale = scale
        self._games = games
        self._problems = Problems()
        self.erased = ErasedPlayers(playlist.owner)
        # The first row of each player, by their id or, if they are new, by their key.
        self._first_rows: dict[int | str, int] = {}
        self.report = SeedReport(overwrites=overwrite, newcomers_rating=engine_for(playlist.rules).newcomer().rating)
        # These are filled in step by step, so that they can be shown with a question.
        self.reading = SheetFindings()
        self.likely_scale: str | None = None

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
        if not (self.report.players or self.report.earned or self.report.erased):
            raise BadFile("The table has headers, but no player beneath them.")

    @cached_property
    def _mint_key(self) -> Callable[[str], str]:
        # Only this needs the secret, so a table of keys can be read without it.
        return key_minter(self._playlist.owner.key_scope)

    def _open(self) -> None:
        options = self._file.options
        sheets = self._file.sheets()
        self.reading.sheets = [name for name in sheets or () if name]
        self._grid = grid = find_table(sheets, options)
        if self._file.is_from_the_admin:
            limits.check_rows(grid, command="import_ratings")
        self._scale = replace(self._scale, scale=self._scale.scale or scale_shown_by(grid))
        meanings = propose_columns(grid, options, self._scale.scale)
        self.reading.columns = list(
            zip(grid.labels, meanings, (cells[:EXAMPLES] for cells in grid.sample), strict=True)
        )
        self._columns = check_columns(grid, meanings, self._scale.scale)
        self.report.columns = {meaning: grid.labels[index] for meaning, index in self._columns.items()}
        self.report.unread = [
            label for label, meaning, first in self.reading.columns if first and meaning in ("", "ignore")
        ]
        # Our own export is trusted. It may have a name that looks like an error, or two keys that were since merged.
        self._is_an_export = "playlist_start" in self._columns
        order = options.date_order
        if not order and (index := self._columns.get("last_played")) is not None:
            order = detect_order(((number, row[index]) for number, row in grid.rows()), grid.labels[index], "")
        dates = Dates(order or "dmy", options.time_zone or self._playlist.rules.time_zone, set())
        number = partial(cells.number, decimal_comma=grid.separator != ",")
        read_name = cells.name if "player_key" in self._columns else cells.player
        self._conversion = self._find_conversion(number)
        self.report.conversion = self._conversion.in_words()
        self._readers: dict[str, Callable[[str], Any]] = {
            "player_key": cells.key,
            "name": tidy if self._is_an_export else read_name,
            **dict.fromkeys(("rating", "deviation", "volatility", "mu", "sigma", "playlist_start"), number),
            **dict.fromkeys(("games", "wins", "losses", "draws"), partial(_count, number)),
            "last_played": lambda cell: dates.timestamp(dates.moment(cell), None),
        }

    def _find_conversion(self, read_number: Callable[[str], float]) -> Conversion:
        """Work out how the numbers become ratings, or ask if they do not fit the playlist's."""
        given, rules = self._scale, self._playlist.rules
        numbers = None if given.scale in (*WITH_MU, "as_is") else Numbers.of(self._numbers("rating", read_number))
        start_there = next(self._numbers("playlist_start", read_number), None) if self._is_an_export else None
        if given.start_rating is None:
            given = replace(given, start_rating=start_there)
        if numbers and given.scale in ("shift", "stretch"):
            given = numbers.filled_in(given, rules)
        elif numbers and given.scale == "glicko2":
            if given.start_rating is None and max(-numbers.lowest, numbers.highest) < MOST_LOG_ODDS:
                given = replace(given, start_rating=0)
        elif numbers and start_there != rules.start:
            doubt = numbers.misfit(rules)
            if start_there is not None:
                doubt = (
                    f"The ratings are of a playlist that starts at {start_there:g}, and this one at {rules.start:g}."
                )
            if doubt:
                self.likely_scale = numbers.likely_remedy(rules)
                raise Question(f"{doubt} You probably want to {self.likely_scale} them.", "scale")
        try:
            return Conversion.of(given if numbers or given.scale in WITH_MU else Scale(), self._playlist)
        except FieldProblem as problem:
            raise Question(f"The system's β {problem.problem}.", "beta") from None

    def _numbers(self, meaning: str, read_number: Callable[[str], float]) -> Iterator[float]:
        index = self._columns[meaning]
        for _, texts in self._grid.rows():
            # A bad cell is reported with its row, later.
            with suppress(ValueError):
                yield read_number(texts[index])

    def _read_batch(self, batch: list[tuple[int, list[str]]]) -> list[SeedRow]:
        rows: dict[int, SeedRow] = {}
        for number, texts in batch:
            with self._problems.collect(f"Row {number}", can_skip=False):
                rows[number] = self._read_row(texts)
        if "player_key" not in self._columns:
            self._find_by_name(rows)
        roster = look_up(self._playlist.owner_id, [row.player for row in rows.values()])
        people = {row.player: roster.person(row.player) for row in rows.values() if row.player in roster.ids}
        earned = with_earned_ratings(self._playlist, people.values())
        good = []
        for number, row in rows.items():
            is_new = row.player not in roster.ids
            if is_new and (STAND_IN.fullmatch(row.player) or self.erased.recognize(row.player)):
                self.report.erased += 1
                continue
            who = people.get(row.player, row.player)
            # An earlier batch may have created the player, who then had only a key.
            first = self._first_rows.get(row.player) or self._first_rows.setdefault(who, number)
            if first != number:
                if not self._is_an_export:
                    self._problems.add(f"Row {number}: this player is already in row {first}.", can_skip=False)
                continue
            if who in earned:
                self.report.earned += 1
                if self.report.earned <= PLAYERS_LISTED:
                    self.report.first_earned.append(people[row.player])
                if not self.report.overwrites:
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
                if texts[index] and (meaning in (*required, "name") or texts[index] not in cells.BLANKS):
                    fields[meaning] = self._readers[meaning](texts[index])
                elif meaning in required:
                    raise ValueError("the cell is empty")
            except ValueError as error:
                raise BadFile(f"In column {quoted(self._grid.labels[index])}, {error}.") from None
        if "player_key" in fields:
            fields["player"] = fields.pop("player_key")
            if "name" not in fields and fields["player"].casefold() in TOTALS and not self._is_an_export:
                raise BadFile(f"{quoted(fields['player'])} looks like a row of totals. Delete it, or give it a name.")
        else:
            fields["player"] = self._mint_key(normalized_name(fields["name"]))
        fields.pop("playlist_start", None)
        fields["lastPlayed"] = fields.pop("last_played", None)
        if not fields.keys() & {"games", "wins", "losses", "draws"}:
            fields["games"] = self._games
        row = convert(fields, SeedRow)
        try:
            row.convert(self._scale.scale, self._conversion)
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
                self._playlist.owner, reading, remembered, self._file.options.players, self.erased, suggest=False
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
        self.report.below_a_newcomer += row.rating < (self.report.newcomers_rating or 0)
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
