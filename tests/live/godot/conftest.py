"""Run the addon in headless Godot, against the real server."""

import json
import os
import shutil
import subprocess
import textwrap
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import pytest

from benchmarks.harness.instance import PROJECT, Client, Instance

GODOT = shutil.which("godot")


def run_godot(project, *arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("LADDERKEEP_", "XDG_"))}
    # Godot keeps its settings and caches under the home folder.
    environment |= {"HOME": str(project.parent), **variables}
    command = [GODOT, "--headless", "--path", project, *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=90)
    assert "SCRIPT ERROR" not in done.stderr, done.stderr
    return done


@pytest.fixture(scope="session")
def project(template, tmp_path_factory):
    if GODOT is None:
        (pytest.fail if os.environ.get("REQUIRE_EVERYTHING") else pytest.skip)("Godot is not installed.")

    def register_classes():
        folder = tmp_path_factory.mktemp("godot")
        shutil.copytree(PROJECT / "integrations/godot", folder / "project")
        run_godot(folder / "project", "--import")
        return Instance(folder)

    return template("godot", register_classes).folder / "project"


class Lobby:
    """A game server with one outbox. Each `run` is a new Godot process."""

    def __init__(self, project, folder, url, token, playlist):
        self.project = folder / "project"
        shutil.copytree(project, self.project)
        shutil.copytree(Path(__file__).parent / "scripts", self.project / "addons/tests")
        # The addon must be typed. The tests' own scripts need not be.
        settings = self.project / "project.godot"
        settings.write_text(settings.read_text().replace("=2\n", "=0\n"))
        self.outbox = folder / "outbox"
        self.variables = {
            "LADDERKEEP_URL": url,
            "LADDERKEEP_TOKEN": token,
            "PLAYLIST": playlist,
        }
        self._numbers = count()

    def run(self, code, **variables):
        """Run the body of a function in a script that extends scenario.gd, and return what it said."""
        script = self.project / f"addons/tests/script_{next(self._numbers)}.gd"
        body = textwrap.indent(textwrap.dedent(code).replace("    ", "\t"), "\t")
        script.write_text(f'extends "scenario.gd"\nconst StandIn := preload("stand_in.gd")\nfunc run():\n{body}')
        variables = self.variables | {"LADDERKEEP_OUTBOX": str(self.outbox)} | variables
        done = run_godot(self.project, "--script", script, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return [json.loads(line[5:]) for line in done.stdout.splitlines() if line.startswith("SAID ")]

    def waiting(self):
        return sorted(self.outbox.glob("*.json"))

    def set_aside(self):
        return sorted(self.outbox.glob("refused/*.json"))


class Proxy(ThreadingHTTPServer):
    """Pass requests on to the server. `faults` has the answers that the next requests of a route get instead."""

    def __init__(self, server_port):
        super().__init__(("127.0.0.1", 0), Relay)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.target = server_port
        self.faults = {}
        self.requests = []
        self.released = threading.Event()

    def fail(self, route, *answers):
        self.faults[route] = deque(answers)

    def bodies(self, route):
        return [body for path, body in self.requests if path == route]


HANG = "hang"
LOSE_THE_ANSWER = "lose"


class Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = self.path.partition("/v1/")[2].partition("?")[0]
        self.server.requests.append((route, body))
        faults = self.server.faults.get(route)
        fault = faults.popleft() if faults else None
        if fault == HANG:
            self.server.released.wait()
            return
        if fault in (None, LOSE_THE_ANSWER):
            with Client(self.server.target, self.headers["Authorization"].removeprefix("Bearer ")) as client:
                status, content = client.send(self.command, self.path, body or None)
            if fault:
                return
        else:
            status, content = fault[0], fault[1].encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Location", "https://elsewhere.example/")
            self.end_headers()
            self.wfile.write(content)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def proxy(server):
    with Proxy(server.port) as running:
        threading.Thread(target=running.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        yield running
        running.released.set()
        running.shutdown()


@pytest.fixture(scope="package")
def owners(server):
    """A token for each test would take a second. These tests share an app, and each has a playlist of its own."""
    owner = ("--org", "godot", "--app", "game")
    scopes = ("--scope=RATING_READ", "--scope=RATING_WRITE", "--rate-limit=0")
    return server.instance.token(owner=owner), server.instance.run("issue_credential", *owner, *scopes).stdout.strip()


@pytest.fixture
def api(server, owners, request):
    """A moderator's connection. The test's playlist does not exist yet."""
    with Client(server.port, owners[0]) as client:
        client.playlist = f"p{abs(hash(request.node.name))}"
        yield client


@pytest.fixture
def lobby(project, tmp_path, proxy, owners, api):
    """Its token may read and write, as the guide says, and its requests go through the proxy."""
    return Lobby(project, tmp_path, proxy.url, owners[1], api.playlist)
