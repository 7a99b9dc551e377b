"""These tests run the real `ladderkeep`, from outside, on whichever database the suite is on."""

import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.harness.instance import Client, Instance
from benchmarks.harness.postgres import new_database
from tests.settings import POSTGRESQL_URL


@pytest.fixture(scope="session")
def new_instance(tmp_path_factory):
    def make(*, on_postgresql=bool(POSTGRESQL_URL), **options):
        url = new_database(POSTGRESQL_URL) if on_postgresql else ""
        return Instance(tmp_path_factory.mktemp("instance"), url, **options)

    return make


@pytest.fixture(scope="session")
def server(new_instance):
    with new_instance(LADDERKEEP_METRICS_TOKEN="scrape").serving() as running:
        running.token = running.instance.token()
        yield running


@pytest.fixture
def api(server, request):
    """A connection, with a playlist of this test's own as `api.playlist`."""
    with Client(server.port, server.token) as client:
        client.playlist = request.node.originalname[:60]
        client.ok("rating/define", {"playlists": [{"id": client.playlist}]})
        yield client


CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture
def page():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("REQUIRE_EVERYTHING") else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_context().new_page()
        page.problems = []
        page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
        page.on("pageerror", lambda error: page.problems.append(str(error)))
        page.on(
            "request",
            lambda request: re.match("http://127.0.0.1:|data:", request.url) or page.problems.append(request.url),
        )
        yield page
