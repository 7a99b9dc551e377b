"""Starting, supervising and stopping."""

import json
import os
import signal
import stat
from contextlib import ExitStack
from urllib.parse import urlsplit

import psycopg
import pytest

from benchmarks.harness.instance import Client, Server, wait_for
from benchmarks.harness.postgres import free_port
from config.serving.server import SHUTDOWN_SECONDS
from tests.support.live import begin_post, has_ended
from tests.support.lobby import match
from tests.support.marks import needs_postgresql, only_once

pytestmark = pytest.mark.slow


def kill_the_children(server):
    """Returns once others have taken their place."""
    wait_for(lambda: len(server.children()) == 3, "the job worker")
    dead = set(server.children())
    for pid in dead:
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: len(set(server.children()) - dead) == 3 and server.is_healthy(), "new children")


def test_the_data_files_are_private(server):
    data = server.instance.folder / "data"
    files = [data / "secret_key", data / "player_key_secret", *data.glob("*.sqlite3*")]
    # The database is a copy that keeps the mode which Ladderkeep gave to the original.
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}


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
def test_dead_children_are_replaced(new_instance):
    with new_instance().serving() as server:
        for _ in range(2):
            kill_the_children(server)


@only_once
def test_not_even_a_replaced_child_outlives_a_killed_server(new_instance):
    with new_instance().serving() as server:
        kill_the_children(server)
        children = server.children()
        server.process.kill()
        wait_for(lambda: all(map(has_ended, children)), "the workers and the job worker to stop", seconds=30)


@only_once
def test_it_refuses_a_port_in_use(server, new_instance):
    assert "Cannot listen on" in new_instance().run("serve", "--port", server.port, check=False).stderr


@only_once
def test_it_refuses_another_player_key_secret(server, new_instance):
    instance = new_instance()
    instance.token()
    (instance.folder / "data" / "player_key_secret").write_text("another")
    # On a port in use, so that a server that wrongly starts cannot hang the test.
    done = instance.run("serve", "--port", server.port, check=False)
    assert (done.returncode, "would rename every player" in done.stderr) == (1, True)


def test_servers_that_start_together_do_the_first_run_once(new_empty_instance):
    instance = new_empty_instance()
    servers = [Server(instance, workers=1) for _ in range(3)]
    with ExitStack() as stack:
        for server in servers:
            server.start()
            stack.callback(server.kill)
        for server in servers:
            server.wait_until_ready()
    assert sorted("Password" in server.output.read_text() for server in servers) == [False, False, True]


@only_once
def test_a_sigterm_to_the_whole_group_is_no_death(new_instance):
    with new_instance().serving() as server:
        wait_for(lambda: len(server.children()) == 3, "the job worker")
        server.signal_all(signal.SIGTERM)
        # A worker that does not stop by itself is killed only after SHUTDOWN_SECONDS.
        assert server.process.wait(SHUTDOWN_SECONDS - 1) == 0
        problems = [line for line in server.log.read_text().splitlines() if json.loads(line)["level"] != "info"]
        # On a busy machine granian can say this of a worker that has just ended, as two of its threads wait for it.
        assert [line for line in problems if "Killing worker" not in line] == []


@only_once
def test_a_sigterm_just_before_a_workers_loop_runs_is_not_lost(new_instance):
    as_granian_starts_a_worker = """
import asyncio, os, signal, uvloop
from config.serving.server import load_gateway
gateway, loop, stopping = load_gateway(), uvloop.new_event_loop(), asyncio.Event()
loop.add_signal_handler(signal.SIGTERM, stopping.set)
os.kill(os.getpid(), signal.SIGTERM)
gateway.__rsgi_init__(loop)
print(loop.run_until_complete(asyncio.wait_for(stopping.wait(), 10)))
"""
    assert new_instance().run("shell", "--command", as_granian_starts_a_worker).stdout.split()[-1] == "True"


@needs_postgresql
def test_it_refuses_a_database_user_who_cannot_create_tables(new_empty_instance):
    url = urlsplit(new_empty_instance().database_url)
    user = f"user_of_{url.path[1:]}"
    with psycopg.connect(url.geturl(), autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {user} LOGIN PASSWORD 'x'; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    instance = new_empty_instance(
        DATABASE_URL=url._replace(netloc=f"{user}:x@{url.netloc.rpartition('@')[2]}").geturl()
    )
    [sentence] = instance.run("serve", "--port", free_port(), check=False).stderr.splitlines()
    assert "GRANT USAGE, CREATE" in sentence


@only_once
def test_a_restart_loses_no_request_of_the_usage(new_instance):
    instance = new_instance()
    token = instance.token()
    with instance.serving() as server:
        with Client(server.port, token) as client:
            for _ in range(7):
                client.ok("rating/define", {"playlists": []})
        server.process.terminate()
        server.process.wait(30)
    query = "print(sum(OrganizationUsage.objects.values_list('requests', flat=True)))"
    assert instance.run("shell", "--command", query).stdout.split()[-1] == "7"
