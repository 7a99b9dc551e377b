"""What happens to a request before Django sees it."""

import json
import socket
from contextlib import ExitStack, suppress

import pytest
import requests

from benchmarks.harness.instance import API, Client, memory_mb, wait_for
from tests.support.live import begin_post
from tests.support.lobby import match
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]


def post_in_chunks(server, api, size):
    body = json.dumps(match("a", "b", playlist=api.playlist)).encode().ljust(size)
    chunks = (body[at : at + 999] for at in range(0, len(body), 999))
    return requests.post(server.url + API + "rating/submit", data=chunks, headers=api.headers, timeout=15).json()


def test_a_crowd_of_stalled_connections_does_no_harm(server, api):
    workers = server.worker_pids()
    before = sum(map(memory_mb, workers))
    with ExitStack() as stack:
        stalled = [stack.enter_context(begin_post(server, server.token, 100, b"{")) for _ in range(100)]
        for _ in range(300):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            # Past their limit, large bodies are refused and their connections closed.
            with suppress(ConnectionError):
                stack.enter_context(begin_post(server, server.token, 250_000, b" " * 240_000))
        assert api.ok("rating/submit", match("a", "b", playlist=api.playlist))["ok"]
        # Holding their bodies would take 72 MB.
        assert sum(map(memory_mb, workers)) - before < 40
        assert {connection.recv(12) for connection in stalled} == {b"HTTP/1.1 408"}


def test_a_body_that_is_cut_short_is_not_taken_for_a_whole_one(server, api):
    def refusals():
        return sum(json.loads(line).get("status") == 408 for line in server.log.read_text().splitlines())

    body, before = match("a", "b", playlist=api.playlist), refusals()
    with begin_post(server, server.token, 20_000, json.dumps(body).encode()) as connection:
        connection.shutdown(socket.SHUT_WR)
        connection.recv(12)
    wait_for(lambda: refusals() > before, "the refusal in the log", seconds=30)
    assert "duplicate" not in api.ok("rating/submit", body)


def test_an_oversized_body_is_refused_unread(server):
    with begin_post(server, server.token, 10**10) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_client_that_sends_all_of_an_oversized_body_gets_its_answer(server):
    for _ in range(5):
        with begin_post(server, server.token, 20_000_000, b" " * 20_000_000) as connection:
            assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_chunked_body_is_read(server, api):
    assert post_in_chunks(server, api, 256 * 1024)["ratings"].keys() == {"a", "b"}


def test_a_chunked_body_has_the_same_limit(server, api):
    assert post_in_chunks(server, api, 256 * 1024 + 1)["code"] == "too_large"


def test_only_a_view_that_takes_uploads_gets_a_large_body(server):
    def status(path):
        return requests.post(server.url + path, b" " * 300_000, timeout=15).status_code

    # The 403 is for want of a CSRF token, and so comes from beyond the gateway.
    assert status("/admin/playlists/playlist/1/import/") == 403
    assert status("/admin/ratings/player/1/import/") == 413


def test_an_unescaped_query_is_read_as_utf_8(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall("GET /admin/login/?next=Ł HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n".encode())
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 200")


def test_anonymous_requests_are_limited_and_the_api_is_not(new_instance):
    instance = new_instance(LADDERKEEP_ANONYMOUS_RATE_LIMIT="2")
    token = instance.token()
    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        # Five, since a new minute may begin among them.
        assert 429 in [requests.get(server.url + "/ladders/", timeout=15).status_code for _ in range(5)]
        assert {client.call("me")[0] for _ in range(5)} == {200}
