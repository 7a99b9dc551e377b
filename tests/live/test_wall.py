"""The wall display on a television that nobody attends to."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zlib import crc32

import pytest
from playwright.sync_api import expect

from benchmarks.harness.instance import Client
from tests.support.lobby import match
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]

REFRESH_MS = 30_000
WALL = "/ladders/1/wall/"
PLAYERS = 50
SET_PUBLISHED = "from playlists.models import Playlist; Playlist.objects.update(published={})"
# Rows that are off the screen, covered or cut off at a corner, or whose text is too small to read.
ROWS_NOT_SEEN = """rows => rows.filter(row => {
    const box = row.getBoundingClientRect();
    const corners = [[box.left + 8, box.top + 2], [box.right - 8, box.bottom - 2]];
    const isShown = corners.every(([x, y]) => row.contains(document.elementFromPoint(x, y)));
    return !isShown || parseFloat(getComputedStyle(row).fontSize) < innerHeight / 60;
}).map(row => row.innerText)"""


class Proxy(ThreadingHTTPServer):
    """Passes requests on to the server, unless `fault` names a way to fail."""

    def __init__(self, server_port):
        super().__init__(("127.0.0.1", 0), ProxyHandler)
        self.upstream_port = server_port
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.fault = None
        self.closing = threading.Event()


class ProxyHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        match self.server.fault:
            case "502":
                self.answer(502, [("Content-Type", "text/html")], b"<h1>502 Bad Gateway</h1>")
            case "another page":
                self.answer(200, [("Content-Type", "text/html")], b"<main>Sign in to the Wi-Fi</main>")
            case "no answer":
                self.server.closing.wait()
            case "closed connection":
                self.close_connection = True
            case None:
                upstream = http.client.HTTPConnection("127.0.0.1", self.server.upstream_port)
                upstream.request("GET", self.path)
                response = upstream.getresponse()
                self.answer(response.status, response.getheaders(), response.read())
                upstream.close()

    def answer(self, status, headers, body):
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def publish(server, is_published):
    server.instance.run("shell", "-c", SET_PUBLISHED.format(is_published))


def play(server, winner, loser):
    sides = [[{"player": f"key-{crc32(name.encode())}", "name": name}] for name in (winner, loser)]
    with Client(server.port, server.token) as lobby:
        lobby.ok("rating/submit", match(*sides))


@pytest.fixture(scope="module")
def ladder(new_instance):
    """A published ladder with a full wall of players, half of whom have long names."""
    with new_instance().serving(workers=1) as server:
        server.token = server.instance.token()
        playlist = {
            "id": "ranked",
            "name": "Riverside table tennis, the Thursday evening singles ladder",
            "placementGames": 1,
            "divisions": [{"name": "Silver", "from": 0}, {"name": "Platinum", "from": 1000}],
        }
        with Client(server.port, server.token) as lobby:
            lobby.ok("rating/define", {"playlists": [playlist]})
        for number in range(PLAYERS // 2):
            play(server, f"{number} Maria Alexandra Featherstonehaugh-Cholmondeley of Riverside", f"{number} Bo Li")
        publish(server, True)
        yield server


@pytest.fixture
def proxy(ladder):
    with Proxy(ladder.port) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        yield proxy
        proxy.closing.set()
        proxy.shutdown()


@pytest.fixture
def wall(page, proxy):
    """The wall, opened through the proxy, on a clock that the test moves."""
    page.clock.install()
    response = page.goto(proxy.url + WALL)
    assert "script-src 'self';" in response.headers["content-security-policy"] + ";"
    return page


def refresh(wall):
    with wall.expect_request(f"**{WALL}"):
        wall.clock.fast_forward(REFRESH_MS)


@pytest.mark.parametrize("fault", ["502", "closed connection", "another page", "no answer"])
def test_it_keeps_the_board_through_an_outage_and_then_recovers(ladder, proxy, wall, fault):
    notice = wall.get_by_text("Not updating")
    expect(notice).to_be_hidden()
    proxy.fault = fault
    for _ in range(3):
        refresh(wall)
    expect(notice).to_be_visible()
    expect(wall.locator("tbody tr")).to_have_count(10)

    play(ladder, f"{fault} winner", "Loser")
    proxy.fault = None
    refresh(wall)
    expect(wall.get_by_role("link", name=f"{fault} winner beat")).to_be_visible()
    expect(notice).to_be_hidden()
    assert [problem for problem in wall.problems if "Failed to load resource" not in problem] == []


def test_a_ladder_that_is_withdrawn_leaves_the_wall_until_it_is_published_again(ladder, wall):
    publish(ladder, False)
    try:
        refresh(wall)
        expect(wall.locator("body")).to_have_text("This ladder is not available. It will appear here if it returns.")
    finally:
        publish(ladder, True)
    refresh(wall)
    expect(wall.locator("tbody tr")).to_have_count(10)


@pytest.mark.parametrize(("width", "height"), [(1920, 1080), (1280, 720), (960, 540)])
def test_every_row_can_be_seen_on_a_television(ladder, page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    for count in (1, 10, 11, 15, 16, 20, 21, 30, 31, 40, 41, PLAYERS):
        page.goto(f"{ladder.url}{WALL}?rows={count}")
        rows = page.locator("tbody tr")
        expect(rows).to_have_count(count)
        assert rows.evaluate_all(ROWS_NOT_SEEN) == [], count
        assert page.locator(".rows li").evaluate_all(ROWS_NOT_SEEN) == [], count
    assert page.problems == []


def test_a_narrow_frame_scrolls_down_and_never_sideways(ladder, page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(f"{ladder.url}{WALL}?rows={PLAYERS}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    last = page.locator("tbody tr").last
    last.scroll_into_view_if_needed()
    expect(last).to_be_in_viewport()
