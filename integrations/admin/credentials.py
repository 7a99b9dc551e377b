from datetime import UTC, datetime, timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from integrations.admin.base import TenantAdmin, TenantFilter, Tool, admin_page, admin_url, shown_time
from integrations.credentials import mint_token, revoke_credential, rotate_credential
from integrations.models import Credential, RefusedRequest, Scope

REFUSALS_SHOWN = 25


def show_token(request: HttpRequest, credential: Credential, token: str) -> HttpResponse:
    """In the answer to the POST itself: a redirect would mean storing the token somewhere."""
    url = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    return admin_page(request, "admin/token.html", credential, title="Copy this token now", token=token, url=url)


class LiveCredentialTool(Tool):
    @classmethod
    def suits(cls, target: Credential) -> bool:
        return target.revoked_at is None

    def log(self, message: str) -> None:
        admin.site.get_model_admin(Credential).log_change(self.request, self.target, message)


class Rotate(LiveCredentialTool):
    """Issue a new token for this credential. The old one keeps working for as long as you choose."""

    slug, title, button = "rotate", "Rotate", "Rotate"
    overlap_hours = forms.FloatField(min_value=0, max_value=24 * 90, initial=24, help_text="0 ends it at once.")

    def run(self) -> HttpResponse:
        token = rotate_credential(self.target, overlap=timedelta(hours=self.cleaned_data["overlap_hours"]))
        self.log("Rotated.")
        return show_token(self.request, self.target, token)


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


@admin.register(Credential)
class CredentialAdmin(TenantAdmin):
    may = {"add", "change"}
    form = CredentialForm
    tools = [Rotate, Revoke]
    fields = ["name", "organization", "owner", "scopes", "rate_limit", "expires_at", "allowed_addresses"]
    list_display = ["name", "organization", "owner", "scopes", "status", "expires_at", "last_contact"]
    list_filter = [("organization", TenantFilter), ("owner", TenantFilter)]
    list_select_related = ["organization", "owner__organization", "owner__app", "usage"]
    search_fields = ["name"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [*self.fields, *(["status", "last_contact"] if obj else [])]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["organization", "owner", "status", "last_contact"] if obj else []

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.revoked_at)

    def last_contact(self, credential: Credential) -> str:
        usage = getattr(credential, "usage", None)
        return shown_time(datetime.fromtimestamp(usage.seen_at, UTC)) if usage else "never"

    def response_add(self, request: HttpRequest, obj: Credential, post_url_continue: Any = None) -> HttpResponse:
        return show_token(request, obj, mint_token(obj))

    def panel(self, request: HttpRequest, obj: Credential) -> dict[str, Any]:
        return {"panel_template": "admin/panels/refusals.html", "refusals": obj.refusals.all()[:REFUSALS_SHOWN]}


@admin.register(RefusedRequest)
class RefusedRequestAdmin(TenantAdmin):
    list_display = ["at", "credential", "route", "status", "reason", "address"]
    list_filter = [("credential__owner", TenantFilter), ("credential", TenantFilter), "code"]
    search_fields = ["reason"]
