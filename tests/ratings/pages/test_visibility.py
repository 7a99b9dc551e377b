import re

import pytest

from playlists.models import Playlist
from ratings.models import Player
from tests.support.api import erase
from tests.support.pages import crawl, home, named, player_page, text_of


@pytest.fixture
def withdrawn(lobby, client):
    # Seen once while published, so that a stale copy would show.
    client.get("/")
    Playlist.objects.update(published=False)


@pytest.fixture
def concealed(lobby):
    """Hides Shy and erases Gone. Returns the pages that they had."""
    lobby.define(placementGames=0)
    lobby.play(named("Shy", "Gone"), named("Open"))
    lobby.close_season()
    urls = [player_page(lobby, key) for key in ("shy", "gone")]
    Player.objects.filter(key="shy").update(hidden=True)
    erase(lobby, player="gone")
    return urls


def test_a_published_playlist_is_on_the_front_page(lobby, client):
    assert home(lobby) in client.get("/").text


def test_a_withdrawn_playlist_opens_only_for_its_staff(lobby, staff, client, withdrawn):
    assert (client.get(home(lobby)).status_code, staff.get(home(lobby)).status_code) == (404, 200)


def test_a_withdrawn_playlist_is_listed_only_for_its_staff(lobby, staff, client, withdrawn):
    assert [home(lobby) in browser.get("/").text for browser in (client, staff)] == [False, True]


def test_a_hidden_or_erased_player_has_no_page(client, concealed):
    assert [client.get(url).status_code for url in concealed] == [404, 404]


def test_no_page_mentions_a_hidden_or_erased_player(client, concealed):
    for page in crawl(client).values():
        assert not re.search("|".join(["Shy", "Gone", *concealed]), page.text)


def test_a_hidden_or_erased_player_keeps_their_place(lobby, client, concealed):
    assert re.search("1 Hidden player.*3 Open", text_of(client.get(home(lobby))))


def test_a_search_finds_no_hidden_player(lobby, client, concealed):
    assert client.get(home(lobby), {"q": "shy"}).context["places"] == []
