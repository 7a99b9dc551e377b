from io import StringIO

import pytest
from django.core.management import call_command

from playlists.models import Playlist
from ratings.management.commands import demo
from ratings.models import Flag
from tests.support.lobby import MODELS
from tests.support.pages import text_of

pytestmark = pytest.mark.slow


def test_two_runs_leave_labelled_playlists_with_seasons_for_each_model(db, client, monkeypatch):
    # Seasons follow the calendar, so the ratings and the flags would otherwise depend on today's date.
    monkeypatch.setattr(demo, "_history", lambda style, _, made=demo._history: made(style, 1_798_000_000))
    for _ in range(2):
        call_command("demo", stdout=StringIO())
    playlists = Playlist.objects.all()
    assert {playlist.rules.model for playlist in playlists} == set(MODELS)
    assert all("simulated" in playlist.name and playlist.generation.season >= 4 for playlist in playlists)
    assert text_of(client.get("/")).count("(simulated)") == 1 + len(playlists) == 6
    ranked = playlists.get(slug="ranked")
    assert ranked.final_seasons.count() == ranked.generation.season - 2
    assert ranked.corrections.filter(kind="seed").count() == 1
    flagged = sorted(Flag.objects.values_list("playlist__slug", "kind"))
    assert flagged == [("arena", kind) for kind in ("farming", "throwing", "trading", "underrated")]
