import json
import os
import re
import signal
import socket
import stat
import time
from contextlib import ExitStack, suppress

import pytest
import requests

from benchmarks.harness.instance import API, OWNER, Client, Server, memory_mb, wait_for
from tests.support.live import begin_post
from tests.support.lobby import match
from tests.support.marks import needs_postgresql, only_once

pytestmark = pytest.mark.slow


def test_secrets_and_the_database_are_private(server):
    data = server.instance.folder / "data"
    files = [data / "secret_key", data / "player_key_secret", *data.glob("*.sqlite3*")]
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}


@only_once
def test_stalled_and_idle_connections_hold_no_thread_and_little_memory(server, api):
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


@only_once
def test_a_body_that_is_cut_short_is_not_taken_for_a_whole_one(server, api):
    body = match("a", "b", playlist=api.playlist)
    with begin_post(server, server.token, 20_000, json.dumps(body).encode()) as connection:
        connection.shutdown(socket.SHUT_WR)
        connection.recv(12)
    time.sleep(0.2)
    assert "duplicate" not in api.ok("rating/submit", body)


@only_once
def test_an_oversized_body_is_refused_unread_and_a_chunked_one_is_read(server, api):
    with begin_post(server, server.token, 10**10) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"

    def chunked(body):
        chunks = (body[at : at + 999] for at in range(0, len(body), 999))
        return requests.post(server.url + API + "rating/submit", data=chunks, headers=api.headers, timeout=15)

    body = json.dumps(match("a", "b", playlist=api.playlist)).encode()
    assert chunked(body.ljust(256 * 1024)).json()["ratings"].keys() == {"a", "b"}
    assert chunked(body.ljust(256 * 1024 + 1)).json()["code"] == "too_large"


def test_metrics_are_private_and_count_every_worker(server, api):
    def counted():
        text = requests.get(server.url + "/metrics", headers={"Authorization": "Bearer scrape"}, timeout=15).text
        assert "ladderkeep_database_up 1.0" in text
        return sum(map(float, re.findall(r'requests_total\{route="[^"]*rating/playlists",status="200"\} (\S+)', text)))

    assert requests.get(server.url + "/metrics", timeout=15).status_code == 404
    before = counted()
    for _ in range(40):
        with Client(server.port, server.token) as fresh_connection:
            fresh_connection.ok("rating/playlists")
    assert {counted() - before for _ in range(6)} == {40}


def test_every_log_line_is_json_without_a_token_or_a_key(server, api):
    api.call(f"rating/players?playlist={api.playlist}&players=backbone:77,aPlayersKey")
    api.send("GET", "/aPlayersKey%0Aforged")
    lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    assert lines[-1]["requestId"]
    assert not re.search(f"{server.token}|backbone|aPlayersKey", str(lines))


def test_sigterm_finishes_the_request_in_flight(new_instance):
    instance = new_instance()
    token = instance.token()
    with instance.serving() as server:
        with Client(server.port, token) as client:
            client.ok("rating/define", {"playlists": [{"id": "ranked"}]})
        body = json.dumps(match("a", "b")).encode()
        with begin_post(server, token, len(body), body[:9]) as connection:
            assert server.is_healthy()
            server.process.terminate()
            wait_for(lambda: "Stopping worker" in server.log.read_text(), "the shutdown to begin")
            connection.sendall(body[9:])
            assert connection.recv(12) == b"HTTP/1.1 200"
        assert server.process.wait(30) == 0


@only_once
def test_dead_children_are_replaced_and_none_outlives_a_killed_server(new_instance):
    with new_instance().serving() as server:
        wait_for(lambda: len(server.children()) == 3, "the job worker")
        for _ in range(2):
            dead = set(server.children())
            for pid in dead:
                os.kill(pid, signal.SIGKILL)
            wait_for(lambda dead=dead: len(set(server.children()) - dead) == 3 and server.is_healthy(), "new children")
        server.process.kill()
        wait_for(lambda: not server.is_healthy(), "the workers to stop")


@only_once
def test_it_refuses_a_port_in_use_and_another_player_key_secret(server, new_instance):
    instance = new_instance()
    assert "Cannot listen on" in instance.run("serve", "--port", server.port, check=False).stderr
    (instance.folder / "data" / "player_key_secret").write_text("another")
    done = instance.run("serve", "--port", server.port, check=False)
    assert (done.returncode, "would rename every player" in done.stderr) == (1, True)


def test_servers_that_start_together_migrate_and_welcome_once(new_instance):
    instance = new_instance()
    servers = [Server(instance, workers=1) for _ in range(3)]
    with ExitStack() as stack:
        for server in servers:
            server.start()
            stack.callback(server.kill)
        for server in servers:
            server.wait_until_ready()
    assert sorted("Password" in server.output.read_text() for server in servers) == [False, False, True]


@only_once
def test_check_deploy_is_clean_with_an_https_url_from_a_dot_env_file(new_instance):
    instance = new_instance()
    assert instance.run("check", "--deploy", "--fail-level=WARNING", check=False).returncode == 1
    (instance.folder / ".env").write_text("\ufeffLADDERKEEP_PUBLIC_URL=https://ladder.example\r\n")
    assert "no issues (0 silenced)" in instance.run("check", "--deploy", "--fail-level=WARNING").stdout


@only_once
def test_a_slip_in_a_setting_is_one_line_that_names_it_and_an_empty_one_is_the_default(new_instance):
    for name, value in (
        ("LADDERKEEP_THREADS", "0"),
        ("LADDERKEEP_PUBLIC_URL", "ladder.example"),
        ("DATABASE_URL", "x"),
    ):
        done = new_instance(**{name: value}).run("check", check=False)
        assert (done.returncode, done.stderr.count("\n"), done.stderr.partition(":")[0]) == (1, 1, name)
    new_instance(LADDERKEEP_THREADS="", LADDERKEEP_LOG_LEVEL="").run("check")


@only_once
def test_an_unescaped_query_is_read_as_utf_8(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall("GET /admin/login/?next=Ł HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n".encode())
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(
    ("source", "target"),
    [
        pytest.param(False, False, id="SQLite", marks=only_once),
        pytest.param(True, True, id="PostgreSQL", marks=needs_postgresql),
        pytest.param(False, True, id="SQLite to PostgreSQL", marks=needs_postgresql),
    ],
)
def test_a_backup_of_a_live_instance_restores_whole(new_instance, source, target):
    old, new = new_instance(on_postgresql=source), new_instance(on_postgresql=target)
    token, file = old.token(), old.folder / "backup.zip"
    reads = [
        "rating/leaderboard?playlist=ranked&season=1",
        "rating/history?playlist=ranked&player=a",
        "rating/playlists",
    ]
    keys = ("player/keys", {"accounts": ["1"]})
    adjust = ("rating/adjust", {"playlist": "ranked", "player": "a", "delta": 0.1, "reason": "Zoë\n\t\\", "nonce": "n"})
    with old.serving() as server, Client(server.port, token) as client:
        client.ok("rating/define", {"playlists": [{"id": "ranked"}]})
        client.ok("rating/submit", match([{"player": "a", "name": "Zoë\\N"}], "b", matchId="one"))
        job = client.ok(*adjust)["job"]
        client.finish(client.ok("rating/season/close", {"playlist": "ranked", "season": 1})["job"])
        expected = [*map(client.ok, reads), client.ok(*keys)]
        old.run("backup", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    (new.folder / "cut.zip").write_bytes(file.read_bytes()[:-99])
    assert "not a whole Ladderkeep backup" in new.run("restore", "cut.zip", check=False).stderr
    displaced = (new.folder / "data" / "player_key_secret").read_text()
    new.run("restore", file)
    assert [each.read_text() for each in new.folder.glob("data/player_key_secret.replaced-*")] == [displaced]
    assert "this database is in use" in new.run("restore", file, check=False).stderr
    with new.serving() as server, Client(server.port, token) as client:
        assert [*map(client.ok, reads), client.ok(*keys)] == expected
        assert client.ok(*adjust) == {"ok": True, "job": job, "duplicate": True}
        client.ok("rating/submit", match("a", "newcomer"))
        client.finish(client.ok("rating/void", {"playlist": "ranked", "matchId": "one", "reason": "Why."})["job"])
    assert "clean" in new.run("verify", *OWNER).stdout


@only_once
def test_under_https_the_api_sends_hsts_and_never_redirects(new_instance):
    with new_instance(LADDERKEEP_PUBLIC_URL="https://ladder.example").serving(workers=1) as server:
        url, through_proxy = server.url + API + "rating/submit", {"X-Forwarded-Proto": "https"}
        for body, status in ((b"{}", 401), (b" " * 263_000, 413)):
            response = requests.post(url, body, headers=through_proxy, timeout=15)
            assert (response.status_code, response.headers["X-Content-Type-Options"]) == (status, "nosniff")
            assert response.headers["Strict-Transport-Security"].startswith("max-age=2592000")
        assert requests.post(url, b"{}", allow_redirects=False, timeout=15).status_code == 401


@only_once
def test_only_a_view_that_takes_uploads_gets_a_large_body(server):
    def status(path):
        with suppress(requests.ConnectionError):
            return requests.post(server.url + path, b" " * 300_000, timeout=15).status_code
        return 413

    # The 403 is for want of a CSRF token, and so comes from beyond the gateway.
    assert status("/admin/playlists/playlist/1/import/") == 403
    assert status("/admin/ratings/player/1/import/") == 413
