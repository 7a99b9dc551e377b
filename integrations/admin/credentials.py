import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from integrations import database
from integrations.addresses import public_url
from integrations.admin.base import TenantAdmin, TenantFilter, Tool, admin_page, admin_url, shown_time
from integrations.credentials import (
    end_old_tokens,
    last_contact,
    mint_token,
    revoke_credential,
    rotate_credential,
    token_digest,
    token_for,
)
from integrations.models import Credential, RefusedRequest, Scope, Token

REFUSALS_SHOWN = 25


def show_token(request: HttpRequest, credential: Credential, token: str) -> HttpResponse:
    """In the answer to the POST itself: a redirect would mean storing the token somewhere."""
    url = public_url(request, "/").rstrip("/")
    playlists = credential.owner.playlists.filter(being_deleted=False).order_by("name") if credential.owner else []
    context = {"title": "Copy this token now", "token": token, "url": url, "playlists": playlists}
    return admin_page(request, "admin/token.html", credential, **context)


@contextmanager
def issuing(request: Any) -> Iterator[tuple[str, HttpResponse | None]]:
    """The token of this sending of a form, and the answer if it was sent before, as by a reload or a double click."""
    form_id = request.POST.get("_form_id", "")
    token = token_for(f"{request.user.pk} {request.path} {form_id if len(form_id) >= 32 else secrets.token_hex(16)}")
    with database.write():
        User.objects.select_for_update().get(pk=request.user.pk)
        issued = Token.objects.filter(digest=token_digest(token)).select_related("credential").first()
        if issued is None:
            yield token, None
        elif issued.retires_at or issued.credential.revoked_at:
            messages.warning(request, "That form was sent before, and its token has since been replaced or revoked.")
            yield token, redirect(admin_url(issued.credential))
        else:
            yield token, show_token(request, issued.credential, token)


class LiveCredentialTool(Tool):
    @classmethod
    def suits(cls, target: Credential) -> bool:
        return target.revoked_at is None


class Rotate(LiveCredentialTool):
    """Issue a new token for this credential. The old one keeps working for as long as you choose."""

    slug, title, button = "rotate", "Rotate", "Rotate"
    overlap_hours = forms.FloatField(min_value=0, max_value=24 * 90, initial=24, help_text="0 ends it at once.")

    def prepare(self) -> None:
        if self.target.status == "expired":
            # Nor does renewing bring the old token back to life.
            del self.fields["overlap_hours"]
        if self.target.status != "active":
            self.fields["valid_for_days"] = forms.IntegerField(
                min_value=1,
                max_value=3650,
                initial=365,
                required=False,
                help_text=f"In place of its expiry on {shown_time(self.target.expires_at)}. Empty is for good.",
            )

    @property
    def intro(self) -> str:
        return (
            "This credential has expired. Renew it, with a new token."
            if self.target.status == "expired"
            else super().intro
        )

    def run(self) -> HttpResponse:
        with issuing(self.request) as (token, earlier):
            if earlier:
                return earlier
            if "valid_for_days" in self.fields:
                days = self.cleaned_data["valid_for_days"]
                Credential.objects.filter(pk=self.target.pk).update(
                    expires_at=days and timezone.now() + timedelta(days)
                )
            rotate_credential(
                self.target, overlap=timedelta(hours=self.cleaned_data.get("overlap_hours", 0)), token=token
            )
            self.log("Rotated.")
            return show_token(self.request, self.target, token)


class EndOldTokens(LiveCredentialTool):
    """Stop the tokens from before the last rotation now, and keep only the newest."""

    slug, title, button = "end-old-tokens", "End old tokens", "End them now"

    @classmethod
    def suits(cls, target: Credential) -> bool:
        return super().suits(target) and target.tokens.filter(retires_at__gt=timezone.now()).exists()

    def run(self) -> HttpResponse:
        end_old_tokens(self.target)
        self.log("Ended its old tokens.")
        messages.success(self.request, "Only the newest token works now.")
        return redirect(admin_url(self.target))


class Revoke(LiveCredentialTool):
    """Every token of this credential stops working, at once and for good."""

    slug, title, button = "revoke", "Revoke", "Revoke for good"

    def run(self) -> HttpResponse:
        revoke_credential(self.target)
        self.log("Revoked.")
        messages.success(self.request, "The credential is revoked.")
        return redirect(admin_url(self.target))


class ScopesField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def prepare_value(self, value: Any) -> Any:
        return value.split() if isinstance(value, str) else value

    def clean(self, value: Any) -> str:
        return " ".join(sorted(super().clean(value)))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class CredentialForm(forms.ModelForm):  # type: ignore[type-arg]
    scopes = ScopesField(
        choices=Scope.choices, initial="RATING_READ RATING_WRITE", help_text="No scope implies another."
    )

    def clean(self) -> None:
        super().clean()
        data, is_new_expiry = self.cleaned_data, "expires_at" in self.changed_data
        if is_new_expiry and data.get("expires_at") and data["expires_at"] <= timezone.now():
            self.add_error("expires_at", "This is in the past. To end a credential now, revoke it.")
        if (
            "owner" in data
            and data["owner"] is None
            and {Scope.RATING_READ, Scope.RATING_WRITE} & set(data.get("scopes", "").split())
        ):
            self.add_error(
                "owner", "Ratings belong to an app or a server. Choose one, or untick RATING_READ and RATING_WRITE."
            )


@admin.register(Credential)
class CredentialAdmin(TenantAdmin):
    may = {"add", "change"}
    form = CredentialForm
    tools = [Rotate, EndOldTokens, Revoke]
    fields = ["name", "organization", "owner", "scopes", "rate_limit", "expires_at", "allowed_addresses"]
    list_display = ["name", "owner", "status", "last_contact", "expires_at", "scopes"]
    list_filter = [("organization", TenantFilter), ("owner", TenantFilter)]
    list_select_related = ["organization", "owner__organization", "owner__app", "usage"]
    search_fields = ["name"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [*self.fields, *(["status", "last_contact"] if obj else [])]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # One that was left without an app can still be given one. Otherwise a move would hand it other ratings.
        return ["organization", *(["owner"] if obj.owner_id else []), "status", "last_contact"] if obj else []

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_foreignkey(db_field, request, **kwargs)
        if db_field.name == "owner":
            field.empty_label = "None: the organization as a whole"
        return field

    def why_read_only(self, obj: Credential) -> str:
        return "This credential has been revoked."

    def add_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return super().add_view(request, *args, **kwargs)
        with issuing(request) as (request.new_token, earlier):
            return earlier or super().add_view(request, *args, **kwargs)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.revoked_at)

    def last_contact(self, credential: Credential) -> str:
        usage = getattr(credential, "usage", None)
        seen = last_contact(usage and usage.seen_at, credential.refusals.values_list("at", flat=True).first())
        return shown_time(seen) if seen else "never"

    def response_add(self, request: Any, obj: Credential, post_url_continue: Any = None) -> HttpResponse:
        return show_token(request, obj, mint_token(obj, request.new_token))

    def panel(self, request: HttpRequest, obj: Credential) -> dict[str, Any]:
        old_tokens = obj.tokens.filter(retires_at__gt=timezone.now()).order_by("retires_at")
        return {
            "panel_template": "admin/panels/credential.html",
            "old_tokens": old_tokens if obj.status not in ("revoked", "expired") else [],
            "refusals": obj.refusals.all()[:REFUSALS_SHOWN],
        }


@admin.register(RefusedRequest)
class RefusedRequestAdmin(TenantAdmin):
    list_display = ["at", "reason", "credential", "route", "status", "address"]
    list_filter = [("credential__owner", TenantFilter), ("credential", TenantFilter), "code"]
    search_fields = ["reason"]
