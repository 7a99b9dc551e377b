import re

import pytest

from playlists.sharing import set_visibility
from tests.support.admin import match_url, player_url, playlist_url
from tests.support.marks import only_once
from tests.support.pages import crawl, home, match_page, named, player_page, text_of

pytestmark = only_once


@pytest.fixture
def lobby(lobby):
    lobby.define(name="Club", placementGames=1)
    lobby.play(named("Ann"), [{"player": "bo", "name": 'Bo "<b>'}], matchId="m", scores=[3, 1])
    return lobby


@pytest.fixture
def unlisted(lobby):
    set_visibility(lobby.playlist(), "unlisted")
    return lobby


def test_an_unlisted_ladder_opens_at_its_own_address_throughout(unlisted, client):
    pages = crawl(client, home(unlisted))
    assert player_page(unlisted, "ann") in pages
    assert all(re.match(r"/ladders/[\w-]{22}/", url) and "noindex" in page.text for url, page in pages.items())


def test_an_unlisted_ladder_does_not_open_by_its_number(unlisted, client):
    assert client.get(f"/ladders/{unlisted.playlist().pk}/").status_code == 404


def test_no_public_page_leads_to_an_unlisted_ladder(unlisted, client):
    unlisted.define(id="open")
    unlisted.play("ann", "bo", playlist="open")
    set_visibility(unlisted.playlist("open"), "published")
    assert not [
        url for url, page in crawl(client).items() if unlisted.playlist().address in page.text or "Club" in page.text
    ]


def test_its_address_outlasts_publishing_and_not_going_private(unlisted, client):
    address, statuses = home(unlisted), []
    for visibility in ("unlisted", "published", "private", "unlisted"):
        set_visibility(unlisted.playlist(), visibility)
        statuses.append(client.get(address).status_code)
    assert statuses == [200, 200, 404, 404]


def test_the_admin_gives_the_addresses_to_share(unlisted, staff):
    assert f'iframe src="http://testserver{home(unlisted)}wall/"' in staff.get(playlist_url(unlisted, "overview")).text


def test_a_link_previews_as_what_it_leads_to(lobby, client):
    def preview(url):
        return dict(re.findall(r'property="og:(\w+)"[^>]* content="([^"]*)"', client.get(url).text))

    assert preview(home(lobby))["description"].startswith("1. Ann (1081) · 2. Bo &quot;&lt;b&gt; (757)")
    assert preview(match_page(lobby, "m"))["description"] == "Ann beat Bo &quot;&lt;b&gt; 3–1"
    shown = preview(player_page(lobby, "ann"))
    assert (shown["title"], shown["description"]) == ("Ann · Club", "Rank 1 · Rating 1662 · 1 won of 1")
    assert shown["url"] == "http://testserver" + player_page(lobby, "ann")


def test_only_the_wall_can_be_framed(lobby, client):
    framed = [
        url
        for url, page in crawl(client).items()
        if "X-Frame-Options" not in page or "frame-ancestors" not in page["Content-Security-Policy"]
    ]
    assert framed == [home(lobby) + "wall/"]


def test_the_wall_refreshes_itself_without_scripts_too_and_shows_as_many_as_asked(lobby, client):
    page = client.get(home(lobby) + "wall/", {"rows": 1})
    assert '<noscript><meta http-equiv="refresh"' in page.text
    assert re.search("1 Ann .*1081 Latest matches Ann beat Bo", text_of(page))


def test_staff_alone_get_a_link_to_each_pages_admin_page(lobby, staff, new_lobby, staff_of):
    stranger = staff_of(new_lobby())
    links = {
        home(lobby): playlist_url(lobby, "overview"),
        player_page(lobby, "ann"): player_url("ann", "change"),
        match_page(lobby, "m"): match_url("m", "change"),
    }
    for url, link in links.items():
        assert (link in staff.get(url).text, link in stranger.get(url).text) == (True, False)
