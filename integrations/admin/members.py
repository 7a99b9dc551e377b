from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from integrations import database
from integrations.accounts import members, two_factor
from integrations.accounts.links import ROLES_IN_WORDS, invitation_link
from integrations.admin.base import TenantAdmin, TenantFilter, admin_url, shown_time
from integrations.admin.tools import Tool
from integrations.audit import Topic, actor_of
from integrations.models import Invitation, Membership, Role
from integrations.tenancy import has_role

ROLE_CHOICES = list(ROLES_IN_WORDS.items())


class ChangeRole(Tool):
    """The new role applies at once. If an owner loses that role, all waiting invitations are revoked."""

    role = Role.OWNER
    slug = "role"
    title = "Change their role"
    button = "Change it"
    new_role = forms.ChoiceField(label="Role", choices=ROLE_CHOICES, widget=forms.RadioSelect)

    already_done = "That is the organization's last owner. Give it another owner first."

    @classmethod
    def applies_to(cls, target: Membership) -> bool:
        return not members.is_last_owner(target)

    def prepare(self) -> None:
        self.fields["new_role"].initial = self.target.role

    def describe_change(self) -> str:
        return f"{self.target} now has the role of {self.target.role}."

    def change_to(self, role: str | None, message: str) -> HttpResponse:
        members.change_role(self.target, role, actor=actor_of(self.request))
        messages.success(self.request, message)
        is_themselves = self.target.user == self.request.user
        return redirect("admin:index" if is_themselves else "admin:integrations_membership_changelist")

    def run(self) -> HttpResponse:
        role = self.cleaned_data["new_role"]
        return self.change_to(role, f"{self.target} now has the role of {role}.")


class Remove(ChangeRole):
    """They lose their access at once, even if they are signed in. They keep their account.

    If they are an owner, all waiting invitations are revoked. They may have copied tokens, webhooks' secrets or
    recording links, so replace those too if you do not trust them.
    """

    role = Role.OWNER
    slug = "remove"
    title = "Remove"
    button = "Remove them"

    def prepare(self) -> None:
        del self.fields["new_role"]

    def run(self) -> HttpResponse:
        return self.change_to(None, f"{self.target} is no longer a member of {self.target.organization}.")


@admin.register(Membership)
class MembershipAdmin(TenantAdmin):
    """Only a superuser can add a member without an invitation, because the form lists every user."""

    view_role = Role.OWNER
    audit_topic = Topic.MEMBERS
    allowed_actions = {"add"}
    tools = [ChangeRole, Remove]
    list_display = ["__str__", "organization", "role", "has_two_factor", "last_signed_in"]
    list_filter = [("organization", TenantFilter), "role"]
    list_select_related = ["user", "organization"]
    search_fields = ["user__username"]
    change_list_template = "admin/member_list.html"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"may_invite": has_role(request, Role.OWNER)})

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return ["organization", "role", "has_two_factor", "last_signed_in"] if obj else ["organization", "user", "role"]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "user":
            return db_field.formfield(queryset=User.objects.order_by("username"))
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    @admin.display(description="two-factor sign-in")
    def has_two_factor(self, membership: Membership) -> str:
        return "On" if two_factor.is_set_up(membership.user) else "Off"

    def last_signed_in(self, membership: Membership) -> str:
        user = membership.user
        if not user.is_active:
            return "The account is inactive."
        return shown_time(user.last_login) if user.last_login else "never"


class Revoke(Tool):
    """The link stops working at once."""

    role = Role.OWNER
    slug = "revoke"
    title = "Revoke"
    button = "Revoke it"
    already_done = "The link no longer works."

    @classmethod
    def applies_to(cls, target: Invitation) -> bool:
        return target.status == "waiting"

    def run(self) -> HttpResponse:
        with database.write():
            members.lock(self.target.organization_id)
            if Invitation.objects.filter(pk=self.target.pk, used_by=None).update(revoked_at=timezone.now()):
                self.log("Revoked.")
        messages.success(self.request, self.already_done)
        return redirect(admin_url(self.target))


class InvitationForm(forms.ModelForm):  # type: ignore[type-arg]
    role = forms.ChoiceField(choices=ROLE_CHOICES, widget=forms.RadioSelect, initial=Role.MODERATOR)


@admin.register(Invitation)
class InvitationAdmin(TenantAdmin):
    view_role = change_role = Role.OWNER
    audit_topic = Topic.MEMBERS
    allowed_actions = {"add"}
    form = InvitationForm
    tools = [Revoke]
    list_display = ["name", "organization", "role", "state", "created_at"]
    list_filter = [("organization", TenantFilter)]
    list_select_related = ["organization", "used_by"]
    search_fields = ["name"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return ["organization", "name", "role", *(["state"] if obj else [])]

    def state(self, invitation: Invitation) -> str:
        return f"Used by {invitation.used_by}" if invitation.used_by else invitation.status.capitalize()

    def added_message(self, obj: Invitation) -> str:
        return "The invitation is made. Ladderkeep sends no mail, so pass its link on yourself."

    def links(self, request: HttpRequest, obj: Invitation) -> list[tuple[str, str]]:
        return [*super().links(request, obj), ("Members", reverse("admin:integrations_membership_changelist"))]

    def panel(self, request: HttpRequest, obj: Invitation) -> dict[str, Any]:
        link = invitation_link(request, obj) if obj.status == "waiting" else None
        return {"lead_template": "admin/panels/link.html", "link": link, "recipient": obj, "link_ends": obj.expires_at}
