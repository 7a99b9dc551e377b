import json
import re

import pytest
import requests

from benchmarks.harness.instance import Client
from tests.support.live import begin_post

pytestmark = pytest.mark.slow


def metrics(server):
    return requests.get(server.url + "/metrics", headers={"Authorization": "Bearer scrape"}, timeout=15).text


@pytest.fixture
def log(server, api):
    """The lines so far, of which the last are for requests that held keys."""
    api.call(f"rating/players?playlist={api.playlist}&players=backbone:77,aPlayersKey")
    api.send("GET", "/aPlayersKey%0Aforged")
    return [json.loads(line) for line in server.log.read_text().splitlines()]


def test_metrics_are_private(server):
    assert requests.get(server.url + "/metrics", timeout=15).status_code == 404


def test_metrics_say_that_the_database_is_up(server):
    # Several times, to hear from each worker.
    for _ in range(7):
        assert "ladderkeep_database_up 1.0" in metrics(server)


def test_metrics_count_every_worker(server):
    def counted():
        text = metrics(server)
        return sum(map(float, re.findall(r'requests_total\{route="[^"]*rating/playlists",status="200"\} (\S+)', text)))

    before = counted()
    for _ in range(40):
        with Client(server.port, server.token) as fresh_connection:
            fresh_connection.ok("rating/playlists")
    assert {counted() - before for _ in range(6)} == {40}


def test_the_log_is_json_with_request_ids(log):
    assert log[-1]["requestId"]


def test_the_log_holds_no_secret(server, log):
    assert not re.search(f"{server.token}|backbone|aPlayersKey", str(log))


def test_a_body_that_is_too_large_is_logged_counted_and_noted(server):
    with begin_post(server, server.token, 10**6) as connection:
        connection.recv(12)
    assert any(json.loads(line).get("status") == 413 for line in server.log.read_text().splitlines())
    assert 'status="413"' in metrics(server)
    query = "print(*RefusedRequest.objects.values_list('status', flat=True))"
    assert "413" in server.instance.run("shell", "--command", query).stdout.split()
