"""What no page may show, run or load."""

import re

import pytest

from tests.support.lobby import MODELS
from tests.support.marks import only_once
from tests.support.pages import crawl, home, text_of

POLICY = {
    *(f"{name} 'none'" for name in ("default-src", "base-uri", "frame-ancestors")),
    *(f"{name} 'self'" for name in ("script-src", "style-src", "img-src", "connect-src", "form-action")),
}
SCRIPT = '</title><script>alert("x")</script>'
WALL_SCRIPT = '<script src="/static/ladderkeep/wall.js" defer>'


@pytest.fixture(params=MODELS)
def awkward(request, new_lobby):
    """Keys and markup stand wherever a game server can put text."""
    lobby = new_lobby(
        model=request.param, name=SCRIPT, placementGames=1, divisions=[{"name": "<img src=x>", "from": 0}]
    )
    sides = (
        [{"player": "SECRET-1", "name": SCRIPT}, {"player": "SECRET-2", "name": "SECRET-2"}],
        [{"player": "SECRET-3", "name": "I am SECRET-3"}, "SECRET-4"],
    )
    lobby.play(*sides, matchId="SECRET-1.vs.SECRET-3", scores=[2, 1])
    lobby.correct("rating/adjust", player="SECRET-1", delta=5, reason="SECRET-1 asked.")
    lobby.close_season()
    return lobby


@pytest.fixture
def pages(awkward, client):
    pages = crawl(client)
    assert len(pages) == 12
    return pages


@pytest.mark.slow
@only_once
def test_no_page_shows_a_key(pages):
    for url, page in pages.items():
        assert "SECRET" not in url + page.text


@pytest.mark.slow
@only_once
def test_markup_in_a_name_is_shown_as_text(awkward, pages):
    for page in pages.values():
        assert "<script" not in page.text.replace(WALL_SCRIPT, "")
        assert "<img src=x" not in page.text
    assert SCRIPT in text_of(pages[home(awkward)])


@pytest.mark.slow
@only_once
def test_no_page_loads_from_elsewhere(pages):
    for url, page in pages.items():
        assert not re.search(r'(?:src|href)="(?!/[^/]|/"|[?#])', page.text)
        policy = POLICY - {"frame-ancestors 'none'"} if url.endswith("/wall/") else POLICY
        assert set(page["Content-Security-Policy"].split("; ")) == policy


def test_a_search_finds_no_key(awkward, client):
    assert client.get(home(awkward), {"q": "SECRET"}).context["places"] == []


def test_a_name_that_is_a_merged_key_is_not_shown_either(lobby, client):
    old = [{"player": "SECRET-old", "name": "SECRET-old"}]
    lobby.play(old, "b")
    lobby.correct("player/merge", **{"from": "SECRET-old", "into": "new"})
    assert "SECRET" not in client.get(home(lobby)).text
    lobby.play(old, "b")
    assert "SECRET" not in client.get(home(lobby)).text
