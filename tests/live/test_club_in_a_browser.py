"""A club's evening, as its staff and its members go through it, on a desk and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]

ADD_STAFF = """
from django.contrib.auth.models import User
from integrations.models import Organization
Organization.objects.create(slug="river", name="Riverside").staff.add(
    User.objects.create_user("sam", password="a ladder of my own", is_staff=True)
)
"""


class Person:
    def __init__(self, page):
        self.page = page

    def click(self, name, role="link"):
        self.page.get_by_role(role, name=name).first.click()
        self.page.wait_for_load_state()
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), self.page.url

    def press(self, name):
        self.click(name, "button")

    def pick(self, label, typed, offer):
        self.page.get_by_label(label, exact=True).fill(typed)
        self.page.locator(".offered").get_by_role("button", name=offer).first.click()

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text, timeout=30_000)

    def applies(self, reason):
        self.page.get_by_label("Reason").fill(reason)
        self.press("Preview")
        self.press("Apply")
        expect(self.page.locator(".field-state")).to_contain_text("Done", timeout=30_000)

    def opens_player(self, url, name):
        self.page.goto(f"{url}/admin/ratings/player/?q={name}")
        self.page.locator("#result_list tbody").get_by_role("link").first.click()


def members_record_matches(member, address):
    member.page.goto(address)
    member.pick("Side 1, player 1", "Ann Lee", "Add “Ann Lee” as a new player")
    member.pick("Side 2, player 1", "Finn", "Add “Finn” as a new player")
    member.page.get_by_label("Side 1, score").fill("21")
    member.page.get_by_label("Side 2, score").fill("15")
    member.page.get_by_role("button", name="Record").dblclick()
    member.sees(re.compile(r"Ann Lee beat Finn 21–15.*Ann Lee\s+1500 → 15\d\d", re.DOTALL))
    member.page.reload()

    member.click("Same players again")
    member.page.get_by_label("Side 2", exact=True).check()
    member.press("Record")
    member.sees("Finn beat Ann Lee")
    member.press("Undo this match")
    member.sees("It counts for nobody")

    member.click("Another match")
    member.pick("Side 1, player 1", "an", re.compile("^Ann Lee"))
    member.pick("Side 2, player 1", "Finn alt", "Add “Finn alt” as a new player")
    member.page.get_by_label("Side 1", exact=True).check()
    member.press("Record")
    member.sees("Ann Lee beat Finn alt")


def the_opponent_records_it_too(member, address):
    member.page.goto(address)
    member.pick("Side 1, player 1", "finn alt", re.compile("^Finn alt"))
    member.pick("Side 2, player 1", "Ann Lee", "Add another “Ann Lee”, a different person")
    expect(member.page.get_by_text("new player").nth(1)).to_be_visible()
    member.pick("Side 2, player 1", "ann", re.compile("^Ann Lee"))
    member.page.get_by_label("Side 2", exact=True).check()
    member.press("Record")
    member.sees("This match may be recorded already: Ann Lee beat Finn alt")
    member.press("We played again")
    member.sees(re.compile(r"Recorded\s+Ann Lee beat Finn alt"))
    member.press("Undo this match")
    member.sees("It counts for nobody")
    member.click("See the ladder")
    expect(member.page.locator(".board tbody tr")).to_have_count(3)


@pytest.fixture
def server(new_instance):
    with new_instance().serving(workers=1) as server:
        server.instance.run("shell", "--command", ADD_STAFF)
        yield server


@pytest.mark.parametrize("width", [390, 1280])
def test_from_starting_a_ladder_to_mending_it(server, page, width):
    person = Person(page)
    page.set_viewport_size({"width": width, "height": 800})
    record, ladder = start_a_ladder(person, server.url)
    link_page = page.url

    session = page.context.cookies()
    page.context.clear_cookies()
    members_record_matches(person, record)
    the_opponent_records_it_too(person, record)
    page.context.add_cookies(session)

    page.goto(server.url + "/admin/")
    page.get_by_role("searchbox").fill("ann lee v finn")
    person.press("Find their matches")
    expect(page.locator("#result_list tbody tr")).to_have_count(2)
    assert page.locator("#changelist-filter").bounding_box()["y"] < page.locator("#result_list").bounding_box()["y"]
    person.click("Ann Lee beat Finn 21–15")
    person.sees("Typed in by the link “Club night”")
    person.click("Amend")
    person.press("Swap the winner")
    person.applies("The wrong way round.")
    person.sees("Finn beat Ann Lee 21–15")

    person.opens_player(server.url, "finn alt")
    person.click("Merge")
    person.pick("Into:", "fi", re.compile("^Finn 1 game"))
    person.applies("The same Finn.")
    person.click("The player")
    person.click("Adjust")
    page.get_by_label("Amount").fill("25")
    person.applies("A prize.")
    page.locator(".actions").get_by_role("link", name="Void").click()
    person.applies("Not won yet.")

    page.goto(ladder)
    expect(page.locator(".board tbody tr")).to_have_text([re.compile(".*1–1–0", re.DOTALL)] * 2)
    person.opens_player(server.url, "finn")
    page.locator(".actions").get_by_role("link", name="Ban").click()
    person.applies("A loaded racket.")
    page.goto(ladder)
    person.sees("No ratings yet")

    page.goto(link_page)
    person.click("Revoke")
    person.press("Revoke for good")
    assert page.request.get(record).status == 410
    assert page.problems == []


def start_a_ladder(person, url):
    """Sign in, start a club ladder, and return the addresses that record a match and show the ladder."""
    page = person.page
    page.goto(url + "/admin/")
    page.fill("#id_username", "sam")
    page.fill("#id_password", "a ladder of my own")
    person.press("Log in")
    person.click("Start a club ladder")
    page.get_by_label("Time zone").fill("London")
    person.press("Start the ladder")
    expect(page.locator(".poster svg")).to_have_count(2)
    return page.locator(".poster a").all_inner_texts()


def add_a_winner(member, address, name, opponent):
    member.page.goto(address)
    member.pick("Side 1, player 1", name, f"Add “{name}” as a new player")
    member.pick("Side 2, player 1", opponent, f"Add “{opponent}” as a new player")
    member.page.get_by_label("Side 1", exact=True).check()
    member.press("Record")
    member.sees(f"{name} beat {opponent}")


def test_a_phone_is_asked_about_a_name_that_another_added_beside_a_lookalike(server, page):
    first, second = Person(page), Person(page.context.browser.new_page())
    record, _ = start_a_ladder(first, server.url)
    for lookalike, name, opponent, other in (("Dana", "Dan A", "Bo", "Cy"), ("王芳", "汪芳", "Di", "Ed")):
        add_a_winner(first, record, lookalike, opponent)
        second.page.goto(record)
        second.page.get_by_label("Side 1, player 1").fill(name)
        second.page.get_by_label("Side 2, player 1").fill(opponent)
        second.page.get_by_label("Side 1", exact=True).check()
        second.press("Record")
        second.sees(f"Nobody is called “{name}”")
        add_a_winner(first, record, name, other)
        second.page.get_by_label(f"Add “{name}” as a new player").check()
        second.press("Record")
        second.sees("Is this the same person?")
        second.page.get_by_label(f"Add another “{name}”, a different person").check()
        second.press("Record")
        second.sees(re.compile(rf"{name} beat {opponent}.*{name}\s+1500 →", re.DOTALL))
