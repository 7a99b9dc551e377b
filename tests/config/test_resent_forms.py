"""A form that is sent twice acts once, and a form that was left open overrules nobody unasked."""

import re
from copy import deepcopy

import pytest
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client
from django_otp.oath import totp
from django_otp.plugins.otp_static.models import StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from integrations.accounts.members import code_of
from integrations.models import Invitation, Nonce
from integrations.times import SECOND
from ratings.models import Correction
from tests.support.admin import match_url
from tests.support.lobby import result, stored_rows
from tests.support.pages import inputs_of, named, text_of

INVITE = "/admin/integrations/invitation/add/"


def double_click(browser, url, **typed):
    """Return the second answer. The browser drops the first one, with its cookies."""
    form = inputs_of(browser.get(url)) | typed
    cookies = deepcopy(browser.cookies)
    browser.post(url, form)
    browser.cookies = cookies
    return browser.post(url, form)


@pytest.fixture
def invitation_form(staff, tenant):
    return inputs_of(staff.get(INVITE)) | {"organization": tenant.pk, "name": "Dana"}


def test_turning_two_factor_on_shows_the_recovery_codes(staff):
    staff.get("/admin/two-factor/")
    answer = double_click(staff, "/admin/two-factor/", code=f"{totp(TOTPDevice.objects.get().bin_key):06}")
    codes = list(StaticToken.objects.values_list("token", flat=True))
    assert [code in answer.text for code in codes] == [True] * 10
    assert codes[0] not in repr(stored_rows()["integrations.Nonce"])
    assert staff.get("/admin/").status_code == 200


def test_an_invitee_is_signed_in(tenant):
    browser, password = Client(enforce_csrf_checks=True), "a long enough phrase"
    url = f"/join/?code={code_of(tenant.invitations.create(name='Dana'))}"
    answer = double_click(browser, url, username="dana", password1=password, password2=password)
    assert "You are now a member" in text_of(browser.get(answer["Location"]))
    assert User.objects.filter(username="dana").count() == 1


def test_one_invitation_is_made_for_each_time_that_the_form_is_opened(staff, tenant):
    for expected in (1, 2):
        double_click(staff, INVITE, organization=tenant.pk, name="Dana")
        assert Invitation.objects.count() == expected


def test_much_later_it_only_says_that_it_was_sent(staff, invitation_form):
    staff.post(INVITE, invitation_form)
    Nonce.objects.update(spent_at=F("spent_at") - 120 * SECOND)
    assert "This form was sent before" in staff.post(INVITE, invitation_form).text
    assert Invitation.objects.count() == 1


def test_another_session_is_not_shown_the_answer(staff, invitation_form, new_lobby, staff_of):
    staff.post(INVITE, invitation_form)
    assert staff_of(new_lobby()).post(INVITE, invitation_form).status_code == 409


def test_a_form_that_was_refused_can_be_sent_again(staff, invitation_form, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("integrations.limits.MAX_INVITATIONS", 0)
        assert staff.post(INVITE, invitation_form).status_code == 200
    assert staff.post(INVITE, invitation_form).status_code == 302


def test_an_amendment_that_was_left_open_asks_before_it_reverses_a_newer_one(lobby, staff):
    ann, bo = ([seat] for seat in named("Ann", "Bo"))
    lobby.play(ann, bo, matchId="m")
    url = match_url("m", "amend")
    form = inputs_of(staff.get(url)) | {"score_0_0": 11, "score_1_0": 3, "reason": "The score."}
    lobby.correct("rating/amend", matchId="m", **result(bo, ann))
    asked = staff.post(url, form)
    assert re.search("has changed since you opened the form.* Bo beat Ann", text_of(asked))
    assert not Correction.objects.filter(job=None).exists()
    assert staff.post(url, inputs_of(asked) | {"reason": "The score."}).status_code == 302
