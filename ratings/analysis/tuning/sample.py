"""The matches that settings are fitted on. Their number is bounded, and so is the time that a replay of them takes."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from math import comb, fsum, sqrt
from statistics import fmean

from ratings.analysis.tuning.stat_shares import stat_shares
from ratings.engines.base import Result
from ratings.engines.parameters import Trait
from ratings.ledger.entries import LedgerEntry
from ratings.ledger.replay import MATCH
from ratings.ledger.results import decode_result, encode_result

# A pass then takes a second or so. Each player and each pair of sides is one unit of work.
MAX_WORK = 400_000
ENTRY_WORK = 6
# Extra for a player who has stats and team-mates.
STATS_WORK = 2


def work_of(result: Result) -> int:
    with_stats = sum(seat.stats is not None for side in result.sides if len(side) > 1 for seat in side)
    return ENTRY_WORK + len(result.players()) + comb(len(result.sides), 2) + STATS_WORK * with_stats


class Sample:
    def __init__(self, entries: Iterable[LedgerEntry], matches: int, ignored_stats: Collection[str] = ()) -> None:
        """Take the first `matches` matches, with the other entries among them."""
        self.entries: list[LedgerEntry] = []
        self.matches = 0
        self.traits: set[Trait] = set()
        self._margins: list[float] = []
        self._rank_gaps = 0
        self._smaller_sides = Counter[int]()
        self._games = Counter[int]()
        self._games_with_stat = Counter[str]()
        for entry in entries:
            if self.matches == matches or len(self.entries) >= MAX_WORK // ENTRY_WORK:
                break
            self.entries.append(entry)
            if entry.kind == MATCH:
                self._add_match(decode_result(entry.body))
        # Scores that are always 1–0 only repeat the result.
        if len(set(self._margins)) > 1:
            self.traits.add(Trait.MARGINS)
        self.stat_shares: dict[str, float] = {}
        for name in ignored_stats:
            del self._games_with_stat[name]
        if self._games_with_stat:
            results = (decode_result(entry.body) for entry in self.entries if entry.kind == MATCH)
            self.stat_shares = stat_shares(results, self._games_with_stat)

    @property
    def has_stats(self) -> bool:
        """Whether any player has both stats and team-mates to compare them with."""
        return bool(self._games_with_stat)

    def has_stat(self, name: str) -> bool:
        return name in self._games_with_stat

    @property
    def players(self) -> Collection[int]:
        return self._games.keys()

    @property
    def usual_margin(self) -> float:
        return sqrt(fmean([margin * margin for margin in self._margins]))

    @property
    def usual_smaller_side(self) -> int:
        return self._smaller_sides.most_common(1)[0][0]

    @property
    def most_games(self) -> int:
        return max(self._games.values())

    def with_average_margins(self) -> Iterator[LedgerEntry]:
        """Yield the entries as if every win had been by the average margin, so that scores only repeat the result."""
        margin = fsum(self._margins) / self._rank_gaps
        for entry in self.entries:
            result = decode_result(entry.body) if entry.kind == MATCH else None
            if result and result.scores:
                result.scores = [-rank * margin for rank in _ranks(result)]
                yield entry._replace(body=encode_result(result))
            else:
                yield entry

    def _add_match(self, result: Result) -> None:
        self.matches += 1
        self._games.update(result.players())
        for seat in (seat for side in result.sides if len(side) > 1 for seat in side):
            if seat.stats:
                self._games_with_stat.update(seat.stats.named().keys())
        if len(result.sides) > 2:
            self.traits.add(Trait.MANY_SIDES)
        sizes = {round(fsum([1 if seat.leaver else seat.participation for seat in side]), 1) for side in result.sides}
        if len(sizes) > 1:
            self.traits.add(Trait.UNEVEN_SIDES)
            self._smaller_sides[max(1, round(min(sizes)))] += 1
        ranked = sorted(zip(_ranks(result), result.scores or (), strict=False))
        for (rank, ahead), (later_rank, behind) in combinations(ranked, 2):
            if rank < later_rank and ahead > behind:
                self._margins.append(ahead - behind)
                self._rank_gaps += later_rank - rank


def _ranks(result: Result) -> list[int]:
    """Each side's placement, counted from 0 and with no gaps."""
    places = sorted(set(result.placements))
    return [places.index(place) for place in result.placements]
