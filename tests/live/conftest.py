"""These tests run the real `ladderkeep`, from outside, on whichever database the suite is on."""

import fcntl
import json
import os
import re
import shutil
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.harness.instance import Client, Instance
from benchmarks.harness.postgres import new_database
from tests.settings import POSTGRESQL_URL


@pytest.fixture(scope="session")
def new_empty_instance(tmp_path_factory):
    """Make an instance whose database has no tables, for a test of a first start, a restore or an upgrade."""

    def make(*, on_postgresql=bool(POSTGRESQL_URL), **options):
        url = new_database(POSTGRESQL_URL) if on_postgresql else ""
        return Instance(tmp_path_factory.mktemp("instance"), url, **options)

    return make


@pytest.fixture(scope="session")
def copy_instance(tmp_path_factory):
    """Make an instance with a copy of the database and the secrets of another, which must not be running."""

    def copy(source, **options):
        folder = tmp_path_factory.mktemp("instance")
        shutil.copytree(source.folder / "data", folder / "data")
        url = ""
        if source.database_url:
            url = new_database(POSTGRESQL_URL, template=source.database_url.rpartition("/")[2])
        return Instance(folder, url, **options)

    return copy


@pytest.fixture(scope="session")
def template(tmp_path_factory, worker_id):
    """`template(name, prepare)` returns an instance to copy. One worker prepares it for all, as that takes seconds."""
    folder = tmp_path_factory.getbasetemp()
    shared = folder if worker_id == "master" else folder.parent

    def find_or_make(name, prepare):
        with (shared / f"template-{name}").open("a+") as note:
            fcntl.flock(note, fcntl.LOCK_EX)
            note.seek(0)
            if made := note.read():
                path, database_url = json.loads(made)
                return Instance(Path(path), database_url)
            instance = prepare()
            json.dump([str(instance.folder), instance.database_url], note)
            return instance

    return find_or_make


@pytest.fixture(scope="session")
def new_instance(new_empty_instance, template, copy_instance):
    """Make an instance that has its tables and nothing else."""

    def migrate():
        instance = new_empty_instance()
        instance.run("migrate")
        (instance.folder / "data" / "secret_key").unlink()
        return instance

    return partial(copy_instance, template("empty", migrate))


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
