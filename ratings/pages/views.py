"""The ladder pages. Each reads one generation, in a number of queries that does not grow with what it shows."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from integrations import database
from integrations.refusal import Refusal
from integrations.tenancy import note_tenant, visible_to
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.engines import engine_for
from ratings.ledger.reading import entries_on_record
from ratings.models import Entry, Player
from ratings.pages.board_extras import distribution, movers, season_winners
from ratings.pages.calculator import Calculator
from ratings.pages.match_sides import match_sides
from ratings.pages.naming import is_listed
from ratings.pages.player_log import career_chart, match_log
from ratings.queries.boards import Board
from ratings.queries.matches import match_record
from ratings.queries.search import search_board
from ratings.queries.seasons import list_seasons, why_carried_over

PAGE_ROWS = 50
SEASONS_A_PAGE = 24
MATCHES_COUNTED = 20_000

Context = dict[str, Any]


def readable_by(user: Any) -> QuerySet[Playlist]:
    own = visible_to(user, Playlist.objects.all())
    return playlists().select_related("owner__organization", "owner__app").filter(Q(published=True) | Q(pk__in=own))


def ladder_page(template: str) -> Callable[[Callable[..., Context | HttpResponse]], Callable[..., HttpResponse]]:
    """A view of one playlist, which is a 404 to whoever may not see it."""

    def decorate(view: Callable[..., Context | HttpResponse]) -> Callable[..., HttpResponse]:
        @require_safe
        # No shared cache may keep showing a ladder that has been withdrawn, or a name that has been erased.
        @cache_control(private=True, no_cache=True)
        @wraps(view)
        def page(request: HttpRequest, playlist_id: int, **arguments: Any) -> HttpResponse:
            with database.snapshot():
                playlist = get_object_or_404(readable_by(request.user), pk=playlist_id)
                note_tenant(request, playlist.owner.organization_id)
                with timezone.override(playlist.rules.zone):
                    try:
                        context = view(request, playlist, **arguments)
                    except Refusal as refusal:
                        raise Http404 from refusal
                    if isinstance(context, HttpResponse):
                        return context
                    shared = {"playlist": playlist, "uncertain": engine_for(playlist.rules).tracks_uncertainty}
                    return render(request, f"pages/{template}.html", shared | context)

        return page

    return decorate


@require_safe
@cache_control(private=True, no_cache=True)
def front(request: HttpRequest) -> HttpResponse:
    readable = readable_by(request.user).order_by("owner__organization__name", "owner__organization", "owner", "name")
    return render(request, "pages/front.html", {"playlists": readable})


@ladder_page("board")
def board(request: HttpRequest, playlist: Playlist, season: int | None = None) -> Context:
    if season == 0:
        raise Http404
    shown = Board(playlist, season)
    query = " ".join(request.GET.get("q", "").replace("\0", "").split())[:64]
    found = search_board(shown, query) if query else None
    page = Paginator(found.players if found else range(shown.total), PAGE_ROWS).get_page(request.GET.get("page"))
    if found:
        places = sorted(shown.places_of(page.object_list), key=lambda place: page.index(place.row.player_id))
    else:
        places = shown.page((page.number - 1) * PAGE_ROWS, PAGE_ROWS)
    return {
        "section": "seasons" if shown.closed else "board",
        "board": shown,
        "places": places,
        "page": page,
        "query": query,
        "search_is_cut": found and found.is_cut,
        "distribution": distribution(shown),
        "carried_over": shown.closed and why_carried_over(shown.closed),
        "movers": None if shown.closed else movers(shown),
    }


@ladder_page("player")
def player(request: HttpRequest, playlist: Playlist, public_id: str) -> Context | HttpResponse:
    person = get_object_or_404(
        Player.objects.select_related("merged_into"), owner=playlist.owner_id, public_id=public_id
    )
    standing_for = person.merged_into or person
    if not is_listed(standing_for) and (standing_for.erased or not _runs(request, playlist)):
        raise Http404
    log, older = match_log(playlist, standing_for, request.GET.get("before", ""))
    place = Board(playlist).place_of(standing_for.pk)
    # Somebody who plays only on another of the owner's playlists may be private there.
    if not log and not place:
        raise Http404
    if person.merged_into:
        return redirect("pages:player", playlist.pk, standing_for.public_id)
    return {"person": person, "place": place, "log": log, "older": older, "chart": career_chart(playlist, person)}


@ladder_page("match")
def match(request: HttpRequest, playlist: Playlist, entry_id: int) -> Context:
    entry = get_object_or_404(entries_on_record(playlist.generation), pk=entry_id, kind=Entry.Kind.MATCH)
    record = match_record(playlist, entry)
    return {"record": record, "sides": match_sides(record)}


@ladder_page("seasons")
def seasons(request: HttpRequest, playlist: Playlist) -> Context:
    page = Paginator(range(playlist.generation.season, 0, -1), SEASONS_A_PAGE).get_page(request.GET.get("page"))
    numbers = range(page[0], page[-1] - 1, -1)
    spans = list_seasons(playlist, numbers, count_up_to=MATCHES_COUNTED + 1)[::-1]
    winners = season_winners(playlist, list(numbers))
    return {
        "section": "seasons",
        "page": page,
        "seasons": [(span, winners.get(span.number)) for span in spans],
        "counted": MATCHES_COUNTED,
    }


@ladder_page("how")
def how(request: HttpRequest, playlist: Playlist) -> Context:
    calculator = Calculator(engine_for(playlist.rules), request.GET or None)
    return {
        "section": "how",
        "rules": playlist.rules,
        "model_template": f"pages/how/{playlist.rules.model}.html",
        "calculator": calculator,
        "outcome": calculator.outcome() if calculator.is_valid() else None,
    }


def _runs(request: HttpRequest, playlist: Playlist) -> bool:
    return visible_to(request.user, Playlist.objects.filter(pk=playlist.pk)).exists()
