from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserCreationForm
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from integrations import database
from integrations.admin.stale_forms import GuardsAgainstStaleForms

admin.site.unregister([Group, User])


class ResetPasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    """This is Django's form without its choice to disable the password, which is the only way to sign in here."""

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


@admin.register(User)
class UserAdmin(GuardsAgainstStaleForms, auth_admin.UserAdmin):  # type: ignore[type-arg]
    """Only superusers may manage users, because the list of users spans all organizations."""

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
                "fields": ["is_active", "is_staff", "is_superuser"],
                "description": (
                    "Staff see the organizations that list them. A superuser sees everything. To remove a user, untick "
                    "Active: they stay in the record of what they did. You cannot change your own access."
                ),
            },
        ),
    ]

    def get_readonly_fields(self, request: Any, obj: User | None = None) -> list[str]:
        # Nobody can change their own access, so there is always a superuser left.
        return ["is_active", "is_staff", "is_superuser"] if obj == request.user else []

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

    def save_model(self, request: Any, obj: User, form: Any, change: bool) -> None:
        if not change:
            obj.is_staff = True  # An account has no other use than signing in to the admin.
        super().save_model(request, obj, form, change)

    def _is_superuser(self, request: Any, obj: Any = None) -> bool:
        return bool(request.user.is_superuser)

    has_module_permission = has_view_permission = has_add_permission = has_change_permission = _is_superuser
