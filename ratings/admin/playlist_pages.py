"""The tabs of a playlist that are neither a list nor a form."""

from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.formats import date_format

from integrations import database
from integrations.addresses import public_url
from integrations.admin.base import admin_url
from integrations.admin.tools import Page, Tool
from integrations.audit import actor_name
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.admin import match_text
from ratings.admin.attention import Attention
from ratings.admin.importing import Import
from ratings.admin.menus import has_game_servers
from ratings.admin.playlist_tools import Export
from ratings.admin.seasons import ExportBoard
from ratings.admin.seeding import SeedRatings
from ratings.admin.small_charts import bar_chart
from ratings.ledger.calendar import period_end
from ratings.ledger.entries import live_matches
from ratings.models import Correction, FinalSeason
from ratings.queries.activity import Activity
from ratings.queries.boards import Board
from ratings.queries.seasons import list_seasons
from ratings.ui.resets import describe_reset
from ratings.ui.rules_in_brief import rules_in_brief

DAYS_CHARTED = 28
MOST_COUNTED = 30_000
LISTED = 4
LEADERS = 10
SEASONS_LISTED = 100
DATA_TOOLS: list[type[Tool]] = [Import, SeedRatings, Export, ExportBoard]


class Overview(Page):
    slug = "overview"
    title = "Overview"
    template = "admin/playlist/overview.html"

    def report(self) -> dict[str, Any]:
        now = database.clock()
        with database.snapshot():
            playlist = playlists().get(pk=self.target.pk)
            number = playlist.generation.season
            [season] = list_seasons(playlist, range(number, number + 1), count_up_to=MOST_COUNTED)
            activity = Activity(playlist, now, DAYS_CHARTED, MOST_COUNTED)
            board = Board(playlist)
            matches = list(live_matches(playlist.generation).order_by("-at")[:LISTED])
            records = match_text.records_of(matches)
            report = {"players": board.total, "leaders": board.page(0, LEADERS)}
        days = activity.by_day()
        labels = [date_format(day, "j M") for day in days]
        return report | {
            "attention": Attention(self.request, playlist).notices(),
            "rules": rules_in_brief(playlist.rules),
            "season": season,
            "has_more": season.matches == MOST_COUNTED,
            "ends": period_end(now, playlist.rules),
            "latest": activity.latest,
            "chart": any(days.values()) and bar_chart("Matches each day", labels, {"matches": list(days.values())}),
            "matches": [(entry, match_text.line_of(records[entry.pk])) for entry in matches],
            "changes": _latest_changes(playlist),
            "has_game_servers": has_game_servers(self.request.user),
            "recording_links": playlist.recording_links.filter(revoked_at=None).order_by("id"),
            "board_url": public_url(self.request, reverse("pages:board", args=[playlist.address])),
            "wall_url": public_url(self.request, reverse("pages:wall", args=[playlist.address])),
        }


class Change(NamedTuple):
    at: int
    title: str
    url: str
    subject: str
    by: str


def _latest_changes(playlist: Playlist) -> list[Change]:
    def by(actor: str) -> str:
        return actor_name(actor, playlist.owner.organization_id)

    corrections = Correction.objects.requested().filter(playlist=playlist).exclude(kind=Correction.Kind.LATE)
    corrections = corrections.select_related("entry__playlist__rule_set", "player").order_by("-id")
    changes = [
        Change(row.at, str(row), admin_url(row), match_text.concerns(row), by(row.actor))
        for row in corrections[:LISTED]
    ]
    for row in playlist.rule_sets.filter(version__gt=1, added=0).order_by("-id")[:LISTED]:
        url = f"{admin_url(playlist, 'change')}#version-{row.version}"
        changes.append(Change(row.since, "New rules", url, str(row), by(row.actor)))
    return sorted(changes, reverse=True)[:LISTED]


class Seasons(Page):
    slug = "seasons"
    title = "Seasons"
    template = "admin/playlist/seasons.html"

    def report(self) -> dict[str, Any]:
        with database.snapshot():
            playlist = playlists().get(pk=self.target.pk)
            last = playlist.generation.season
            seasons = list_seasons(playlist, range(max(1, last - SEASONS_LISTED), last + 1))
            finals = {final.number: final for final in FinalSeason.objects.as_of(playlist.generation)}
        return {
            "seasons": [(season, finals.get(season.number)) for season in reversed(seasons)],
            "ends": period_end(database.clock(), playlist.rules),
            "reset": describe_reset(playlist.rules),
        }


class Data(Page):
    slug = "data"
    title = "Data"
    template = "admin/playlist/data.html"

    def offered(self) -> list[tuple[type[Tool], str]]:
        tools = [tool for tool in DATA_TOOLS if tool.is_offered(self.request, self.target)]
        return [(tool, admin_url(self.target, tool.slug)) for tool in tools]
