import re

import pytest
from django.test import Client

from tests.support.admin import credential_url
from tests.support.lobby import API, match, stored_rows


def works(token):
    return Client().get(API + "me", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def shown_token(response):
    return re.search("tmci_[0-9a-f]+", response.text)[0]


@pytest.fixture
def issued(lobby, staff):
    form = {
        "name": "EU lobby",
        "organization": lobby.owner.organization_id,
        "owner": lobby.owner.pk,
        "scopes": ["RATING_READ"],
        "rate_limit": 60,
    }
    return staff.post("/admin/integrations/credential/add/", form)


def edit(staff, lobby, **fields):
    form = {"name": "Lobby", "scopes": ["RATING_READ"], "rate_limit": 0, **fields}
    return staff.post(credential_url(lobby, "change"), form)


def rotate(staff, lobby):
    return staff.post(credential_url(lobby, "rotate"), {"overlap_hours": 1})


def test_a_new_credential_shows_a_working_token(issued):
    assert works(shown_token(issued))


def test_a_new_token_comes_with_a_curl_line(issued):
    token = shown_token(issued)
    assert f"curl -sS http://testserver/api/integration/v1/me -H 'Authorization: Bearer {token}'" in issued.text


def test_a_new_token_is_kept_nowhere(issued):
    assert "no-store" in issued["Cache-Control"]
    assert shown_token(issued) not in repr(stored_rows()) + str(issued.cookies)


def test_a_bad_network_is_refused(lobby, staff):
    assert "does not appear to be an IPv4 or IPv6 network" in edit(staff, lobby, allowed_addresses="127.0.0.1/33").text


def test_an_edit_holds_at_once(lobby, staff):
    assert edit(staff, lobby, allowed_addresses="127.0.0.0/8").status_code == 302
    assert lobby.read("me")["scopes"] == ["RATING_READ"]


def test_both_tokens_work_after_a_rotation(lobby, staff):
    new = shown_token(rotate(staff, lobby))
    assert works(new)
    assert works(lobby.token)


def test_opening_the_revoke_page_revokes_nothing(lobby, staff):
    staff.get(credential_url(lobby, "revoke"))
    assert works(lobby.token)


def test_revoking_stops_every_token(lobby, staff):
    new = shown_token(rotate(staff, lobby))
    staff.post(credential_url(lobby, "revoke"))
    assert not works(new)
    assert not works(lobby.token)


def test_a_revoked_credential_cannot_be_rotated(lobby, staff):
    staff.post(credential_url(lobby, "revoke"))
    assert rotate(staff, lobby).status_code == 404


def test_a_revoked_credential_cannot_be_edited(lobby, staff):
    staff.post(credential_url(lobby, "revoke"))
    assert staff.post(credential_url(lobby, "change"), {"name": "Again"}).status_code == 403


def test_the_page_says_why_a_lobby_is_failing(lobby, staff):
    lobby.post("rating/submit", match("a", [{"player": "b", "participation": 2}]))
    assert "sides[1][0].participation must be at most 1." in staff.get(credential_url(lobby, "change")).text
