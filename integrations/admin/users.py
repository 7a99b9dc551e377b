from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django_otp.plugins.otp_static.admin import StaticDevice
from django_otp.plugins.otp_totp.admin import TOTPDevice

from integrations import database
from integrations.accounts import two_factor
from integrations.accounts.links import password_link
from integrations.accounts.members import check_is_not_the_last_owner, revoke_waiting_invitations
from integrations.admin.base import HasTools, admin_page, admin_url, in_words
from integrations.admin.stale_forms import GuardsAgainstStaleForms
from integrations.admin.tools import Tool
from integrations.audit import actor_of, audit_account
from integrations.models import Invitation, Role
from integrations.refusal import UserError

ACCESS = ["is_active", "is_staff", "is_superuser"]

admin.site.unregister([Group, User, StaticDevice, TOTPDevice])


class ResetPasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    """Django's form without its choice to disable the password, which is the only way to sign in here."""

    button = "Set the password"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields.pop("usable_password", None)
        for field in self.fields.values():
            field.required = True

    def save(self, commit: bool = True) -> User:
        # Writing the whole row would undo a change of access that was made while the password was being hashed.
        user: User = super().save(commit=False)
        if commit:
            user.save(update_fields=["password"])
        return user


class PasswordLink(Tool):
    """Make a link with which this user chooses a new password. Any earlier link stops working.

    It does not turn their two-factor sign-in off.
    """

    slug = "password-link"
    title = "Make a password link"
    button = "Make the link"

    def run(self) -> HttpResponse:
        admin.site.get_model_admin(User).log_change(self.request, self.target, "Made a password link.")
        audit_account(self.target, actor_of(self.request), f"Made a password link for {self.target}.")
        ends = timezone.now() + timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
        context = {"link": password_link(self.request, self.target), "recipient": self.target, "link_ends": ends}
        return admin_page(self.request, "admin/link.html", self.target, title="A password link", **context)


class ResetTwoFactor(Tool):
    """Do this if they have lost both their app and their recovery codes. First make sure that it is really they."""

    slug = "reset-two-factor"
    title = "Reset two-factor sign-in"
    button = "Reset it"
    already_done = "They can sign in with only their password."

    @classmethod
    def applies_to(cls, target: User) -> bool:
        return two_factor.is_set_up(target)

    def run(self) -> HttpResponse:
        two_factor.turn_off(self.target, actor=actor_of(self.request))
        messages.success(self.request, self.already_done)
        return redirect(admin_url(self.target))


class AccessForm(UserChangeForm):  # type: ignore[type-arg]
    def clean(self) -> Any:
        if not (self.cleaned_data.get("is_active", True) and self.cleaned_data.get("is_staff", True)):
            for membership in self.instance.memberships.filter(organization__being_deleted=False).order_by("pk"):
                try:
                    check_is_not_the_last_owner(membership)
                except UserError as error:
                    self.add_error(None, error.message)
        return super().clean()


@admin.register(User)
class UserAdmin(GuardsAgainstStaleForms, HasTools, auth_admin.UserAdmin):  # type: ignore[type-arg]
    """Only superusers may manage users, because the list of users spans all organizations."""

    tools = [PasswordLink, ResetTwoFactor]
    form = AccessForm
    add_form = UserCreationForm
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]})]
    change_password_form = ResetPasswordForm
    change_user_password_template = "admin/tool.html"
    list_display = ["username", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_superuser", "is_active"]
    fieldsets = [
        (None, {"fields": ["username", "password", "email"]}),
        (
            "Access",
            {
                "fields": [*ACCESS],
                "description": (
                    "Staff see their own organizations. A superuser sees everything. To remove a user, untick "
                    "Active: they stay in the record of what they did. You cannot change your own access."
                ),
            },
        ),
    ]

    def get_queryset(self, request: Any) -> Any:
        users = super().get_queryset(request)
        return users if request.user.is_superuser else users.none()

    def get_readonly_fields(self, request: Any, obj: User | None = None) -> list[str]:
        # Nobody can change their own access, so there is always a superuser left.
        return ACCESS if obj == request.user else []

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return super().changeform_view(request, *args, **kwargs)
        with database.write():
            # Without the lock, two superusers could each remove the other at the same moment.
            superusers = User.objects.filter(is_active=True, is_staff=True, is_superuser=True)
            if request.user not in superusers.select_for_update(no_key=True).order_by("pk"):
                raise PermissionDenied
            return super().changeform_view(request, *args, **kwargs)

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    def why_refused(self, request: Any, view: str) -> str:
        if view == "delete" and request.user.is_superuser:
            return "A user stays in the record of what they did. Untick Active instead."
        return "Only a superuser can manage users."

    def save_model(self, request: Any, obj: User, form: Any, change: bool) -> None:
        if not change:
            obj.is_staff = True  # An account has no other use than signing in to the admin.
        super().save_model(request, obj, form, change)
        if change and form.changed_data:
            values = " ".join(f"{form[name].label}: {in_words(form.cleaned_data[name])}." for name in form.changed_data)
            audit_account(obj, actor_of(request), f"Changed the account of {obj}. {values}")
            self._revoke_what_they_could_read(obj, form)

    def _revoke_what_they_could_read(self, user: User, form: Any) -> None:
        lost = {name for name in ACCESS if name in form.changed_data and not getattr(user, name)}
        if lost and form.initial["is_superuser"]:
            revoke_waiting_invitations(Invitation.objects.all())
        elif lost:
            owned = user.memberships.filter(role=Role.OWNER).values("organization")
            revoke_waiting_invitations(Invitation.objects.filter(organization__in=owned))

    def construct_change_message(self, request: Any, form: Any, formsets: Any, add: bool = False) -> Any:
        """Django calls this once for each form that it has saved."""
        if isinstance(form, ResetPasswordForm):
            audit_account(form.user, actor_of(request), f"Set a new password for {form.user}.")
        return super().construct_change_message(request, form, formsets, add)

    def _is_superuser(self, request: Any, obj: Any = None) -> bool:
        return bool(request.user.is_superuser)

    has_module_permission = has_view_permission = has_add_permission = has_change_permission = _is_superuser
