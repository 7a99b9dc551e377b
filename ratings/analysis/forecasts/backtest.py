from collections.abc import Iterable, Iterator
from copy import copy
from itertools import combinations
from math import fsum, log
from operator import itemgetter

from integrations.times import SECOND
from playlists.rules import Rules
from ratings.analysis.forecasts.calibration import Pair
from ratings.engines import AnyEngine
from ratings.engines.advantages import Advantages
from ratings.engines.base import MIN_SIDE_SIZE, Result, Skills
from ratings.ledger.applying import Position, Starts, standings_listed, take_move, why_nobody_is_rated
from ratings.ledger.entries import Ledger, LedgerEntry
from ratings.ledger.replay import MATCH, Replay


class Backtest(Replay):
    """A replay that forecasts each match from the earlier ones before rating it. It writes no history."""

    _pairs: list[Pair]

    def __init__(self, ledger: Ledger, horizon: int, advantages: Advantages) -> None:
        """Every forecast counts `advantages`, whatever the rules gave at the time. Ratings follow those rules."""
        super().__init__(ledger, horizon)
        self._advantages = advantages

    def continued(self, rules: Rules, advantages: Advantages) -> "Backtest":
        """Return a copy that goes on from here under other rules. This one must be under a single version too."""
        fork = copy(self)
        fork.ledger = self.ledger.with_rules(rules)
        fork.standings = {player: copy(standing) for player, standing in self.standings.items()}
        fork._advantages = advantages
        fork._fixed = self._fixed.copy()
        fork._season_players = self._season_players & fork.standings.keys()
        return fork

    def forecasts(self, entries: Iterable[LedgerEntry]) -> Iterator[list[Pair]]:
        """Yield each match's pairs of sides with different placements. An unrated match has none."""
        for entry in entries:
            self.apply(entry)
            if entry.kind == MATCH:
                yield self._pairs

    def _rate(self, engine: AnyEngine, result: Result, position: Position, starts: Starts) -> None:
        listed = standings_listed(engine, result, self.standings, position, starts)
        now = position.at // SECOND
        if why_nobody_is_rated(engine, result, len(listed)):
            self._pairs = []
            return
        self._pairs = _decided_pairs(engine, result, listed, now, self._advantages)
        for player, move in engine.rate(result, listed, now).items():
            take_move(engine, self.standings.setdefault(player, listed[player]), move, now, position.season)


def _decided_pairs(engine: AnyEngine, result: Result, skills: Skills, now: int, advantages: Advantages) -> list[Pair]:
    sides = []
    for place, side, situation in zip(result.placements, result.sides, result.situations(), strict=True):
        log_size = log(max(MIN_SIDE_SIZE, fsum([seat.participation for seat in side])))
        sides.append((place, engine.strength_as_played(side, skills, now).placed(situation, advantages), log_size))
    sides.sort(key=itemgetter(0))
    return [
        Pair.of(engine, ahead, behind, ahead_size - behind_size)
        for (ahead_place, ahead, ahead_size), (behind_place, behind, behind_size) in combinations(sides, 2)
        if ahead_place != behind_place
    ]
