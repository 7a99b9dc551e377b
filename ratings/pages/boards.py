import re

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest

from playlists.models import Playlist
from playlists.rules import Rules
from ratings.engines import engine_for
from ratings.models import FinalResult, FinalSeason, Player
from ratings.pages.board_extras import distribution, movers
from ratings.pages.frame import Context, ladder_page
from ratings.queries.boards import Board
from ratings.queries.matches import latest_matches
from ratings.queries.search import search_final_results
from ratings.queries.season_results import FinalResults, final_season
from ratings.queries.seasons import why_carried_over
from ratings.queries.selecting import Selection

PAGE_ROWS = 50
LATEST_MATCHES = 5


@ladder_page("board")
def board(request: HttpRequest, playlist: Playlist, season: int | None = None) -> Context:
    if season == 0:
        raise Http404
    query = " ".join(request.GET.get("q", "").replace("\0", "").split())[:64]
    marked = _listed_player(playlist, request.GET.get("around", ""))
    if season and (final := final_season(playlist, season)):
        return _final_results(request, playlist, final, query, marked)
    shown = Board(playlist, season)
    divisions = _division_names(shown.rules)
    division = request.GET.get("division", "") if request.GET.get("division") in divisions else ""
    selection = Selection(shown, query, division) if query or division else None
    number: int | str | None = request.GET.get("page")
    if marked and not selection:
        number = 1 + (shown.offset_of(marked.pk) or 0) // PAGE_ROWS
    page = Paginator(range((selection or shown).total), PAGE_ROWS).get_page(number)
    places = (selection or shown).page((page.number - 1) * PAGE_ROWS, PAGE_ROWS)
    # A seed can bring a record from before the first season.
    has_past = shown.number > 1 or any(place.row.games != place.season.games for place in places)
    rules = playlist.rules
    return {
        "title": f"Season {shown.number}" if shown.closed else "Leaderboard",
        "section": "seasons" if shown.closed else "board",
        "board": shown,
        "has_past": has_past and not shown.closed,
        "places": places,
        "has_a_rating_column": rules.show_skill if rules.rank_points else engine_for(rules).tracks_uncertainty,
        "has_an_aside": shown.total > 0,
        "page": page,
        "query": query,
        "divisions": divisions,
        "division": division,
        "marked": marked,
        "search_is_cut": selection and selection.is_cut,
        "is_rounded": any(place.row.score % 1 for place in places),
        "distribution": distribution(shown),
        "carried_over": shown.closed and why_carried_over(shown.closed),
        "movers": None if shown.closed else movers(shown),
        "matches": [] if shown.closed else latest_matches(playlist, None, LATEST_MATCHES)[0],
    }


def _final_results(
    request: HttpRequest, playlist: Playlist, final: FinalSeason, query: str, marked: Player | None
) -> Context:
    results = FinalResults(final)
    own_row = results.of(marked) if marked else None
    number = 1 + own_row.position // PAGE_ROWS if own_row else request.GET.get("page")
    divisions = results.divisions()
    division = request.GET.get("division", "") if request.GET.get("division") in divisions else ""
    rows: list[FinalResult]
    if query:
        found = results.of_people(search_final_results(final, query))
        found = [row for row in found if division in ("", row.division)]
        page = Paginator(range(len(found)), PAGE_ROWS).get_page(number)
        rows = [found[index] for index in page]
    elif division:
        in_division = results.in_division(division)
        page = Paginator(range(in_division.count()), PAGE_ROWS).get_page(request.GET.get("page"))
        rows = list(in_division[(page.number - 1) * PAGE_ROWS :][:PAGE_ROWS])
    else:
        page = Paginator(range(results.total), PAGE_ROWS).get_page(number)
        rows = results.page((page.number - 1) * PAGE_ROWS, PAGE_ROWS)
    return {
        "template": "final",
        "title": f"Season {final.number}",
        "section": "seasons",
        "subject": final,
        "final": final,
        "rows": rows,
        "has_divisions": any(row.best_division for row in rows),
        "divisions": divisions,
        "division": division,
        "page": page,
        "query": query,
        "marked": marked,
    }


def _division_names(rules: Rules) -> list[str]:
    highest_first = sorted(rules.divisions, key=lambda division: -division.start)
    return list(dict.fromkeys(division.name for division in highest_first))


def _listed_player(playlist: Playlist, public_id: str) -> Player | None:
    if not re.fullmatch("[0-9a-f]{16}", public_id):
        return None
    return Player.objects.filter(owner=playlist.owner_id, public_id=public_id, hidden=False).first()
