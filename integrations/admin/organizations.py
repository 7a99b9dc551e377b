"""`ratings.admin` registers these admin classes, and adds the tools that delete their objects."""

from typing import Any

from anyascii import anyascii
from django import forms
from django.http import HttpRequest
from django.urls import reverse

from integrations.admin.base import TenantAdmin, TenantFilter
from integrations.models import Organization, Role

HOSTS_LIMITS = ["rate_limit", "suspended"]


class RenamingForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean_name(self) -> str:
        """Invitations and ladders show the name, so a tenant with another's name could pass for them."""
        name: str = self.cleaned_data["name"]
        if _plain(name) != _plain(self.instance.name):
            others = Organization.objects.filter(being_deleted=False).exclude(pk=self.instance.pk)
            if any(_plain(name) in map(_plain, taken) for taken in others.values_list("name", "slug")):
                raise forms.ValidationError("Another organization has this name, or one very like it.")
        return name


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, anyascii(name).lower())) or name


class OrganizationAdmin(TenantAdmin):
    view_role = Role.VIEWER
    change_role = Role.OWNER
    allowed_actions = {"add", "change"}
    list_display = ["name", "slug"]
    search_fields = ["name", "slug"]
    prepopulated_fields = {"slug": ["name"]}
    ordering = ["slug"]

    def get_form(self, request: Any, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        if not request.user.is_superuser:
            kwargs["form"] = RenamingForm
        return super().get_form(request, obj, change, **kwargs)

    def get_fields(self, request: Any, obj: Any = None) -> list[Any]:
        # The slug is the host's too, since it would reveal which are taken.
        return ["name", *(["slug"] if request.user.is_superuser else []), "requires_two_factor", *HOSTS_LIMITS]

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return [] if request.user.is_superuser else HOSTS_LIMITS

    def links(self, request: HttpRequest, obj: Any) -> list[tuple[str, str]]:
        pages = {"Members": "membership", "Invitations": "invitation", "Audit log": "auditentry"}
        lists = [(title, reverse(f"admin:integrations_{name}_changelist")) for title, name in pages.items()]
        return [
            *((title, f"{url}?organization__id__exact={obj.pk}") for title, url in lists),
            *super().links(request, obj),
        ]

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return {} if obj else self.prepopulated_fields

    def has_add_permission(self, request: Any) -> bool:
        return bool(request.user.is_superuser)


class OwnerAdmin(TenantAdmin):
    view_role = Role.VIEWER
    change_role = Role.OWNER
    allowed_actions = {"add", "change"}
    parent: str
    search_fields = ["name", "slug"]
    prepopulated_fields = {"slug": ["name"]}
    list_filter = [("organization", TenantFilter)]
    ordering = ["organization", "slug"]

    def get_list_display(self, request: HttpRequest) -> Any:
        return ["name", "slug", self.parent, "key_scope"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [self.parent, "name", "slug", *(["key_scope"] if obj else [])]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Changing the parent would hand the ratings and the credentials to another tenant.
        return [self.parent, "key_scope"] if obj else []


class AppAdmin(OwnerAdmin):
    parent = "organization"


class ServerAdmin(OwnerAdmin):
    parent = "app"
