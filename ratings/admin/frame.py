"""Template tags for what surrounds every page of the admin: the menus, a playlist's tabs, and the way back."""

from typing import Any

from django import template
from django.template import RequestContext
from django.urls import reverse
from django.utils.text import capfirst

from integrations.addresses import crosses_a_network_in_the_clear
from integrations.admin.base import admin_url, as_id
from integrations.models import Role
from integrations.tenancy import has_role, visible_to
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.admin.menus import menus_for
from ratings.admin.tabs import TABS, Tab, tab_of

register = template.Library()
register.filter("admin_url", admin_url)
register.filter("crosses_a_network_in_the_clear", crosses_a_network_in_the_clear)


@register.inclusion_tag("admin/frame/menus.html", takes_context=True)
def admin_menus(context: RequestContext) -> dict[str, Any]:
    return {"menus": menus_for(context.request), "user": context.request.user}


@register.inclusion_tag("admin/frame/tabs.html", takes_context=True)
def playlist_tabs(context: RequestContext) -> dict[str, Any]:
    playlist = _playlist_of(context)
    if playlist is None:
        return {}
    tabs = [tab for tab in TABS if has_role(context.request, tab.role, playlist, to_look=True)]
    return {"playlist": playlist, "tabs": [(tab, tab.url(playlist)) for tab in tabs], "current": _tab_of(context)}


@register.inclusion_tag("admin/frame/actions.html", takes_context=True)
def tab_actions(context: RequestContext) -> dict[str, Any]:
    playlist, tab = _playlist_of(context), _tab_of(context)
    if not (playlist and tab and tab.url(playlist).partition("?")[0] == context.request.path):
        return {}
    tools = [tool for tool in tab.buttons if tool.is_offered(context.request, playlist)]
    return {"actions": [(tool.title, admin_url(playlist, tool.slug)) for tool in tools]}


@register.inclusion_tag("admin/frame/way_back.html", takes_context=True)
def way_back(context: RequestContext) -> dict[str, Any]:
    """Lead from a tool to its object, and from an object to its list. A playlist has its tabs for that."""
    subject = _subject_of(context)
    if subject is None or isinstance(subject, Playlist):
        return {}
    if context.request.path != admin_url(subject):
        return {"title": str(subject), "url": admin_url(subject)}
    if _playlist_of(context):
        return {}
    options = subject._meta
    url = reverse(f"admin:{options.app_label}_{options.model_name}_changelist")
    return {"title": capfirst(options.verbose_name_plural), "url": url}


def _subject_of(context: RequestContext) -> Any:
    # Django's page of an object's history calls it `object`.
    return context.get("original") or context.get("object")


def _playlist_of(context: RequestContext) -> Playlist | None:
    """Return the playlist that the page's object belongs to, or that its list is narrowed to."""
    request: Any = context.request
    if not hasattr(request, "playlist_shown"):
        subject = _subject_of(context)
        pk = subject.pk if isinstance(subject, Playlist) else getattr(subject, "playlist_id", None)
        if "cl" in context and _tab_of(context):
            pk = as_id(request.GET.get("playlist") or request.GET.get("playlist__id__exact"))
        shown = visible_to(request.user, playlists().select_related("owner__organization"), Role.VIEWER)
        request.playlist_shown = shown.filter(pk=pk).first() if pk else None
    playlist: Playlist | None = request.playlist_shown
    return playlist


def _tab_of(context: RequestContext) -> Tab | None:
    options, match = context.get("opts"), context.request.resolver_match
    return tab_of(options.model_name, match.kwargs.get("tool")) if options and match else None
