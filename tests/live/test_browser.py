import os
import re
import subprocess

import pytest
from playwright.sync_api import expect

from benchmarks.harness.instance import Client
from tests.support.lobby import match
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]

NO_PROXY = os.environ | {"no_proxy": "127.0.0.1"}


def test_from_the_first_login_to_a_published_match_and_its_correction(new_empty_instance, page):
    def click(role, name):
        page.get_by_role(role, name=name, exact=True).first.click()

    with new_empty_instance().serving() as server:
        password = re.search(r"Password: +(\w+)", server.output.read_text())[1]
        page.goto(server.url + "/admin/")
        page.fill("#id_username", "admin")
        page.fill("#id_password", password)
        click("button", "Log in")
        page.fill("#id_old_password", password)
        for field in ("#id_new_password1", "#id_new_password2"):
            page.fill(field, "a ladder of my own")
        click("button", "Change my password")

        click("link", "Connect a game")
        page.fill("#id_game", "Arena")
        click("button", "Get a token")
        page.context.grant_permissions(["clipboard-read"])
        page.locator("#first-match + .copy").click()
        subprocess.run(page.evaluate("navigator.clipboard.readText()"), shell=True, check=True, env=NO_PROXY)
        expect(page.locator(".note.good")).to_contain_text("Open the playlist “Trial”")
        with Client(server.port, page.inner_text("#token")) as lobby:
            lobby.ok("rating/define", {"playlists": [{"id": "ranked", "name": "Duels"}]})
            lobby.ok("rating/submit", match([{"player": "k7Qx", "name": "Ann <b>"}], "Zp2m", matchId="first"))
            assert lobby.send("GET", "/ladders/2/")[0] == 404

        page.goto(server.url + "/admin/")
        click("link", "Duels")
        click("link", "Settings")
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
        expect(page.get_by_text("/api/integration/v1/rating/submit-many")).to_be_visible()
    assert page.problems == []


def test_the_api_docs_keep_a_token_over_a_reload_and_only_in_that_tab(server, page):
    def ask_who_i_am(tab):
        with tab.expect_response("**/v1/me") as answer:
            tab.get_by_role("button", name="Execute").click()
        return answer.value.status

    page.goto(server.url + "/api/docs")
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".auth-container input").fill(server.token)
    page.locator(".auth-container .authorize").click()
    page.locator(".btn-done").click()
    page.get_by_text("/api/integration/v1/me", exact=True).click()
    page.reload()
    assert ask_who_i_am(page) == 200
    assert page.problems == []

    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    assert ask_who_i_am(other_tab) == 401


PASSWORD = "a ladder of my own"
# The names are long enough to need wrapping on a phone.
SET_UP = f"""
from django.contrib.auth.models import User
from django.utils import timezone
from integrations.models import Credential, Organization, Server
from ratings.models import RecordingLink, Webhook

User.objects.create_superuser("sam", password="{PASSWORD}")
name = "The_Thursday_evening_league_of_the_Riverside_club"
credential = Credential.objects.get(owner__playlists__slug="ranked")
app = credential.owner
playlist = app.playlists.get(slug="ranked")
Organization.objects.update(name=name)
Server.objects.create(organization=app.organization, app=app, slug="eu", name=name)
Credential.objects.create(organization=app.organization, owner=app, name="Lapsed", expires_at=timezone.now())
RecordingLink.objects.create(playlist=playlist, name=name)
Webhook.objects.create(owner=app, name=name, url="https://example.invalid/", why_paused="sam paused it.")
"""


@pytest.fixture(scope="module")
def admin_server(new_instance):
    with new_instance().serving(workers=1) as server:
        with Client(server.port, server.instance.token()) as lobby:
            playlists = [{"id": "ranked", "name": "Thursday evening doubles"}, {"id": "spare", "name": "Spare"}]
            lobby.ok("rating/define", {"playlists": playlists})
            winner = [{"player": "k" * 60, "name": "Maximiliane_Featherstonehaugh_Cholmondeley"}]
            lobby.ok("rating/submit", match(winner, "b"))
            lobby.ok("rating/submit", match(winner, "b", matchId="mistake"))
            lobby.finish(
                lobby.ok("rating/void", {"playlist": "ranked", "matchId": "mistake", "reason": "A trial."})["job"]
            )
            lobby.call("rating/submit", match("a", [{"player": "b", "participation": 2}]))
        server.instance.run("shell", "-c", SET_UP)
        yield server


@pytest.fixture
def admin_page(admin_server, page):
    page.goto(admin_server.url + "/admin/")
    page.fill("#id_username", "sam")
    page.fill("#id_password", PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url("**/admin/")
    yield page
    assert page.problems == []


# The job waits as it would for a retry, so that the worker leaves it alone.
SET_JOB = """
from django.utils import timezone
from integrations.database import clock
from integrations.times import SECOND
from ratings.jobs.leases import MAX_RETRY_SECONDS
from ratings.models import Job

Job.objects.update_or_create(dict(leased_until=clock() + MAX_RETRY_SECONDS * SECOND, {}), pk=9000)
"""


def test_a_waiting_page_shows_progress_and_keeps_the_focus_until_the_work_is_done(admin_server, admin_page):
    def set_job(fields):
        admin_server.instance.run("shell", "-c", SET_JOB.format(fields))

    set_job("kind='review'")
    admin_page.goto(admin_server.url + "/admin/ratings/job/9000/change/")
    link = admin_page.get_by_role("link").first
    link.focus()
    set_job("progress=0.5")
    expect(admin_page.locator("#progress")).to_contain_text("50%")
    expect(link).to_be_focused()
    set_job("state='done', finished_at=timezone.now()")
    expect(admin_page.locator(".field-state")).to_contain_text("Done")


CUT_OFF = """() => [document.documentElement, ...document.querySelectorAll(".results, .panel")]
    .filter(box => box.scrollWidth > box.clientWidth).map(box => box.className || box.tagName)"""


def test_no_list_or_row_is_cut_off_on_a_phone(admin_page):
    page = admin_page
    page.set_viewport_size({"width": 360, "height": 800})
    lists = page.locator(".menus a[href^='/admin/']").evaluate_all("links => links.map(link => link.href)")
    page.get_by_role("link", name="Thursday evening doubles").click()
    lists += page.locator(".tabs a").evaluate_all("links => links.map(link => link.href)")
    cut_off, rows = {page.url: page.evaluate(CUT_OFF)}, 0
    for url in lists:
        page.goto(url)
        cut_off[url] = page.evaluate(CUT_OFF)
        for row_url in page.locator("#result_list tbody tr > :first-child a").evaluate_all(
            "links => links.map(link => link.href)"
        ):
            page.goto(row_url)
            cut_off[row_url] = page.evaluate(CUT_OFF)
            rows += 1
    assert min(rows, len(lists)) > 20
    assert {url: boxes for url, boxes in cut_off.items() if boxes} == {}


def test_the_popup_that_adds_a_playlist_closes_and_chooses_it(admin_server, admin_page):
    admin_page.goto(admin_server.url + "/admin/ratings/recordinglink/add/")
    with admin_page.expect_popup() as opened:
        admin_page.click("#add_id_playlist")
    popup = opened.value
    popup.select_option("#id_owner", index=1)
    popup.check("[name=preset][value=duel]")
    popup.fill("#id_slug", "singles")
    popup.fill("#id_name", "Singles")
    with popup.expect_event("close"):
        popup.get_by_role("button", name="Save").click()
    expect(admin_page.locator("#id_playlist option:checked")).to_contain_text("Singles")


def send_twice(page, button):
    """Press a button as a slow double click does: the server handles both requests, and only the second is shown."""
    page.evaluate(
        """async () => {
            const form = document.querySelector("#content form:has(.submit-row)");
            await fetch(location.href, {method: "POST", body: new FormData(form), redirect: "manual"});
        }"""
    )
    page.get_by_role("button", name=button, exact=True).click()


def test_a_double_click_on_delete_ends_on_the_list(admin_server, admin_page):
    admin_page.goto(admin_server.url + "/admin/playlists/playlist/")
    admin_page.get_by_role("link", name="Spare").click()
    admin_page.get_by_role("link", name="Settings").click()
    admin_page.get_by_role("link", name="Delete").click()
    admin_page.fill("#id_name", "Spare")
    send_twice(admin_page, "Delete for good")
    expect(admin_page.locator(".messagelist li").last).to_contain_text(re.compile("“Spare .*” is deleted"))


def test_a_renewals_token_survives_a_double_click_and_a_reload(admin_server, admin_page):
    admin_page.get_by_role("link", name="Renew it").click()
    admin_page.get_by_role("link", name="Rotate").click()
    send_twice(admin_page, "Rotate")
    token = admin_page.inner_text("#token")
    admin_page.reload()
    assert admin_page.inner_text("#token") == token
    with Client(admin_server.port, token) as lobby:
        assert lobby.call("me")[0] == 200
