from itertools import pairwise
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html

from integrations.admin.base import admin_url
from integrations.audit import actor_name
from playlists.admin import PlaylistSettingsAdmin
from playlists.models import Playlist
from playlists.rule_text import differences, in_words
from ratings.admin.deleting import DeletePlaylist
from ratings.admin.playlist_pages import Overview
from ratings.admin.tabs import TABS
from ratings.analysis.tuning.jobs import tunes_itself
from ratings.ledger.rule_book import RuleBook
from ratings.models import Tuning


@admin.register(Playlist)
class PlaylistAdmin(PlaylistSettingsAdmin):
    main_view = Overview.slug
    tools = list(dict.fromkeys(tool for tab in TABS for tool in tab.tools))
    list_display = ["linked_name", "owner", "rating_model", "visibility"]
    list_display_links = None

    @admin.display(description="name", ordering="name")
    def linked_name(self, playlist: Playlist) -> str:
        return format_html('<a href="{}">{}</a>', admin_url(playlist), playlist.name)

    def links(self, request: HttpRequest, obj: Playlist) -> list[tuple[str, str]]:
        """The tabs offer every other tool."""
        return [(DeletePlaylist.title, admin_url(obj, DeletePlaylist.slug))]

    def panel(self, request: HttpRequest, obj: Playlist) -> dict[str, Any]:
        rule_sets = RuleBook.of(obj.generation).rule_sets
        actors = [actor_name(rule_set.actor, obj.owner.organization_id) for rule_set in rule_sets]
        first_settings = [f"{name}: {value}" for name, value in in_words(rule_sets[0].rules).items()]
        changes = [differences(old.rules, new.rules) for old, new in pairwise(rule_sets)]
        return {
            "title": "Settings",
            "panel_template": "admin/panels/playlist.html",
            "lead_template": "admin/panels/tuning.html",
            "tunes_itself": tunes_itself(obj),
            "tuning": Tuning.objects.filter(playlist=obj).exclude(summary="").first(),
            "versions": list(zip(rule_sets, actors, [first_settings, *changes], strict=True)),
        }
