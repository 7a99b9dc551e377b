"""Two-factor sign-in, on django-otp. Until a user has given their code, they can reach nothing."""

from collections.abc import Callable
from math import ceil
from typing import Any

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timeuntil
from django_otp import DEVICE_ID_SESSION_KEY
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from integrations import database
from integrations.audit import audit_account
from integrations.refusal import UserError

RECOVERY_CODES = 10
APP_CODE_LENGTH = 6


def is_set_up(user: Any) -> bool:
    return bool(TOTPDevice.objects.filter(user=user, confirmed=True).exists())


def is_required_of(user: Any) -> bool:
    strict = user.organizations.filter(requires_two_factor=True, being_deleted=False)
    return bool(settings.REQUIRE_TWO_FACTOR or strict.exists())


def check_code(user: Any, code: str, *, confirmed: bool = True) -> Any:
    """Return the device whose code this is. A code works once, and each wrong one doubles the wait before the next."""
    code = "".join(code.split()).lower()
    model = TOTPDevice if len(code) == APP_CODE_LENGTH else StaticDevice
    with database.write():
        device = model.objects.filter(user=user, confirmed=confirmed).select_for_update().first()
        _, throttle = device.verify_is_allowed() if device else (True, None)
        is_right = device is not None and device.verify_token(code)
    if throttle:
        until = throttle["locked_until"]
        seconds = max(1, ceil((until - timezone.now()).total_seconds()))
        wait = f"{seconds} s" if seconds < 120 else timeuntil(until)
        raise UserError(
            f"There have been too many wrong codes. Try again in {wait}, at {until:%H:%M:%S} UTC on {until:%-d %b %Y}."
        )
    if not is_right:
        raise UserError("That code is wrong, or has already been used.")
    return device


def new_recovery_codes(user: Any) -> list[str]:
    with database.write():
        device, _ = StaticDevice.objects.get_or_create(user=user, defaults={"name": "Recovery codes"})
        device.token_set.all().delete()
        return [device.token_set.create(token=StaticToken.random_token()).token for _ in range(RECOVERY_CODES)]


def turn_off(user: Any, *, actor: str) -> None:
    with database.write():
        if is_set_up(user):
            audit_account(user, actor, f"Turned off two-factor sign-in for {user}.")
        for model in (TOTPDevice, StaticDevice):
            model.objects.filter(user=user).delete()


def require_second_factor(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Send a user who still owes a code to its form. To the ladder pages, they are not signed in."""

    def middleware(request: Any) -> HttpResponse:
        # Without a cookie, this avoids reading the session, which would make a public page vary by cookie.
        owed = _page_owed(request) if settings.SESSION_COOKIE_NAME in request.COOKIES else None
        if owed and not request.path.startswith(reverse("admin:index")) and request.path != reverse("join"):
            request.user = AnonymousUser()
        elif owed and request.path not in _allowed_meanwhile(owed):
            return redirect_to_login(request.get_full_path(), reverse(owed))
        return get_response(request)

    return middleware


def _page_owed(request: Any) -> str | None:
    user = request.user
    if not user.is_authenticated or (DEVICE_ID_SESSION_KEY in request.session and user.is_verified()):
        return None
    if is_set_up(user):
        return "admin:two-factor-code"
    return "admin:two-factor" if is_required_of(user) else None


def _allowed_meanwhile(owed: str) -> list[str]:
    # A first run's password has to be changed before anything else, even before the app is set up.
    before_setting_up = ["admin:password_change", "admin:password_change_done"] if owed == "admin:two-factor" else []
    return [reverse(name) for name in (owed, "admin:logout", "admin:jsi18n", *before_setting_up)]
