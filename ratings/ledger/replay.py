"""Working ratings out from a ledger. Memory follows the number of players, not of matches."""

from collections.abc import Callable, Iterable

import msgspec

from playlists.models import DAWN
from ratings.ledger.applying import (
    UNRATED,
    Adjustment,
    ChangeRow,
    Position,
    Standing,
    Standings,
    apply_adjustment,
    apply_close,
    apply_match,
)
from ratings.ledger.reading import Ledger, LedgerEntry
from ratings.ledger.results import decode_result, with_aliases
from ratings.ledger.rule_book import month_after, season_opening
from ratings.models import Entry, Season
from ratings.models.times import NEVER

MATCH = Entry.Kind.MATCH.value

Progress = Callable[[float], None]


def no_progress(fraction: float) -> None:
    pass


class Sink:
    """Receives what a replay derives beside the final standings. This one keeps nothing."""

    def add_changes(self, changes: list[ChangeRow]) -> None:
        pass

    def add_season(self, season: Season, board: Iterable[Standing]) -> None:
        """The board is reset as soon as this returns."""


class Replay:
    """Calendar closes are not entries but follow from the matches and the rules, up to `horizon`.

    So voiding a month's only match removes its season, and importing into the past makes seasons there.
    """

    def __init__(self, ledger: Ledger, horizon: int, sink: Sink | None = None) -> None:
        self.ledger = ledger
        self.horizon = horizon
        self.sink = sink or Sink()
        self.standings: Standings = {}
        self.season = 1
        self.outside_the_model = 0
        self._generation_id: int = ledger.generation.pk
        self._previous_close: int | None = None
        self._first_match: int | None = None
        self._matches = 0
        self._last_match_rule_set_id = 0
        self._next_boundary = NEVER

    def run(self, after: int = DAWN, through: int = NEVER, progress: Progress = no_progress) -> int:
        """Apply the entries in a span of time, and return how many there were."""
        expected = 1 if progress is no_progress else max(1, self.ledger.length())
        count = 0
        for count, entry in enumerate(self.ledger.entries(after, through), 1):
            self.apply(entry)
            if not count % 500:
                progress(min(1, count / expected))
        self.advance_to(through)
        return count

    def advance_to(self, at: int) -> None:
        while self._next_boundary <= at and self._next_boundary <= self.horizon:
            boundary = self._next_boundary
            self._next_boundary = month_after(boundary)
            if rule_set_id := self.ledger.rule_book.closing_rules(boundary, self._last_match_rule_set_id):
                self._close(Position(self._generation_id, boundary, 0, self.season, rule_set_id))

    def apply(self, entry: LedgerEntry) -> None:
        self.advance_to(entry.at)
        rule_set_id, engine = self.ledger.rule_book.applied_to(entry.rule_set_id)
        position = Position(self._generation_id, entry.at, entry.entry_id, self.season, rule_set_id)
        if entry.kind == MATCH:
            result = with_aliases(decode_result(entry.body), self.ledger.aliases)
            changes = apply_match(engine, result, self.standings, position)
            self.sink.add_changes(changes)
            if changes[0].kind == UNRATED and engine.objection(result):
                self.outside_the_model += 1
            if not self._matches:
                self._first_match, self._next_boundary = entry.at, month_after(entry.at)
            self._matches += 1
            self._last_match_rule_set_id = rule_set_id
        elif entry.kind == Entry.Kind.ADJUSTMENT:
            adjustment = msgspec.json.decode(entry.body, type=Adjustment)
            adjustment.player = self.ledger.aliases.get(adjustment.player, adjustment.player)
            self.sink.add_changes([apply_adjustment(engine, adjustment, self.standings, position)])
        else:
            self._close(position)

    def _close(self, position: Position) -> None:
        _, engine = self.ledger.rule_book.applied_to(position.rule_set_id)
        opened_at = season_opening(engine.rules, self._previous_close, self._first_match)
        season = Season(
            generation_id=position.generation_id,
            number=self.season,
            opened_at=position.at if opened_at is None else opened_at,
            closed_at=position.at,
            matches=self._matches,
            rule_set_id=position.rule_set_id,
        )
        self.sink.add_season(season, self.standings.values())
        self.season += 1
        # A reset is the first thing that happens in the new season.
        self.sink.add_changes(apply_close(engine, self.standings, position._replace(season=self.season)))
        self._previous_close, self._first_match, self._matches, self._next_boundary = position.at, None, 0, NEVER
