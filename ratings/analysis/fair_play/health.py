from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import fmean
from typing import Annotated

import msgspec
from msgspec import Meta

from integrations.api.wire import Shape
from integrations.times import SECOND
from playlists.models import Playlist
from ratings.analysis.fair_play.weeks import EVENNESS_STEP, EVENNESS_STEPS, Tally, Week
from ratings.models import Review

WEEKS_SHOWN = 26
# A quiet playlist's report reaches further back than those weeks, until it has this many matches.
ENOUGH_MATCHES = 3000
FEWEST_MATCHES = 50
FEWEST_PLAYERS = 30
MOST_ROWS = 30
# A difference is reported if it is this many standard errors, and also large enough to matter.
CLEAR = 3.5
MATTERS = 0.03


class Evenness(Shape):
    from_chance: Annotated[float, Meta(description="The favourite's chance was from this to a tenth more.")]
    matches: int


class Wins(Shape):
    by: Annotated[str, Meta(description="This is role, map or party.")]
    map: str | None
    name: Annotated[str, Meta(description="This is a role, a party's size, or null for the favourite.")] | None
    sides: int
    won: Annotated[float, Meta(description="This is the share that they won. A draw is half a win.")]
    expected: Annotated[float, Meta(description="Their ratings alone foretold this share.")]
    is_clear: Annotated[bool, Meta(description="The difference is too large to be chance.")]


class HealthWeek(Shape):
    start: int
    matches: int
    with_leaver: int
    active_players: int
    new_players: int
    mean_rating: float
    divisions: dict[str, int]


class Health(Shape):
    reviewed_at: int | None
    since: Annotated[int, Meta(description="`matches`, `evenness` and `wins` count from this time.")] | None
    matches: int
    findings: list[str]
    evenness: list[Evenness]
    wins: list[Wins]
    weeks: Annotated[list[HealthWeek], Meta(description="These are the latest 26 weeks that had a match.")]


def health_of(playlist: Playlist) -> Health:
    review = Review.objects.filter(playlist=playlist).first() or Review()
    weeks = msgspec.convert(review.weeks, list[Week])
    while len(weeks) > WEEKS_SHOWN and sum(week.matches for week in weeks[1:]) >= ENOUGH_MATCHES:
        del weeks[0]
    evenness = [
        Evenness(round(0.5 + step * EVENNESS_STEP, 1), sum(week.evenness[step] for week in weeks))
        for step in range(EVENNESS_STEPS)
    ]
    matches = sum(week.matches for week in weeks)
    wins = _wins(weeks)
    shown = weeks[-WEEKS_SHOWN:]
    findings = [*_about_wins(wins), *_about_matches(weeks, evenness), *_about_players(shown)]
    return Health(
        reviewed_at=int(review.reviewed_at.timestamp()) if review.reviewed_at else None,
        since=weeks[0].start // SECOND if weeks else None,
        matches=matches,
        findings=findings if matches >= FEWEST_MATCHES else [],
        evenness=evenness,
        wins=wins,
        weeks=list(map(_shown_week, shown)),
    )


def _shown_week(week: Week) -> HealthWeek:
    return HealthWeek(
        week.start // SECOND, week.matches, week.with_a_leaver, week.active, week.new, week.mean_rating, week.divisions
    )


def _wins(weeks: Sequence[Week]) -> list[Wins]:
    totals: dict[tuple[str, str, str], Tally] = {}
    for tally in (tally for week in weeks for tally in week.tallies):
        key = (tally.by, tally.map, tally.name)
        total = totals.setdefault(key, Tally(*key))
        total.sides += tally.sides
        total.won += tally.won
        total.expected += tally.expected
        total.variance += tally.variance
    rows = []
    for by in ("role", "map", "party"):
        commonest = sorted((total for total in totals.values() if total.by == by), key=lambda total: -total.sides)
        for total in sorted(commonest[:MOST_ROWS], key=_row_order):
            is_clear = abs(total.won - total.expected) > max(CLEAR * sqrt(total.variance), MATTERS * total.sides, 5)
            shares = total.won / total.sides, total.expected / total.sides
            rows.append(Wins(by, total.map or None, total.name or None, total.sides, *shares, is_clear))
    return rows


def _row_order(tally: Tally) -> tuple[str, int, str]:
    # A party's name is its size, so "10" must follow "9".
    return tally.map, len(tally.name) if tally.by == "party" else 0, tally.name


def name_of(row: Wins) -> str:
    if row.by == "party":
        return "Sides without a party" if row.name == "1" else f"Sides with a party of {row.name}"
    sides = f"“{row.name}” sides" if row.name else "Favourites"
    return f"{sides} on {row.map}" if row.map else sides


def _about_wins(wins: list[Wins]) -> Iterator[str]:
    # One role's gain is another's loss, so only the gain is told.
    clear = [row for row in wins if row.is_clear and (row.won > row.expected or not row.name)]
    for row in sorted(clear, key=lambda row: -abs(row.won - row.expected))[:5]:
        record = f"{name_of(row)} won {row.won:.0%} of {row.sides:,} matches"
        yield f"{record}, where their ratings foretold {row.expected:.0%}."


def _about_matches(weeks: Sequence[Week], evenness: list[Evenness]) -> Iterator[str]:
    matches = max(1, sum(week.matches for week in weeks))
    one_sided = sum(row.matches for row in evenness if row.from_chance >= 0.8) / matches
    if one_sided >= 0.25:
        share = f"{one_sided:.0%} of all matches"
        yield f"Many matches are one-sided. In {share}, the favourite had a chance of 80% or more."
    left = sum(week.with_a_leaver for week in weeks) / matches
    if left >= 0.1:
        yield f"Players often leave. {left:.0%} of the matches had a leaver."


def _about_players(weeks: Sequence[Week]) -> Iterator[str]:
    # The latest week may not be over yet.
    whole_weeks = weeks[:-1]
    if len(whole_weeks) < 8 or min(week.active for week in whole_weeks[-8:-4]) < FEWEST_PLAYERS:
        return
    earlier, lately = (fmean(week.active for week in four) for four in (whole_weeks[-8:-4], whole_weeks[-4:]))
    if lately < earlier * 2 / 3:
        yield f"Fewer people are playing: {lately:,.0f} a week in the last four weeks, against {earlier:,.0f} before."
    first, last = (fmean(week.mean_rating for week in four) for four in (whole_weeks[:4], whole_weeks[-4:]))
    if abs(last - first) >= 100:
        verb = "risen" if last > first else "fallen"
        yield f"The mean rating of those who play has {verb} from {first:.0f} to {last:.0f}."
    for name, players in whole_weeks[-1].divisions.items():
        if players >= max(FEWEST_PLAYERS, whole_weeks[-1].active * 2 / 3):
            share = players / whole_weeks[-1].active
            yield f"One division is crowded. {share:.0%} of last week's players were in {name}."
