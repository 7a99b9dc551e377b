import re

import pytest
from playwright.sync_api import expect

from benchmarks.harness.instance import Client
from tests.support.lobby import match

pytestmark = pytest.mark.slow


def test_from_the_first_login_to_a_published_match_and_its_correction(new_instance, page):
    def click(role, name):
        page.get_by_role(role, name=name, exact=True).first.click()

    with new_instance().serving() as server:
        password = re.search(r"Password: +(\w+)", server.output.read_text())[1]
        page.goto(server.url + "/admin/")
        page.fill("#id_username", "admin")
        page.fill("#id_password", password)
        click("button", "Log in")
        page.fill("#id_old_password", password)
        for field in ("#id_new_password1", "#id_new_password2"):
            page.fill(field, "a ladder of my own")
        click("button", "Change my password")

        page.goto(server.url + "/admin/integrations/credential/add/")
        page.fill("#id_name", "EU lobby")
        page.select_option("#id_organization", label="default")
        page.select_option("#id_owner", label="default / game")
        click("button", "Save")
        with Client(server.port, page.inner_text("#token")) as lobby:
            lobby.ok("rating/define", {"playlists": [{"id": "ranked", "name": "Duels"}]})
            lobby.ok("rating/submit", match([{"player": "k7Qx", "name": "Ann <b>"}], "Zp2m", matchId="first"))
            assert lobby.send("GET", "/ladders/1/")[0] == 404

        page.goto(server.url + "/admin/playlists/playlist/")
        click("link", "Duels")
        page.get_by_label("Published: for everybody").check()
        click("button", "Save")
        session = page.context.cookies()
        page.context.clear_cookies()

        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(server.url)
        page.get_by_role("link", name="Duels").click()
        page.get_by_role("searchbox").fill("ann")
        page.keyboard.press("Enter")
        page.wait_for_url("**/?q=ann")
        click("link", "Ann <b>")
        expect(page.get_by_role("img", name="peaking at 1662")).to_be_visible()
        page.get_by_role("link", name="against Player").press("Enter")
        expect(page.get_by_text("Won an even match, and gained 162 points")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        click("link", "How it works")
        click("button", "Work it out")
        expect(page.get_by_role("status")).to_contain_text("Won against stronger opposition")

        page.set_viewport_size({"width": 1280, "height": 800})
        page.context.add_cookies(session)
        page.goto(server.url + "/admin/ratings/match/")
        page.get_by_role("link", name="Ann <b> beat Zp2m").click()
        click("link", "Void")
        page.fill("#id_reason", "A trial run.")
        click("button", "Preview")
        expect(page.get_by_text("2 of 2 players would move")).to_be_visible(timeout=30_000)
        click("button", "Apply")
        expect(page.locator(".field-state")).to_contain_text("Done", timeout=30_000)

        page.goto(server.url + "/api/docs")
        expect(page.get_by_text("/api/integration/v1/rating/submit")).to_be_visible()
    assert page.problems == []
