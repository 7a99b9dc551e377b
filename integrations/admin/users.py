from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User

from integrations.admin.stale_forms import GuardsAgainstStaleForms

admin.site.unregister([Group, User])


@admin.register(User)
class UserAdmin(GuardsAgainstStaleForms, auth_admin.UserAdmin):  # type: ignore[type-arg]
    """For superusers alone: a list of users crosses organizations."""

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
        # So there is always a superuser left.
        return ["is_active", "is_staff", "is_superuser"] if obj == request.user else []

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    def save_model(self, request: Any, obj: User, form: Any, change: bool) -> None:
        # Signing in here is the only use that an account has.
        obj.is_staff = obj.is_staff or not change
        super().save_model(request, obj, form, change)

    def _is_superuser(self, request: Any, obj: Any = None) -> bool:
        return bool(request.user.is_superuser)

    has_module_permission = has_view_permission = has_add_permission = has_change_permission = _is_superuser
