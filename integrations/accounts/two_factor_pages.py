from base64 import b32encode
from typing import Any

import django_otp
from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django_otp.plugins.otp_static.models import StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from integrations import database
from integrations.accounts import two_factor
from integrations.accounts.links import account_page
from integrations.audit import actor_of, audit_account
from integrations.qr_codes import qr_code
from integrations.refusal import UserError


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=20, widget=forms.TextInput({"autocomplete": "one-time-code", "autocapitalize": "none"})
    )

    def __init__(self, request: Any, *, confirmed: bool = True) -> None:
        super().__init__(request.POST or None)
        self._user = request.user
        self._confirmed = confirmed

    def clean_code(self) -> None:
        try:
            self.device = two_factor.check_code(self._user, self.cleaned_data["code"], confirmed=self._confirmed)
        except UserError as error:
            raise forms.ValidationError(error.message) from None


def give_code(request: Any) -> HttpResponse:
    if request.user.is_verified() or not two_factor.is_set_up(request.user):
        return redirect(_next_page(request))
    form = CodeForm(request)
    if not form.is_valid():
        return account_page(request, "code", "Enter your code", form=form)
    _mark_as_verified(request, form.device)
    if not isinstance(form.device, TOTPDevice):
        audit_account(request.user, actor_of(request), "Signed in with a recovery code.")
        if not form.device.token_set.exists():
            # Without a code, they could neither sign in again nor set up a new app.
            messages.info(request, "That was your last recovery code, so here are new ones.")
            return _show_new_codes(request)
    return redirect(_next_page(request))


def manage(request: Any) -> HttpResponse:
    user = request.user
    if not two_factor.is_set_up(user):
        return _set_up(request)
    form = CodeForm(request)
    is_required = two_factor.is_required_of(user)
    if not form.is_valid():
        left = StaticToken.objects.filter(device__user=user).count()
        return account_page(request, "two_factor", "Two-factor sign-in", form=form, left=left, is_required=is_required)
    if "turn_off" not in request.POST:
        return _show_new_codes(request)
    two_factor.turn_off(user, actor=actor_of(request))
    messages.success(request, "Two-factor sign-in is off for your old app.")
    return redirect("admin:two-factor" if is_required else "admin:index")


def _set_up(request: Any) -> HttpResponse:
    user = request.user
    with database.write():
        # The key is tied to this session, so that somebody who saw it in an earlier one cannot use it.
        device = TOTPDevice.objects.filter(user=user, pk=request.session.get("new_device"), confirmed=False).first()
        if device is None:
            TOTPDevice.objects.filter(user=user, confirmed=False).delete()
            device = TOTPDevice.objects.create(user=user, name="Authenticator app", confirmed=False)
            request.session["new_device"] = device.pk
    form = CodeForm(request, confirmed=False)
    if not form.is_valid():
        picture = qr_code(device.config_url, "A QR code for your app")
        key = b32encode(device.bin_key).decode()
        context = {"form": form, "picture": picture, "key": key, "is_required": two_factor.is_required_of(user)}
        return account_page(request, "set_up", "Set up two-factor sign-in", status=200, **context)
    with database.write():
        TOTPDevice.objects.filter(pk=device.pk).update(confirmed=True)
        audit_account(user, actor_of(request), "Turned on two-factor sign-in.")
    _mark_as_verified(request, form.device)
    return _show_new_codes(request)


def _show_new_codes(request: Any) -> HttpResponse:
    codes = two_factor.new_recovery_codes(request.user)
    return account_page(request, "recovery_codes", "Save your recovery codes", codes=codes, next=_next_page(request))


def _mark_as_verified(request: Any, device: Any) -> None:
    request.session.cycle_key()
    django_otp.login(request, device)


def _next_page(request: Any) -> str:
    wanted: str = request.GET.get("next", "")
    return wanted if url_has_allowed_host_and_scheme(wanted, allowed_hosts=None) else reverse("admin:index")
