"""What the admin says of a season's close, of a printout and of times."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from integrations.models import Credential
from playlists.models import Visibility
from playlists.sharing import set_visibility
from ratings.models import Entry
from tests.support.admin import match_url, playlist_url
from tests.support.marks import only_once
from tests.support.pages import home, newcomer, text_of

pytestmark = only_once


def test_the_close_form_and_the_how_page_say_what_the_reset_does(new_lobby, staff_of):
    lobby = new_lobby(model="margin_league", seasonBand=[1000, 3000], regularGames=2)
    staff = staff_of(lobby)
    for url in (playlist_url(lobby, "close-season"), home(lobby) + "how/"):
        text = text_of(staff.get(url))
        assert "2 or more games" in text
        assert "the lowest rating becomes 1000 and the highest 3000" in text
        assert "This can widen the gaps between players, or narrow them." in text


def test_the_close_form_says_when_there_is_no_reset(lobby, staff):
    assert "Ratings carry over." in text_of(staff.get(playlist_url(lobby, "close-season")))


def test_no_form_promises_that_a_reset_narrows_the_field(lobby, staff):
    for url in ("/admin/ratings/recordinglink/start-club/", playlist_url(lobby, "change")):
        assert not re.search("drawn together|field together", text_of(staff.get(url)))


def test_the_popup_for_a_playlist_promises_no_next_page(staff):
    text = text_of(staff.get("/admin/playlists/playlist/add/?_popup=1"))
    assert "After you save, you can change them under Settings." in text


@pytest.mark.parametrize("visibility", [Visibility.PRIVATE, Visibility.UNLISTED])
def test_a_printout_says_why_it_has_no_code_for_the_ladder(lobby, staff, visibility):
    set_visibility(lobby.playlist(), visibility)
    link = lobby.playlist().recording_links.create(name="Hall")
    text = text_of(staff.get(f"/admin/ratings/recordinglink/{link.pk}/change/"))
    assert ("This ladder is private, so there is no code" in text) == (visibility == Visibility.PRIVATE)


def test_the_home_page_gives_the_time_of_an_expiry(lobby, staff):
    expiry = timezone.now() + timedelta(minutes=40)
    Credential.objects.update(expires_at=expiry)
    assert f"expires on {expiry.day} {expiry:%b %Y, %H:%M} UTC." in text_of(staff.get("/admin/"))


def test_a_matchs_page_has_one_format_and_one_zone(new_lobby, staff_of):
    lobby = new_lobby(timeZone="Asia/Tokyo")
    staff = staff_of(lobby)
    form = {**newcomer("player_0_0", "Ann"), **newcomer("player_1_0", "Bo"), "winner": "1"}
    staff.post(playlist_url(lobby, "record"), form)
    match_id = Entry.objects.get().match_id
    lobby.correct("rating/void", matchId=match_id)
    text = text_of(staff.get(match_url(match_id, "change")))
    assert len(re.findall(r"\d \w{3} \d{4}, \d\d:\d\d JST", text)) >= 3
    assert not re.search(r"[ap]\.m\.|\d UTC", text)
