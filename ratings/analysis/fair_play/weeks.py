from collections import Counter, deque
from collections.abc import Iterable, Iterator
from statistics import fmean

from msgspec import Struct

from playlists.rules import Rules
from ratings.analysis.fair_play.observed import Observed, Part, Side
from ratings.analysis.fair_play.runs import DAY
from ratings.engines.base import logistic

WEEK = 7 * DAY
FIRST_MONDAY = 4 * DAY
WEEKS_KEPT = 156
# Callers name the maps and roles, so a week tallies only so many.
MOST_GROUPS = 100
# A match's evenness is its favourite's chance, in steps of this size from 50%.
EVENNESS_STEP = 0.1
EVENNESS_STEPS = 5


class Tally(Struct, array_like=True):
    """Some sides' wins, against what their ratings alone foretold."""

    # "role", "map" or "party". A map without a role tallies its favourites.
    by: str
    map: str
    name: str
    sides: int = 0
    won: float = 0.0
    expected: float = 0.0
    variance: float = 0.0


class Week(Struct):
    start: int
    evenness: list[int]
    matches: int = 0
    with_a_leaver: int = 0
    # These four describe the players who played in the week, as of their last match in it.
    active: int = 0
    new: int = 0
    mean_rating: float = 0.0
    divisions: dict[str, int] = {}
    tallies: list[Tally] = []


def start_of_week(at: int) -> int:
    """A week starts on Monday, in UTC."""
    return (at - FIRST_MONDAY) // WEEK * WEEK + FIRST_MONDAY


class WeekCounter:
    def __init__(self, rules: Rules) -> None:
        self.weeks = deque[Week](maxlen=WEEKS_KEPT)
        self._rules = rules
        self._latest_parts: dict[int, Part] = {}
        self._tallies: dict[tuple[str, str, str], Tally] = {}

    def counting(self, matches: Iterable[Observed]) -> Iterator[Observed]:
        for match in matches:
            if not self.weeks or match.at >= self.weeks[-1].start + WEEK:
                self._finish_week()
                self.weeks.append(Week(start_of_week(match.at), [0] * EVENNESS_STEPS))
            self._count(self.weeks[-1], match)
            yield match
        self._finish_week()

    def _count(self, week: Week, match: Observed) -> None:
        week.matches += 1
        has_a_leaver = has_a_party = False
        for part, _ in match.seats:
            self._latest_parts[part.player] = part
            if not part.games:
                week.new += 1
            has_a_leaver |= part.left
            has_a_party |= part.party is not None
        week.with_a_leaver += has_a_leaver
        chance = logistic(max([side.log_odds for side in match.sides]))
        week.evenness[min(max(0, int((chance - 0.5) / EVENNESS_STEP)), EVENNESS_STEPS - 1)] += 1
        for side in match.sides:
            if side.role:
                self._tally(side, "role", "", side.role)
            if side.role and match.map:
                self._tally(side, "map", match.map, side.role)
            if has_a_party:
                sizes = Counter(part.party for part in side.parts if part.party is not None)
                self._tally(side, "party", "", str(max(sizes.values(), default=1)))
        if match.map and not any(side.role for side in match.sides):
            self._tally(max(match.sides, key=lambda side: side.log_odds_by_ratings), "map", match.map, "")

    def _tally(self, side: Side, by: str, map_name: str, name: str) -> None:
        key = (by, map_name, name)
        if key not in self._tallies:
            if len(self._tallies) >= MOST_GROUPS:
                return
            self._tallies[key] = Tally(*key)
        tally = self._tallies[key]
        chance = logistic(side.log_odds_by_ratings)
        tally.sides += 1
        tally.won += side.outcome
        tally.expected += chance
        tally.variance += chance * (1 - chance)

    def _finish_week(self) -> None:
        if not self._latest_parts:
            return
        week = self.weeks[-1]
        parts = self._latest_parts.values()
        week.active = len(parts)
        week.mean_rating = fmean([part.rating + part.change for part in parts])
        if self._rules.divisions:
            week.divisions = Counter(filter(None, (self._rules.division(part.score, part.held) for part in parts)))
        week.tallies = list(self._tallies.values())
        self._latest_parts = {}
        self._tallies = {}
