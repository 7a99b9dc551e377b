from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from integrations.addresses import public_url
from integrations.admin.base import TenantAdmin, TenantFilter, admin_page, admin_url, shown_time
from integrations.admin.tools import Tool
from integrations.api.refusal_log import latest_of_each_kind
from integrations.audit import Topic
from integrations.credentials import (
    end_old_tokens,
    last_contact,
    mint_token,
    revoke_credential,
    rotate_credential,
)
from integrations.first_match import first_match_lines
from integrations.models import Credential, RefusedRequest, Role, Scope


def show_token(request: HttpRequest, credential: Credential, token: str) -> HttpResponse:
    """Show the token in the response to the POST itself, because a redirect would mean storing it somewhere."""
    url = public_url(request, "/").rstrip("/")
    playlists = credential.owner.playlists.filter(being_deleted=False).order_by("name") if credential.owner else []
    context: dict[str, Any] = {"title": "Copy this token now", "token": token, "url": url, "playlists": playlists}
    context |= {"first_match": first_match_lines(url, token), "is_unused": not hasattr(credential, "usage")}
    return admin_page(request, "admin/token.html", credential, **context)


class FirstRequest(Tool):
    """The note on a new token's page, which that page's script asks for again and again."""

    role = Role.OWNER
    slug = "first-request"
    title = "Its first request"
    template = "admin/panels/first_request.html"

    def is_valid(self) -> bool:
        return False

    def progress(self) -> dict[str, Any]:
        credential = self.target
        playlists = credential.owner.playlists.filter(being_deleted=False) if credential.owner else None
        return {
            "has_arrived": hasattr(credential, "usage"),
            "refusal": credential.refusals.first(),
            "playlist": playlists and playlists.order_by("-created_at").first(),
        }


class LiveCredentialTool(Tool):
    @classmethod
    def applies_to(cls, target: Credential) -> bool:
        return target.revoked_at is None


class Rotate(LiveCredentialTool):
    """Issue a new token for this credential. The old one keeps working for as long as you choose."""

    role = Role.OWNER
    slug = "rotate"
    title = "Rotate"
    button = "Rotate"
    overlap_hours = forms.FloatField(
        min_value=0, max_value=24 * 90, initial=24, help_text="Enter 0 to stop the old token at once."
    )
    valid_for_days = forms.IntegerField(min_value=1, max_value=3650, required=False)

    def prepare(self) -> None:
        days = self.fields["valid_for_days"]
        if self.target.status == "expired":
            del self.fields["overlap_hours"]
            days.required = True
            days.initial = 365
        elif self.target.expires_at:
            days.help_text = (
                f"Leave empty to keep the expiry, {shown_time(self.target.expires_at)}. "
                "The old token stops working by then in either case."
            )
        else:
            del self.fields["valid_for_days"]

    @property
    def intro(self) -> str:
        if self.target.status == "expired":
            return "This credential has expired. Renew it, with a new token."
        return super().intro

    def run(self) -> HttpResponse:
        days = self.cleaned_data.get("valid_for_days")
        token = rotate_credential(
            self.target,
            overlap=timedelta(hours=self.cleaned_data.get("overlap_hours", 0)),
            valid_for=timedelta(days=days) if days else None,
        )
        self.log(f"Rotated, with a new expiry of {shown_time(self.target.expires_at)}." if days else "Rotated.")
        return show_token(self.request, self.target, token)


class EndOldTokens(LiveCredentialTool):
    """Stop the tokens from before the last rotation now, and keep only the newest."""

    role = Role.OWNER
    slug = "end-old-tokens"
    title = "End old tokens"
    button = "End them now"
    already_done = "No token from before the last rotation works now."

    @classmethod
    def applies_to(cls, target: Credential) -> bool:
        return super().applies_to(target) and target.tokens.filter(retires_at__gt=timezone.now()).exists()

    def run(self) -> HttpResponse:
        end_old_tokens(self.target)
        self.log("Ended its old tokens.")
        messages.success(self.request, self.already_done)
        return redirect(admin_url(self.target))


class Revoke(LiveCredentialTool):
    """Every token of this credential stops working at once. This cannot be undone."""

    role = Role.OWNER
    slug = "revoke"
    is_dangerous = True
    title = "Revoke"
    button = "Revoke for good"
    already_done = "The credential is revoked."

    def run(self) -> HttpResponse:
        revoke_credential(self.target)
        self.log("Revoked.")
        messages.success(self.request, self.already_done)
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

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if expiry := self.fields.get("expires_at"):
            for widget, part in zip(expiry.widget.widgets, ("Date", "Time"), strict=True):
                widget.attrs["aria-label"] = f"{part} of the expiry"

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        is_new_expiry = "expires_at" in self.changed_data
        if is_new_expiry and data.get("expires_at") and data["expires_at"] <= timezone.now():
            self.add_error("expires_at", "This is in the past. To end a credential now, revoke it.")
        needs_owner = {Scope.RATING_READ, Scope.RATING_WRITE} & set(data.get("scopes", "").split())
        if needs_owner and "owner" in data and data["owner"] is None:
            self.add_error(
                "owner", "Ratings belong to an app or a server. Choose one, or untick RATING_READ and RATING_WRITE."
            )


@admin.register(Credential)
class CredentialAdmin(TenantAdmin):
    view_role = Role.OWNER
    change_role = Role.OWNER
    audit_topic = Topic.CREDENTIALS
    allowed_actions = {"add", "change"}
    form = CredentialForm
    tools = [Rotate, EndOldTokens, Revoke, FirstRequest]
    fields = ["name", "organization", "owner", "scopes", "rate_limit", "expires_at", "allowed_addresses"]
    list_display = ["name", "owner", "status", "last_contact", "expires_at", "scopes"]
    list_filter = [("organization", TenantFilter), ("owner", TenantFilter)]
    list_select_related = ["organization", "owner__organization", "owner__app", "usage"]
    search_fields = ["name"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [*self.fields, "status", "last_contact"] if obj else list(self.fields)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj is None:
            return []
        # A credential without an owner can still be given one. Changing the owner would hand it other ratings.
        return ["organization", "status", "last_contact", *(["owner"] if obj.owner_id else [])]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_foreignkey(db_field, request, **kwargs)
        if db_field.name == "owner":
            field.empty_label = "None: the organization as a whole"
        return field

    def why_read_only(self, obj: Credential) -> str:
        return "This credential has been revoked."

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.revoked_at)

    def last_contact(self, credential: Credential) -> str:
        admitted_at = credential.usage.seen_at if hasattr(credential, "usage") else None
        seen = last_contact(admitted_at, credential.refusals.values_list("at", flat=True).first())
        return shown_time(seen) if seen else "never"

    def response_add(self, request: Any, obj: Credential, post_url_continue: Any = None) -> HttpResponse:
        return show_token(request, obj, mint_token(obj))

    def links(self, request: HttpRequest, obj: Credential) -> list[tuple[str, str]]:
        return [(title, url) for title, url in super().links(request, obj) if title != FirstRequest.title]

    def panel(self, request: HttpRequest, obj: Credential) -> dict[str, Any]:
        now = timezone.now()
        overlaps = obj.tokens.filter(retires_at__gt=now).order_by("retires_at").values_list("retires_at", flat=True)
        old_token_ends = [obj.limit_to_expiry(end) for end in overlaps if end]
        return {
            "panel_template": "admin/panels/credential.html",
            "old_token_ends": old_token_ends if obj.status not in ("revoked", "expired") else [],
            "refusals": latest_of_each_kind(obj.refusals.all()),
        }


@admin.register(RefusedRequest)
class RefusedRequestAdmin(TenantAdmin):
    view_role = Role.OWNER
    list_display = ["at", "reason", "credential", "route", "status", "address"]
    list_filter = [("credential__owner", TenantFilter), ("credential", TenantFilter), "code"]
    search_fields = ["reason"]
