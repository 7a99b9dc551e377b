"""`ratings.admin` registers these admin classes, and adds the tools that delete their objects."""

from typing import Any

from django.http import HttpRequest

from integrations.admin.base import TenantAdmin, TenantFilter


class OrganizationAdmin(TenantAdmin):
    allowed_actions = {"add", "change"}
    list_display = ["name", "slug"]
    search_fields = ["name", "slug"]
    prepopulated_fields = {"slug": ["name"]}
    ordering = ["slug"]
    filter_horizontal = ["staff"]

    def get_fields(self, request: Any, obj: Any = None) -> list[Any]:
        # Only a superuser gets the other fields: staff would list every user, and slug would reveal which are taken.
        return ["name", "slug", "staff"] if request.user.is_superuser else ["name"]

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return {} if obj else self.prepopulated_fields

    def has_add_permission(self, request: Any) -> bool:
        return bool(request.user.is_superuser)


class OwnerAdmin(TenantAdmin):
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
