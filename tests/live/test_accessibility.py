"""axe-core finds no serious problem on any kind of page, in light on a desktop or in dark on a phone."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, pytest.mark.tooling, only_once]

PASSWORD = "a ladder of my own"
LOOKS = [("light", 1280), ("dark", 390)]
SET_UP = f"""
from django.contrib.auth.models import User
from django.utils import timezone
from integrations.credentials import issue_credential
from playlists.models import Playlist

user = User.objects.create_superuser("sam", password="{PASSWORD}")
playlist = Playlist.objects.get(slug="ranked")
owner, organization = playlist.owner, playlist.owner.organization
organization.staff.add(user)
organization.invitations.create(name="A guest")
credential, _ = issue_credential(organization=organization, owner=owner, scopes=["RATING_WRITE"], name="EU")
credential.refusals.create(route="rating/submit", status=400, code="invalid_field", reason="A reason.", address="::1")
playlist.recording_links.create(name="Club night")
owner.webhooks.create(name="Results", url="https://example.invalid/", format="json", why_paused="sam paused it.")
"""
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(rule => ["serious", "critical"].includes(rule.impact))
    .map(rule => `${rule.id}: ${rule.nodes[0].target} ${rule.nodes[0].failureSummary}`)"""
OURS = re.compile("/(admin|ladders|record)/")


@pytest.fixture
def axe(tmp_path):
    if not shutil.which("npm"):
        (pytest.fail if os.environ.get("REQUIRE_EVERYTHING") else pytest.skip)("npm is not installed.")
    shutil.copy(Path(__file__).parent / "axe" / "package.json", tmp_path)
    subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--ignore-scripts"], cwd=tmp_path, check=True)
    return (tmp_path / "node_modules" / "axe-core" / "axe.min.js").read_text()


def kind_of(url):
    return re.sub(r"/(\d+|[0-9a-f]{16}|[\w-]{22,})(?=/)", "/*", urlsplit(url).path)


def test_no_page_has_a_serious_problem(new_instance, page, axe):
    problems = {}

    def check(kind):
        page.evaluate(axe)
        for scheme, width in LOOKS:
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            # Django's links fade from one colour to the next.
            page.evaluate("document.getAnimations().forEach(animation => animation.finish())")
            problems[kind, scheme] = page.evaluate(SERIOUS)

    def send(url, **fields):
        page.goto(server.url + url)
        for name, value in fields.items():
            page.fill(f"#id_{name}", value)
        page.locator("#content .submit-row [type=submit]").first.click()

    instance = new_instance()
    instance.run("demo")
    instance.run("shell", "-c", SET_UP)
    with instance.serving(workers=1) as server:
        page.goto(server.url + "/admin/")
        check("signing in")
        send("/admin/", username="sam", password=PASSWORD)
        waiting, seen = [server.url + "/", server.url + "/admin/"], set()
        while waiting:
            url = waiting.pop(0)
            if kind_of(url) not in seen and "godot-addon" not in url:
                seen.add(kind_of(url))
                assert page.goto(url).ok, url
                check(kind_of(url))
                links = page.locator("a[href]").evaluate_all("links => links.map(link => link.href)")
                waiting += [link for link in links if link.startswith(server.url) and OURS.match(urlsplit(link).path)]
        send("/admin/connect/", game="Arena")
        check("a new token")
        send("/admin/playlists/playlist/1/close-season/")
        expect(page.get_by_role("button", name="Apply")).to_be_visible(timeout=60_000)
        check("a preview")
    assert len(seen) > 80
    assert "/admin/ratings/job/*/change/" in seen
    found = [f"{kind}, {scheme}: {problem}" for (kind, scheme), listed in problems.items() for problem in listed]
    assert not found, "\n".join(found)
