"""The ladder pages. Each reads one generation, with no more queries as the ledger grows."""

import math
import re

from csp.decorators import csp_replace
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe
from msgspec.structs import replace

from integrations.times import to_datetime
from playlists.models import Playlist
from playlists.sharing import listed_for
from ratings.engines import engine_for
from ratings.ledger import rank_points
from ratings.ledger.entries import entries_on_record
from ratings.models import Entry, Match, Player
from ratings.models.ledger import WAITING
from ratings.pages.board_extras import season_winners
from ratings.pages.boards import LATEST_MATCHES, PAGE_ROWS
from ratings.pages.calculator import Calculator
from ratings.pages.frame import Context, is_staff_of, ladder_page
from ratings.pages.match_tags import public_tags
from ratings.pages.player_extras import career_chart, climb, company, other_ladders, past_seasons
from ratings.pages.player_log import player_log
from ratings.pages.rule_changes import rule_changes
from ratings.queries.boards import Board
from ratings.queries.history import CURSOR_PATTERN
from ratings.queries.matches import latest_matches, match_record
from ratings.queries.naming import is_listed, label
from ratings.queries.seasons import list_seasons
from ratings.ui.match_sides import match_sides
from ratings.ui.resets import describe_reset

MATCHES_PER_PAGE = 30
SEASONS_PER_PAGE = 24
MATCHES_COUNTED = 20_000
WALL_ROWS = 10
# A longer wall is split into two tables, side by side.
WALL_ROWS_IN_ONE_TABLE = 15
# The numbers of rows that pages.css can fit to the height of a screen.
WALL_TABLE_HEIGHTS = (10, 15, 20, 25)


@require_safe
@cache_control(private=True, no_cache=True)
def front(request: HttpRequest) -> HttpResponse:
    listed = listed_for(request.user).order_by("owner__organization__name", "owner__organization", "owner", "name")
    return render(request, "pages/front.html", {"title": "Ladders", "playlists": listed})


@ladder_page("player")
def player(request: HttpRequest, playlist: Playlist, public_id: str) -> Context | HttpResponse:
    players = Player.objects.select_related("merged_into")
    named = get_object_or_404(players, owner=playlist.owner_id, public_id=public_id)
    person = named.person
    if not is_listed(person) and (person.erased or not is_staff_of(request, playlist)):
        raise Http404
    log, older = player_log(playlist, person, _cursor(request))
    place = Board(playlist).place_of(person.pk)
    # Somebody who plays only on another of the owner's playlists may be private there.
    if not log and not place:
        raise Http404
    if named.merged_into:
        return redirect("pages:player", playlist.address, person.public_id)
    return {
        "title": label(person),
        "subject": person,
        "person": person,
        "place": place,
        "climb": place and climb(playlist.rules, place.row),
        "log": log,
        "older": older,
        "chart": place and career_chart(playlist, place.row),
        "company": place and company(playlist, place.row),
        "past_seasons": past_seasons(playlist, person),
        "other_ladders": other_ladders(listed_for(request.user), playlist, person),
    }


@ladder_page("matches")
def matches(request: HttpRequest, playlist: Playlist) -> Context:
    records, older = latest_matches(playlist, _cursor(request), MATCHES_PER_PAGE, with_voided=True)
    return {"title": "Matches", "section": "matches", "matches": records, "older": older}


@ladder_page("match")
def match(request: HttpRequest, playlist: Playlist, entry_id: int) -> Context:
    entry = get_object_or_404(entries_on_record(playlist.generation), pk=entry_id, kind=Entry.Kind.MATCH)
    record = match_record(playlist, entry)
    is_waiting = entry.added == WAITING
    return {
        "title": f"Match of {format_date(timezone.localtime(to_datetime(entry.at)), 'j M Y')}",
        "subject": None if is_waiting else Match(pk=entry.pk),
        "section": "matches",
        "record": record,
        # A newcomer has no page until the match has been rated.
        "is_in_logs": not is_waiting,
        "tags": public_tags(record, playlist.owner_id),
        "had_other_rules": replace(record.rule_set.rules, show_skill=playlist.rules.show_skill) != playlist.rules,
        **match_sides(record),
    }


@ladder_page("seasons")
def seasons(request: HttpRequest, playlist: Playlist) -> Context:
    page = Paginator(range(playlist.generation.season, 0, -1), SEASONS_PER_PAGE).get_page(request.GET.get("page"))
    numbers = range(page[0], page[-1] - 1, -1)
    spans = list_seasons(playlist, numbers, count_up_to=MATCHES_COUNTED + 1)[::-1]
    winners = season_winners(playlist, list(numbers))
    return {
        "title": "Seasons",
        "section": "seasons",
        "page": page,
        "seasons": [(span, *winners.get(span.number, (None, 0))) for span in spans],
        "has_final_seasons": any(span.is_final for span in spans),
        "counted": MATCHES_COUNTED,
    }


@ladder_page("how")
def how(request: HttpRequest, playlist: Playlist) -> Context:
    calculator = Calculator(engine_for(playlist.rules), request.GET or None)
    return {
        "title": "How points work" if playlist.rules.rank_points else "How ratings work",
        "limits": rank_points.limits(playlist.rules),
        "section": "how",
        "model_template": f"pages/how/{playlist.rules.model}.html",
        "engine": calculator.engine,
        "season_reset": describe_reset(playlist.rules),
        "rule_changes": rule_changes(playlist),
        "calculator": calculator,
        "outcome": calculator.outcome() if playlist.rules.ranked and calculator.is_valid() else None,
    }


# Other sites may frame this page. It has no form, so it cannot be used for clickjacking.
@xframe_options_exempt
@csp_replace({"frame-ancestors": None})
@ladder_page("wall")
def wall(request: HttpRequest, playlist: Playlist) -> Context:
    asked = request.GET.get("rows", "")
    rows = min(int(asked), PAGE_ROWS) if re.fullmatch("[1-9][0-9]{0,3}", asked) else WALL_ROWS
    shown = Board(playlist)
    places = shown.page(0, rows)
    split = len(places) if len(places) <= WALL_ROWS_IN_ONE_TABLE else math.ceil(len(places) / 2)
    return {
        "title": "Wall display",
        "board": shown,
        "places": places,
        "tables": [table for table in (places[:split], places[split:]) if table],
        "table_height": min(height for height in WALL_TABLE_HEIGHTS if height >= split),
        "matches": latest_matches(playlist, None, LATEST_MATCHES)[0],
    }


def _cursor(request: HttpRequest) -> str | None:
    cursor = request.GET.get("before", "")
    return cursor if re.fullmatch(CURSOR_PATTERN, cursor) else None
