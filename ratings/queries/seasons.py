"""Reading a playlist's seasons."""

from dataclasses import dataclass

from django.db.models import Count, Min

from integrations.refusal import Refusal
from playlists.models import DAWN, Playlist
from ratings.ledger.reading import live_matches
from ratings.ledger.rule_book import RuleBook, month_starts, season_opening
from ratings.models import Season
from ratings.models.times import from_datetime


@dataclass(frozen=True)
class SeasonSpan:
    number: int
    opened_at: int
    closed_at: int | None
    matches: int


def list_seasons(playlist: Playlist) -> list[SeasonSpan]:
    """Oldest first. The last is the open one."""
    closed = Season.objects.filter(generation=playlist.generation_id).order_by("number")
    spans = [SeasonSpan(each.number, each.opened_at, each.closed_at, each.matches) for each in closed]
    last_close = spans[-1].closed_at if spans else None
    since = live_matches(playlist.generation).filter(at__gte=DAWN if last_close is None else last_close)
    played = since.aggregate(matches=Count("id"), first=Min("at"))
    opened_at = season_opening(playlist.rules, last_close, played["first"])
    if opened_at is None:
        opened_at = from_datetime(playlist.created_at)
    return [*spans, SeasonSpan(playlist.generation.season, opened_at, None, played["matches"])]


def find_closed_season(playlist: Playlist, number: int) -> Season:
    season = Season.objects.select_related("rule_set").filter(generation=playlist.generation_id, number=number).first()
    if season is None:
        raise Refusal(404, "no_season", f"No season {number}; the open season is {playlist.generation.season}.")
    return season


def overdue_boundary(playlist: Playlist, now: int) -> int | None:
    """The first calendar boundary that should have closed the open season and has not been applied."""
    generation = playlist.generation
    if generation.horizon != DAWN and not any(month_starts(generation.horizon, now)):
        return None
    rule_book = RuleBook.of(generation)
    if all(rule_set.rules.season_length == "manual" for rule_set in rule_book.rule_sets):
        return None
    last_close = Season.objects.filter(generation=generation, number=generation.season - 1).first()
    matches = live_matches(generation).filter(at__gte=last_close.closed_at if last_close else DAWN).order_by("at", "id")
    first = matches.first()
    for boundary in month_starts(max(first.at, generation.horizon), now) if first else ():
        last = matches.filter(at__lt=boundary).last()
        if last and rule_book.closing_rules(boundary, last.rule_set_id):
            return boundary
    return None
