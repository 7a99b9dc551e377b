"""The tabs of a playlist in the admin, and the tools that belong to each."""

from collections.abc import Sequence
from typing import NamedTuple

from django.urls import reverse

from integrations.admin.base import admin_url
from integrations.admin.tools import Tool
from integrations.models import Role
from playlists.models import Playlist
from ratings.admin.deleting import DeletePlaylist
from ratings.admin.division_lines import DrawLines
from ratings.admin.health import HealthPage
from ratings.admin.playlist_pages import DATA_TOOLS, Data, Overview, Seasons
from ratings.admin.playlist_tools import Adjust, Evaluate, RecordMatch, Rerate
from ratings.admin.seasons import CloseSeason, FinalizeSeason

Tools = Sequence[type[Tool]]


class Tab(NamedTuple):
    title: str
    # The playlist's own page that the tab opens. Without one, it opens the list of the first of `models`.
    view: str = ""
    # The models whose pages belong to the tab.
    models: Sequence[str] = ()
    # The tools that have a button beside the tab's heading.
    buttons: Tools = ()
    other_tools: Tools = ()
    role: Role = Role.VIEWER

    @property
    def tools(self) -> Tools:
        return [*self.buttons, *self.other_tools]

    def url(self, playlist: Playlist) -> str:
        if self.view:
            return admin_url(playlist, self.view)
        return f"{reverse(f'admin:ratings_{self.models[0]}_changelist')}?playlist={playlist.pk}"


TABS = [
    Tab("Overview", Overview.slug, buttons=[RecordMatch], other_tools=[Overview]),
    Tab("Matches", models=["match", "gamemap"], buttons=[RecordMatch]),
    Tab("Players", models=["rating"], buttons=[Adjust]),
    Tab("Seasons", Seasons.slug, ["finalseason"], [CloseSeason, FinalizeSeason], [Seasons]),
    Tab("Fair play", models=["flag"], role=Role.MODERATOR),
    Tab("Health", HealthPage.slug, buttons=[Evaluate], other_tools=[HealthPage]),
    Tab("Data", Data.slug, ["correction", "recordinglink"], other_tools=[Data, *DATA_TOOLS]),
    Tab("Settings", "change", ["playlist"], [DrawLines, Rerate], [DeletePlaylist]),
]


def tab_of(model_name: str, tool: type[Tool] | None) -> Tab | None:
    """A tool that has a button on two tabs belongs to the later one."""
    by_model = next((tab for tab in TABS if model_name in tab.models), None)
    return next((tab for tab in reversed(TABS) if tool in tab.tools), by_model)
