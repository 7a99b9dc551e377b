"""Count wins against forecasts, by role, map, party and character, and for newcomers."""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct

from ratings.analysis.fair_play.observed import Observed, Side
from ratings.engines.base import logistic

FIRST_GAMES = 10
# Callers name the maps, roles and characters, so only so many are counted.
MOST_GROUPS = 400


class Tally(Struct, array_like=True, gc=False):
    # "role", "map", "party", "character" or "newcomers". A map without a role tallies its favourites.
    by: str
    map: str
    name: str
    sides: int = 0
    won: float = 0.0
    expected: float = 0.0
    variance: float = 0.0
    # The wins that the rules allow for, on top of those expected.
    allowed: float = 0.0
    # For a character. `sides` leaves out the matches in which every side picked it.
    picks: int = 0

    @property
    def surplus(self) -> float:
        """The share of wins beyond those expected."""
        return (self.won - self.expected) / self.sides


class Tallies(dict[tuple[str, str, str], Tally]):
    def add(self, tallies: Iterable[Tally]) -> None:
        for tally in tallies:
            key = (tally.by, tally.map, tally.name)
            total = self.get(key)
            if total is None:
                if len(self) >= MOST_GROUPS:
                    continue
                total = self[key] = Tally(*key)
            total.sides += tally.sides
            total.won += tally.won
            total.expected += tally.expected
            total.variance += tally.variance
            total.allowed += tally.allowed
            total.picks += tally.picks


def tallies_of(match: Observed) -> Iterator[Tally]:
    has_a_party = any(part.party is not None for part, _ in match.seats)
    for side in match.sides:
        if side.role:
            yield _by_ratings(side, "role", "", side.role)
        if side.role and match.map:
            yield _by_ratings(side, "map", match.map, side.role)
        if has_a_party:
            sizes = Counter(part.party for part in side.parts if part.party is not None)
            yield _by_ratings(side, "party", "", str(max(sizes.values(), default=1)))
    if match.map and not any(side.role for side in match.sides):
        yield _by_ratings(max(match.sides, key=lambda side: side.log_odds_by_ratings), "map", match.map, "")
    for part, side in match.seats:
        if part.games < FIRST_GAMES:
            yield _by_forecast(side, "newcomers", "")
    if any(part.character for part, _ in match.seats):
        yield from _characters(match)


def _characters(match: Observed) -> Iterator[Tally]:
    picked = [[part.character for part in side.parts if part.character] for side in match.sides]
    mirrored = set(picked[0]).intersection(*picked[1:])
    for side, characters in zip(match.sides, picked, strict=True):
        for name in dict.fromkeys(characters):
            tally = Tally("character", "", name) if name in mirrored else _by_forecast(side, "character", name)
            tally.picks = characters.count(name)
            yield tally


def _by_ratings(side: Side, by: str, map_name: str, name: str) -> Tally:
    chance = logistic(side.log_odds_by_ratings)
    allowed = logistic(side.log_odds_by_ratings + side.advantage) - chance
    return Tally(by, map_name, name, 1, side.outcome, chance, chance * (1 - chance), allowed)


def _by_forecast(side: Side, by: str, name: str) -> Tally:
    chance = logistic(side.log_odds)
    return Tally(by, "", name, 1, side.outcome, chance, chance * (1 - chance))
