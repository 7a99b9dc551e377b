"""What every ladder page shares: the access check, database snapshot, time zone and link preview."""

from collections.abc import Callable
from functools import cache, partial, wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.templatetags.static import static
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from integrations import database
from integrations.addresses import public_url
from integrations.admin.base import admin_url
from integrations.refusal import Refusal
from integrations.tenancy import note_tenant, visible_to
from playlists.models import Playlist
from playlists.rules import Rules
from playlists.sharing import at_address
from ratings.engines import engine_for
from ratings.pages.board_extras import has_many_sides

Context = dict[str, Any]


def ladder_page(template: str) -> Callable[[Callable[..., Context | HttpResponse]], Callable[..., HttpResponse]]:
    """Decorate a view of one playlist. A visitor who may not see the playlist gets a 404.

    The view returns a context with a `title`. It may add a `subject`, whose admin page staff then get a link to,
    and another `template`.
    """

    def decorate(view: Callable[..., Context | HttpResponse]) -> Callable[..., HttpResponse]:
        @require_safe
        # No shared cache may keep showing a ladder that has been withdrawn, or a name that has been erased.
        @cache_control(private=True, no_cache=True)
        @wraps(view)
        def page(request: HttpRequest, address: str, **arguments: Any) -> HttpResponse:
            with database.snapshot():
                playlist = get_object_or_404(at_address(request.user, address))
                note_tenant(request, playlist.owner.organization_id)
                with timezone.override(playlist.rules.zone):
                    try:
                        context = view(request, playlist, **arguments)
                    except Refusal as refusal:
                        raise Http404 from refusal
                    if isinstance(context, HttpResponse):
                        return context
                    shared = _common_context(request, playlist, context.get("subject") or playlist)
                    return render(request, f"pages/{context.get('template', template)}.html", shared | context)

        return page

    return decorate


def is_staff_of(request: HttpRequest, playlist: Playlist) -> bool:
    return visible_to(request.user, Playlist.objects.filter(pk=playlist.pk)).exists()


def _common_context(request: HttpRequest, playlist: Playlist, subject: object) -> Context:
    return {
        "playlist": playlist,
        "rules": playlist.rules,
        "uncertain": engine_for(playlist.rules).tracks_uncertainty,
        "score_name": _score_name(playlist.rules),
        "many_sides": cache(partial(has_many_sides, playlist)),
        "admin_url": admin_url(subject) if is_staff_of(request, playlist) else None,
        "own_url": public_url(request, request.path),
        "preview_image": public_url(request, static("ladderkeep/preview.png")),
    }


def _score_name(rules: Rules) -> str:
    if rules.rank_points:
        return "Points"
    return "Score" if engine_for(rules).tracks_uncertainty else "Rating"
