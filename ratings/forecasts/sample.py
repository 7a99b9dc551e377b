"""The part of a history that settings are fitted on. Its size is bounded, and so is the time to walk it.

It is the start, where the ratings follow from the settings alone. A later stretch would begin from ratings made under
other settings, and the fit would bend its own to make up for those.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from math import comb, fsum, sqrt
from statistics import fmean

from ratings.engines.base import Result
from ratings.engines.tuning import Trait
from ratings.ledger.reading import LedgerEntry
from ratings.ledger.replay import MATCH
from ratings.ledger.results import decode_result

# An entry is six units of work, and one more for each player and each pair of sides. A walk takes a second or so.
MAX_WORK = 400_000
ENTRY_WORK = 6


class Sample:
    def __init__(self, entries: Iterable[LedgerEntry], matches: int) -> None:
        """As many of the first `matches` matches as fit, with the other entries among them."""
        self.entries: list[LedgerEntry] = []
        self.matches = 0
        self.traits: set[Trait] = set()
        self._margins: list[float] = []
        self._smaller_sides = Counter[int]()
        self._work = 0
        for entry in entries:
            if self.matches == matches or self._work >= MAX_WORK:
                break
            self.entries.append(entry)
            self._work += ENTRY_WORK
            if entry.kind == MATCH:
                self._note(decode_result(entry.body))
        # Scores that are always 1–0 only repeat the result.
        if len(set(self._margins)) > 1:
            self.traits.add(Trait.MARGINS)

    @property
    def usual_margin(self) -> float:
        return sqrt(fmean([margin * margin for margin in self._margins]))

    @property
    def usual_smaller_side(self) -> int:
        return self._smaller_sides.most_common(1)[0][0]

    def _note(self, result: Result) -> None:
        self.matches += 1
        self._work += len(result.players()) + comb(len(result.sides), 2)
        if len(result.sides) > 2:
            self.traits.add(Trait.MANY_SIDES)
        sizes = {round(fsum([1 if seat.leaver else seat.participation for seat in side]), 1) for side in result.sides}
        if len(sizes) > 1:
            self.traits.add(Trait.UNEVEN_SIDES)
            self._smaller_sides[max(1, round(min(sizes)))] += 1
        ranked = sorted(zip(result.placements, result.scores or (), strict=False))
        self._margins += [
            ahead - behind
            for (place, ahead), (later_place, behind) in combinations(ranked, 2)
            if place < later_place and ahead > behind
        ]
