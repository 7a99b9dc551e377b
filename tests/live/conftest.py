"""These tests run the real `ladderkeep`, from outside, on whichever database the suite is on."""

import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.harness.instance import Client


@pytest.fixture(scope="package")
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


# The headless shell, which Playwright itself prefers, takes less than half of the processor time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("REQUIRE_EVERYTHING") else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """Open a page with no cookies and no cache. Its errors and its requests to other hosts go to `page.problems`."""
    page = browser.new_context().new_page()
    page.problems = []
    page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    page.on(
        "request",
        lambda request: re.match("http://127.0.0.1:|data:", request.url) or page.problems.append(request.url),
    )
    yield page
    for context in browser.contexts:
        context.close()
