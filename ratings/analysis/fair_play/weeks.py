from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import fmean

from msgspec import Struct

from playlists.rules import Rules
from ratings.analysis.fair_play.hindsight import LOPSIDED, Hindsight, Watched
from ratings.analysis.fair_play.observed import Observed, Part
from ratings.analysis.fair_play.runs import DAY, WEEK
from ratings.analysis.fair_play.tallies import Tallies, Tally, tallies_of

FIRST_MONDAY = 4 * DAY
WEEKS_KEPT = 156
WEEKS_SHOWN = 26
# The lower ends of the bands of a favourite's chance.
EVENNESS_BANDS = [0.5, 0.6, 0.7, 0.8, 0.9]
# Hindsight follows this many matches of a week, and then ever fewer. It stops this long after the week began.
WATCHED_AT_FIRST = 100
WATCHED_FOR = 4 * WEEK
# A tag with more values in a week, such as a replay's address, cannot split a table.
MOST_VALUES = 12
MOST_TAGS = 4


class Split(Struct, array_like=True):
    """The tallies of the matches with one value of a tag.

    A tag may name a player, and an erasure rewrites it. So this points to the tag in one match, and holds no copy.
    """

    entry: int
    position: int
    tallies: list[Tally]


class Week(Struct):
    start: int
    # These two count matches, as hindsight estimates them.
    evenness: list[float]
    lopsided: float | None = None
    matches: int = 0
    with_a_leaver: int = 0
    # These four describe the players who played in the week, as of their last match in it.
    active: int = 0
    new: int = 0
    mean_rating: float = 0.0
    divisions: dict[str, int] = {}
    tallies: list[Tally] = []
    splits: list[Split] = []
    # Which of "scores", "stats" and "tags" any match had.
    details: set[str] = set()


def start_of_week(at: int) -> int:
    """A week starts on Monday, in UTC."""
    return (at - FIRST_MONDAY) // WEEK * WEEK + FIRST_MONDAY


class OpenWeek:
    """A week whose matches are being counted."""

    def __init__(self, start: int) -> None:
        self.week = Week(start, [])
        # Each with the number of matches that it stands for.
        self.watched: list[tuple[Watched, int]] = []
        self._latest_parts: dict[int, Part] = {}
        self._tallies = Tallies()
        self._by_tag: dict[str, dict[str, tuple[Split, Tallies]]] = {}
        self._too_varied: set[str] = set()

    def count(self, match: Observed, hindsight: Hindsight) -> None:
        week = self.week
        stride = 1 + week.matches // WATCHED_AT_FIRST
        if week.matches % stride == 0:
            self.watched.append((hindsight.watch(match), stride))
        week.matches += 1
        week.with_a_leaver += any(part.left for part, _ in match.seats)
        for part, _ in match.seats:
            self._latest_parts[part.player] = part
            if not part.games:
                week.new += 1
        for detail, is_sent in (("scores", match.has_scores), ("stats", match.has_stats), ("tags", match.tags)):
            if is_sent:
                week.details.add(detail)
        tallies = list(tallies_of(match))
        self._tallies.add(tallies)
        if match.tags:
            self._split(match.entry, match.tags, tallies)

    def _split(self, entry: int, tags: dict[str, str], tallies: list[Tally]) -> None:
        for position, (tag, value) in enumerate(tags.items()):
            if tag in self._too_varied or (tag not in self._by_tag and len(self._by_tag) >= MOST_TAGS):
                continue
            values = self._by_tag.setdefault(tag, {})
            if value not in values:
                values[value] = (Split(entry, position, []), Tallies())
            values[value][1].add(tallies)
            if len(values) > MOST_VALUES:
                self._too_varied.add(tag)
                del self._by_tag[tag]

    def finish_counting(self, rules: Rules) -> None:
        week = self.week
        parts = self._latest_parts.values()
        week.active = len(parts)
        week.mean_rating = fmean([part.rating + part.change for part in parts])
        if rules.divisions:
            week.divisions = Counter(filter(None, (rules.division(part.score, part.held) for part in parts)))
        week.tallies = list(self._tallies.values())
        for values in self._by_tag.values():
            week.splits += [
                Split(split.entry, split.position, list(found.values())) for split, found in values.values()
            ]
        self._latest_parts.clear()

    def finish_watching(self, hindsight: Hindsight) -> None:
        chances = [watched.chance_of_a_favourite_over([LOPSIDED, *EVENNESS_BANDS]) for watched, _ in self.watched]
        weights = [weight for _, weight in self.watched]
        self.week.lopsided, *over = (
            self.week.matches * fmean(column, weights) for column in zip(*chances, strict=True)
        )
        self.week.evenness = [more - fewer for more, fewer in pairwise([*over, 0.0])]
        for watched, _ in self.watched:
            hindsight.let_go(watched)


class WeekCounter:
    def __init__(self, rules: Rules) -> None:
        self.weeks = deque[Week](maxlen=WEEKS_KEPT)
        self.seats = 0
        self._rules = rules

    def counting(self, matches: Iterable[Observed]) -> Iterator[Observed]:
        hindsight = Hindsight()
        latest = deque[OpenWeek]()
        for match in matches:
            if not latest or match.at >= latest[-1].week.start + WEEK:
                if latest:
                    latest[-1].finish_counting(self._rules)
                while latest and match.at >= latest[0].week.start + WATCHED_FOR:
                    latest.popleft().finish_watching(hindsight)
                latest.append(OpenWeek(start_of_week(match.at)))
                self.weeks.append(latest[-1].week)
            latest[-1].count(match, hindsight)
            hindsight.learn(match)
            self.seats += len(match.seats)
            yield match
        if latest:
            latest[-1].finish_counting(self._rules)
        for each in latest:
            each.finish_watching(hindsight)
