"""Players can tell why two matches were rated differently."""

import pytest

from playlists.rules import with_settings
from ratings.corrections import drafting
from ratings.corrections.requesting import request_correction
from ratings.worker.running import run_waiting_jobs
from tests.support.pages import home, match_page, text_of


@pytest.fixture
def changed(new_lobby):
    lobby = new_lobby(model="elo_performance")
    lobby.play("a", "b", matchId="before")
    lobby.define(kFactor=20)
    lobby.play("a", "b", matchId="between")
    lobby.define(kFactor=16)
    lobby.play("a", "b", matchId="after")
    return lobby


def test_the_how_page_lists_the_changes_latest_first(changed, client):
    text = text_of(client.get(home(changed) + "how/"))
    assert 0 < text.index("K factor: 20 → 16") < text.index("K factor: 32 → 20")


def test_only_a_match_from_before_a_change_says_so(changed, client):
    pages = [text_of(client.get(match_page(changed, each))) for each in ("before", "between", "after")]
    assert ["Under earlier rules" in page for page in pages] == [True, True, False]


def test_after_a_re_rating_there_is_no_change_to_tell(changed, client):
    playlist = changed.playlist()
    request_correction(drafting.rerate(playlist, with_settings(playlist.rules, {"kFactor": 40})), actor="a test")
    run_waiting_jobs()
    assert "Changes to the rules" not in text_of(client.get(home(changed) + "how/"))
    assert "earlier rules" not in text_of(client.get(match_page(changed, "before")))
