"""Calculate ratings from all or part of a ledger. Memory grows with the players, not the matches."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from copy import copy

import msgspec

from integrations.database import in_batches
from integrations.times import NEVER
from playlists.models import BEGINNING_OF_TIME
from ratings.engines import AnyEngine
from ratings.engines.base import Result
from ratings.engines.squish import Reset
from ratings.ledger.applying import (
    NEW_CLOSE,
    NO_STARTS,
    UNRATED,
    Adjustment,
    Close,
    Position,
    Standings,
    Starts,
    apply_adjustment,
    apply_match,
    apply_soft_reset,
    apply_squish,
)
from ratings.ledger.calendar import season_opening
from ratings.ledger.checkpoint import Checkpoint
from ratings.ledger.entries import Ledger, LedgerEntry
from ratings.ledger.fixed_closes import NO_ENTRY, fixed_closes
from ratings.ledger.results import decode_result, players_in, with_aliases
from ratings.ledger.starts import starts_in
from ratings.models import Entry, Season
from ratings.models.standings import ChangeRow, Standing

MATCH = Entry.Kind.MATCH.value
# The job worker checks a job's running time whenever it reports progress, so a replay reports often.
ENTRIES_PER_REPORT = 50

Progress = Callable[[float], None]


def no_progress(fraction: float) -> None:
    pass


class Sink:
    """Receiver of the history rows and closed seasons that a replay produces. This base class discards them."""

    def add_changes(self, changes: list[ChangeRow]) -> None:
        pass

    def add_season(self, season: Season, board: Sequence[Standing]) -> None:
        pass


class Replay:
    """Apply a ledger's entries in order, and close calendar seasons up to the time `horizon`.

    Calendar closes are not stored as entries, but follow from the matches and the rules. So voiding a month's only
    match removes its season, and importing old matches creates their seasons. Only final seasons stand in the way: a
    close that would renumber one is left out, and a close that one needs is made even if nothing else would make it.
    """

    def __init__(self, ledger: Ledger, horizon: int, sink: Sink | None = None, start: Checkpoint | None = None) -> None:
        self.ledger = ledger
        self.horizon = horizon
        self.sink = sink or Sink()
        self.standings: Standings = {}
        self.season = 1
        self.unratable_matches = 0
        self._start = start
        self._loaded: set[int] = set()
        self._next_starts_after = BEGINNING_OF_TIME
        self._previous_close: int | None = None
        self._first_match_at: int | None = None
        self._matches = 0
        self._season_players: set[int] = set()
        self._last_match_rule_set_id = 0
        self._next_boundary = NEVER
        if start:
            self._resume(start)
        self._fixed = deque(fixed_closes(ledger, self.season))

    def run(self, through: int = NEVER, progress: Progress = no_progress) -> int:
        """Apply the entries since the last call, up to `through` or else to the end. Return how many there were."""
        after = self._next_starts_after
        self._next_starts_after = through
        # Counting the entries takes a query, which only a report of progress needs.
        expected = 1 if progress is no_progress else max(1, self.ledger.length(after))
        count = 0
        for entries in in_batches(self.ledger.entries(after, through), 500):
            if self._start or self.ledger.rule_book.has_starts:
                self._load_listed({player for entry in entries for player in players_in(entry.kind, entry.body)})
            for entry in entries:
                self.apply(entry)
                count += 1
                if not count % ENTRIES_PER_REPORT:
                    progress(min(1, count / expected))
        self.advance_to(through, NEVER)
        return count

    def _load_listed(self, players: set[int]) -> None:
        self.load(players)
        if self.ledger.rule_book.has_starts:
            self.ledger.load_starts(players - self.standings.keys())

    def load(self, players: Iterable[int]) -> None:
        new = {self.ledger.aliases.get(player, player) for player in players} - self._loaded
        self._loaded |= new
        for standing in self._start.standings(new) if self._start else ():
            standing.added = self.ledger.generation.pk
            self.standings[standing.player_id] = standing

    def advance_to(self, at: int, entry_id: int) -> None:
        """Make the closes that have no entry, up to this place in the ledger."""
        rule_book = self.ledger.rule_book
        while self._fixed and (self._fixed[0].at, self._fixed[0].entry_id) < (at, entry_id):
            fixed = self._fixed[0]
            self._follow_the_calendar(fixed.at)
            while self.season <= fixed.season:
                rule_set_id, _ = rule_book.at_a_close(fixed.at, self._last_match_rule_set_id)
                self._close(self._position(fixed.at, fixed.entry_id), rule_set_id, NEW_CLOSE)
        self._follow_the_calendar(at)

    def _follow_the_calendar(self, until: int) -> None:
        while self._next_boundary <= until and self._next_boundary <= self.horizon:
            boundary = self._next_boundary
            self._next_boundary = self.ledger.rule_book.boundary_after(boundary)
            if rule_set_id := self.ledger.rule_book.closing_rules(boundary, self._last_match_rule_set_id):
                self._close(self._position(boundary, NO_ENTRY), rule_set_id, NEW_CLOSE)

    def apply(self, entry: LedgerEntry) -> None:
        self.advance_to(entry.at, entry.entry_id)
        rule_set_id, engine = self.ledger.rule_book.applied_to(entry.rule_set_id)
        position = self._position(entry.at, entry.entry_id)
        if entry.kind == MATCH:
            as_filed = decode_result(entry.body)
            result = with_aliases(as_filed, self.ledger.aliases)
            starts = NO_STARTS
            if engine.starts_from:
                starts = starts_in(self.ledger.starts, as_filed.players(), self.ledger.aliases, entry.at)
            self._rate(engine, result, position, starts)
            if self._first_match_at is None:
                self._first_match_at = entry.at
                self._next_boundary = self.ledger.rule_book.boundary_after(entry.at)
            self._matches += 1
            self._season_players.update(result.players())
            self._last_match_rule_set_id = rule_set_id
        elif entry.kind == Entry.Kind.ADJUSTMENT:
            adjustment = msgspec.json.decode(entry.body, type=Adjustment)
            adjustment.player = self.ledger.aliases.get(adjustment.player, adjustment.player)
            self.sink.add_changes([apply_adjustment(engine, adjustment, self.standings, position)])
        else:
            self._close(position, rule_set_id, msgspec.json.decode(entry.body, type=Close))

    def _rate(self, engine: AnyEngine, result: Result, position: Position, starts: Starts) -> None:
        changes = apply_match(engine, result, self.standings, position, starts)
        self.sink.add_changes(changes)
        if changes[0].kind == UNRATED and engine.why_unsuitable(result):
            self.unratable_matches += 1

    def _resume(self, start: Checkpoint) -> None:
        """Start from a checkpoint. The season's matches and players are loaded only if the season ends."""
        self._next_starts_after = start.before - 1
        self.season = start.season.number
        self._previous_close = start.season.previous_close
        first, last = start.season.matches.first(), start.season.matches.last()
        if first and last:
            self._first_match_at = first.at
            self._last_match_rule_set_id = last.rule_set_id
            self._next_boundary = self.ledger.rule_book.boundary_after(start.before - 1)

    def _position(self, at: int, entry_id: int) -> Position:
        generation = self.ledger.generation
        return Position(generation.playlist_id, generation.pk, at, entry_id, self.season)

    def _close(self, position: Position, rule_set_id: int, close: Close) -> None:
        fixed = self._fixed[0] if self._fixed and self._fixed[0].season == self.season else None
        if fixed and position.at < fixed.at:
            return
        if self._start and self._start.season.number == self.season:
            self._matches += self._start.season.matches.count()
            self._season_players |= self._start.players_of_the_season()
            self.load(self._season_players)
        listed = (self.standings.get(player) for player in sorted(self._season_players))
        board = [row for row in listed if row and row.season == self.season and row.season_games]
        archived = list(map(copy, board))

        _, engine = self.ledger.rule_book.applied_to(rule_set_id)
        # A reset is the first thing that happens in the new season.
        is_a_second_reset = close.resets_only_after_matches and not self._matches and self.season > 1
        if is_a_second_reset and engine.rules.season_reset == "soft":
            reset = Reset.NONE
        else:
            reset = self._reset(engine, board, position._replace(season=self.season + 1))
        opened_at = season_opening(engine.rules, self._previous_close, self._first_match_at)
        if fixed:
            self._fixed.popleft()
            opened_at = opened_at if fixed.opened_at is None else fixed.opened_at
        season = Season(
            playlist_id=position.playlist_id,
            added=position.added,
            number=self.season,
            opened_at=position.at if opened_at is None else opened_at,
            closed_at=position.at,
            entry_id=position.entry_id,
            matches=self._matches,
            rule_set_id=rule_set_id,
            reset=reset.value,
        )
        self.sink.add_season(season, archived)
        self.season += 1
        self._previous_close = position.at
        self._first_match_at = None
        self._next_boundary = NEVER
        self._matches = 0
        self._season_players = set()
        self._last_match_rule_set_id = 0

    def _reset(self, engine: AnyEngine, board: list[Standing], position: Position) -> Reset:
        if engine.rules.season_reset == "squish":
            reset, changes = apply_squish(engine, board, position)
            self.sink.add_changes(changes)
            return reset
        if engine.rules.season_reset == "none":
            return Reset.NONE
        # A soft reset reaches absent players too, or they would top the new board by staying away.
        for players in in_batches(self._start.all_players() if self._start else ()):
            self.load(players)
        for players in in_batches(sorted(self.standings)):
            self.sink.add_changes(apply_soft_reset(engine, [self.standings[player] for player in players], position))
        return Reset.SOFT
