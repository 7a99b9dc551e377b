import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from integrations.admin.base import shown_time
from integrations.models import Credential
from tests.support.admin import credential_url
from tests.support.lobby import API, match, stored_rows
from tests.support.marks import only_once
from tests.support.pages import form_values, text_of

pytestmark = only_once

ADD = "/admin/integrations/credential/add/"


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
    return staff.post(ADD, form)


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
    assert "nothing was done" in staff.get(rotate(staff, lobby).url).text
    assert lobby.credential.tokens.count() == 1


def test_a_revoked_credential_cannot_be_edited(lobby, staff):
    staff.post(credential_url(lobby, "revoke"))
    refused = staff.post(credential_url(lobby, "change"), {"name": "Again"})
    assert refused.status_code == 403
    assert "This credential has been revoked." in refused.text


def test_the_page_says_why_a_lobby_is_failing(lobby, staff):
    lobby.post("rating/submit", match("a", [{"player": "b", "participation": 2}]))
    assert "sides[1][0].participation must be at most 1." in staff.get(credential_url(lobby, "change")).text


def test_reloading_the_token_page_shows_the_same_token(lobby, staff):
    form = form_values(staff.get(credential_url(lobby, "rotate"))) | {"overlap_hours": 0}
    first, second = (shown_token(staff.post(credential_url(lobby, "rotate"), form)) for _ in range(2))
    assert first == second
    assert works(first)


def test_reloading_after_add_makes_no_second_credential(lobby, staff):
    form = form_values(staff.get(ADD)) | {"name": "EU"}
    assert shown_token(staff.post(ADD, form)) == shown_token(staff.post(ADD, form))
    assert Credential.objects.filter(name="EU").count() == 1


def test_rotating_an_expired_credential_renews_it_for_the_new_token_alone(lobby, staff):
    Credential.objects.update(expires_at=timezone.now() - timedelta(1))
    url = credential_url(lobby, "rotate")
    assert works(shown_token(staff.post(url, form_values(staff.get(url)))))
    assert not works(lobby.token)


def test_rating_scopes_need_an_app(staff):
    form = form_values(staff.get(ADD)) | {"name": "EU", "owner": ""}
    assert "Ratings belong to an app or a server" in staff.post(ADD, form).text


def test_a_credential_without_an_app_can_be_given_one(lobby, organization, staff):
    edit(staff, organization, owner=lobby.owner.pk)
    assert organization.read("rating/seasons")["ok"]


def test_an_old_token_is_shown_and_can_be_ended_early(lobby, staff):
    new = shown_token(rotate(staff, lobby))
    assert "from before a rotation still works, until" in staff.get(credential_url(lobby, "change")).text
    staff.post(credential_url(lobby, "end-old-tokens"))
    assert (works(lobby.token), works(new)) == (False, True)


def expire_in(**time):
    Credential.objects.update(expires_at=timezone.now() + timedelta(**time))
    return Credential.objects.get().expires_at


@pytest.mark.parametrize("hours_left", [-1, 1, 24 * 100])
def test_sending_a_rotation_again_shows_the_same_token_whatever_the_expiry(lobby, staff, hours_left):
    expire_in(hours=hours_left)
    url = credential_url(lobby, "rotate")
    form = form_values(staff.get(url))
    token = shown_token(staff.post(url, form))
    expiry = Credential.objects.get().expires_at
    assert token in staff.post(url, form).text
    assert (works(token), lobby.credential.tokens.count(), Credential.objects.get().expires_at) == (True, 2, expiry)


def test_a_form_that_is_edited_and_sent_again_issues_another_credential(staff):
    form = form_values(staff.get(ADD))
    assert len({shown_token(staff.post(ADD, form | {"name": name})) for name in ("EU", "US")}) == 2


def test_rotating_keeps_the_expiry(lobby, staff):
    expiry, url = expire_in(hours=1), credential_url(lobby, "rotate")
    assert "The credential expires on" in staff.post(url, form_values(staff.get(url))).text
    assert Credential.objects.get().expires_at == expiry


def test_a_later_expiry_is_for_the_new_token_alone(lobby, staff):
    expiry, url = expire_in(hours=1), credential_url(lobby, "rotate")
    staff.post(url, form_values(staff.get(url)) | {"valid_for_days": 90})
    assert round((Credential.objects.get().expires_at - expiry) / timedelta(days=1)) == 90
    assert lobby.credential.tokens.exclude(retires_at=None).get().retires_at == expiry


def test_a_credential_that_expires_while_the_form_is_open_is_not_renewed_without_asking(lobby, staff):
    expire_in(days=100)
    url = credential_url(lobby, "rotate")
    left_open = form_values(staff.get(url))
    expiry = expire_in(hours=-1)
    assert "This credential has expired" in text_of(staff.post(url, left_open))
    assert (Credential.objects.get().expires_at, lobby.credential.tokens.count()) == (expiry, 1)


def test_an_old_token_is_not_said_to_outlast_its_credential(lobby, staff):
    rotate(staff, lobby)
    expiry = expire_in(minutes=5)
    assert f"still works, until {shown_time(expiry)}" in staff.get(credential_url(lobby, "change")).text


def test_a_second_click_on_revoke_says_that_it_is_revoked(lobby, staff):
    pages = [text_of(staff.post(credential_url(lobby, "revoke"), follow=True)) for _ in range(2)]
    assert ["The credential is revoked." in page for page in pages] == [True, True]
