"""A club night on two phones at once."""

import pytest
from playwright.sync_api import expect

from tests.live.test_club_in_a_browser import Person
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]

ADD_LINK = """
from playlists.models import Playlist
print(Playlist.objects.get(slug={!r}).recording_links.create(name="Hall").secret)
"""


def test_a_night_on_two_phones(server, api, browser):
    secret = server.instance.run("shell", "-v0", "-c", ADD_LINK.format(api.playlist)).stdout.strip()
    host, guest = (Person(browser.new_context(viewport={"width": 360, "height": 740}).new_page()) for _ in range(2))
    guest.page.clock.install()
    host.page.goto(f"{server.url}/record/{secret}/")
    host.click("Run a club night")
    for name in ("Night Ann", "Night Bo", "Night Cy"):
        host.pick("Somebody else", name, f"Add “{name}” as a new player")
        host.press("Add, and add another")
    host.press("Save")
    guest.page.goto(f"{server.url}/record/{secret}/")
    guest.click("Tonight's rounds")

    host.press("Draw the first round")
    guest.page.clock.fast_forward(6000)
    expect(guest.page.locator(".fixtures")).to_have_text(
        host.page.locator(".fixtures").inner_text(), use_inner_text=True
    )
    guest.click("against")
    guest.page.get_by_label("Side 1, score").fill("11")
    guest.page.get_by_label("Side 2, score").fill("7")
    guest.press("Record")
    guest.click("Back to tonight's rounds")

    # The host's page is still that of round 1.
    guest.press("Next round")
    host.press("Next round")
    for phone in (host, guest):
        phone.sees("Round 2")
        phone.sees("1–0–0")
        phone.page.context.close()
