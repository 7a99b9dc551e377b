"""Two-factor sign-in."""

from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client
from django_otp.oath import totp
from django_otp.plugins.otp_static.models import StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from integrations.models import Organization
from tests.support.marks import only_once
from tests.support.pages import home

pytestmark = only_once

SET_UP, CODE = "/admin/two-factor/", "/admin/two-factor/code/"


@pytest.fixture(autouse=True)
def _no_drift(settings):
    """A code that is sent across the end of its 30 seconds would otherwise shift the window for the next."""
    settings.OTP_TOTP_SYNC = False


def app_code(steps_ahead=0):
    return {"code": f"{totp(TOTPDevice.objects.get().bin_key, drift=steps_ahead):06}"}


@pytest.fixture
def recovery_codes(staff):
    assert "<svg" in staff.get(SET_UP).text
    return staff.post(SET_UP, app_code()).context["codes"]


@pytest.fixture
def sign_in(tenant, staff):
    def with_the_password():
        browser = Client()
        browser.force_login(tenant.staff.get())
        return browser

    return with_the_password


def test_a_password_alone_opens_nothing(lobby, staff, recovery_codes, sign_in):
    assert [staff.get(url).status_code for url in ("/admin/", home(lobby))] == [200, 200]
    browser = sign_in()
    assert browser.get(home(lobby)).status_code == 404
    for url in ("/admin/", "/admin/ratings/player/", SET_UP, "/admin/password_change/", "/join/"):
        assert browser.post(url).url.startswith(CODE)
    assert browser.post(f"{CODE}?next=/admin/ratings/player/", app_code(1)).url == "/admin/ratings/player/"
    assert browser.get(home(lobby)).status_code == 200


def test_each_code_works_once(recovery_codes, sign_in):
    for code in ({"code": f" {recovery_codes[0].upper()}"}, app_code(1)):
        assert [sign_in().post(CODE, code).status_code for _ in range(2)] == [302, 200]


def test_guessing_is_slowed_down(recovery_codes, sign_in, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 600
    browser = sign_in()
    assert "That code is wrong" in browser.post(CODE, app_code(9)).text
    until = TOTPDevice.objects.get().throttling_failure_timestamp + timedelta(minutes=10)
    assert f"Try again in 9\xa0minutes, at {until:%H:%M:%S} UTC" in browser.post(CODE, app_code(1)).text


def test_it_leads_nobody_to_another_site(recovery_codes, sign_in):
    assert sign_in().post(f"{CODE}?next=//example.com/", app_code(1)).url == "/admin/"


@pytest.mark.parametrize("by", ["the organization", "the host"])
def test_it_can_be_required(lobby, staff, settings, by):
    settings.REQUIRE_TWO_FACTOR = by == "the host"
    Organization.objects.update(requires_two_factor=by == "the organization")
    assert (staff.get("/admin/").url, staff.get(home(lobby)).status_code) == (f"{SET_UP}?next=/admin/", 404)
    staff.get(SET_UP)
    codes = staff.post(SET_UP, app_code()).context["codes"]
    assert staff.get("/admin/").status_code == 200
    staff.post(SET_UP, {"code": codes[0], "turn_off": "yes"})
    assert staff.get("/admin/").status_code == 302


def test_changing_it_takes_a_code(staff, recovery_codes, sign_in):
    staff.post(SET_UP, {"turn_off": "yes"})
    new_codes = staff.post(SET_UP, {"code": recovery_codes[0]}).context["codes"]
    assert sign_in().post(CODE, {"code": new_codes[0]}).status_code == 302
    assert sign_in().post(CODE, {"code": recovery_codes[1]}).status_code == 200


@pytest.mark.parametrize("by", ["a command", "a superuser"])
def test_a_locked_out_user_is_let_back_in(tenant, recovery_codes, sign_in, admin_client, by):
    user = tenant.staff.get()
    if by == "a command":
        call_command("unlock", user.username, stdout=StringIO())
    else:
        admin_client.post(f"/admin/auth/user/{user.pk}/reset-two-factor/")
    assert sign_in().get("/admin/").status_code == 200


def test_the_last_recovery_code_brings_new_ones(recovery_codes, sign_in):
    StaticToken.objects.exclude(token=recovery_codes[0]).delete()
    page = sign_in().post(CODE, {"code": recovery_codes[0]})
    assert "That was your last recovery code" in page.text
    assert sign_in().post(CODE, {"code": page.context["codes"][0]}).status_code == 302
