"""Every admin class builds on `TenantAdmin`, which limits it to the user's organizations and serves its tools."""

from datetime import datetime
from typing import Any, ClassVar

from django.contrib import admin, messages
from django.contrib.admin.options import IS_POPUP_VAR
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.formats import date_format

from integrations.admin.stale_forms import GuardsAgainstStaleForms
from integrations.admin.tools import Tool
from integrations.models import Credential
from integrations.refusal import UserError
from integrations.tenancy import visible_to


def admin_url(obj: Any, view: str = "change") -> str:
    return reverse(f"admin:{obj._meta.app_label}_{obj._meta.model_name}_{view}", args=[obj.pk])


def as_id(text: str | None) -> int:
    """Parse an id from a URL. Text that is not an id gives 0, which matches no row."""
    return int(text) if text and text.isdecimal() and len(text) < 19 else 0


def shown_time(moment: datetime) -> str:
    """Return a time as the admin writes it, such as "1 Jan 2027, 10:10 UTC"."""
    return date_format(moment, "DATETIME_FORMAT")


def actor_of(request: HttpRequest) -> str:
    return f"admin {request.user.get_username()}"


def actor_name(actor: str, organization_id: int) -> str:
    """Turn a stored actor, such as "credential 7", into the name that staff know it by."""
    kind, _, name = actor.partition(" ")
    if kind == "credential":
        pk, _, moderator = name.partition(" for ")
        credential = Credential.objects.filter(pk=as_id(pk), organization=organization_id).first()
        if credential is None:
            return actor
        return f"{moderator}, with the credential “{credential}”" if moderator else f"the credential “{credential}”"
    return name if kind == "admin" and name else actor


class TenantFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[tuple[Any, Any]]:
        choices = visible_to(request.user, field.related_model._default_manager.all())
        return [(row.pk, str(row)) for row in choices]


class TenantAdmin(GuardsAgainstStaleForms, admin.ModelAdmin):  # type: ignore[type-arg]
    """Staff may use the rows of their own organizations. Django's per-model permissions are not consulted."""

    allowed_actions: ClassVar[set[str]] = set()
    tools: ClassVar[list[type[Tool]]] = []
    ordering = ["-pk"]
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return visible_to(request.user, super().get_queryset(request))

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        kwargs["queryset"] = visible_to(request.user, db_field.related_model._default_manager.all())
        first_two = list(kwargs["queryset"][:2])
        if len(first_two) == 1:
            kwargs["initial"] = first_two[0]
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def has_module_permission(self, request: Any) -> bool:
        return bool(request.user.is_active and request.user.is_staff)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return "add" in self.allowed_actions and self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return "change" in self.allowed_actions and self.has_module_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changeform_view(self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any) -> Any:
        obj = self.get_object(request, object_id) if request.method == "POST" and object_id else None
        if obj and not self.has_change_permission(request, obj):
            raise PermissionDenied(self.why_read_only(obj))
        return super().changeform_view(request, object_id, *args, **kwargs)

    def why_read_only(self, obj: Any) -> str:
        return f"A {self.opts.verbose_name} cannot be edited."

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        # Save only the changed fields. Saving the whole row would undo a revocation or merge made since it was read.
        columns = {field.name for field in obj._meta.concrete_fields}
        obj.save(update_fields=columns.intersection(form.changed_data) if change else None)

    def added_message(self, obj: Any) -> str:
        """Return what to say on a new object's own page. With no message, adding leads to the list instead."""
        return ""

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        message = self.added_message(obj)
        # Django's own answer closes a popup, or opens the next empty form.
        if not message or IS_POPUP_VAR in request.POST or "_addanother" in request.POST:
            return super().response_add(request, obj, post_url_continue)
        messages.success(request, message)
        return redirect(admin_url(obj))

    def links(self, request: HttpRequest, obj: Any) -> list[tuple[str, str]]:
        return [
            (tool.title, admin_url(obj, tool.slug))
            for tool in self.tools
            if tool.applies_to(obj) and tool.is_open_to(request)
        ]

    def panel(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        """Return extra context for the object's page. Its `panel_template` is rendered beneath the fields."""
        return {}

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if obj := kwargs.get("obj"):
            context.update(self.panel(request, obj), links=self.links(request, obj))
        return super().render_change_form(request, context, *args, **kwargs)

    def get_urls(self) -> list[URLPattern]:
        prefix = f"{self.opts.app_label}_{self.opts.model_name}"
        tool_urls = []
        for tool in self.tools:
            view = self.admin_site.admin_view(self._tool_view)
            view.takes_uploads = tool.takes_uploads  # type: ignore[attr-defined]
            tool_urls.append(path(f"<int:pk>/{tool.slug}/", view, {"tool": tool}, name=f"{prefix}_{tool.slug}"))
        return tool_urls + super().get_urls()

    def _tool_view(self, request: HttpRequest, pk: int, tool: type[Tool]) -> HttpResponseBase:
        target = self.get_object(request, str(pk))
        if target is None:
            return tool.target_not_found(request, self.model, pk)
        if not tool.is_open_to(request):
            raise PermissionDenied("Only a superuser can do this.")
        if not tool.applies_to(target):
            if tool.already_done:
                messages.info(request, tool.already_done)
            else:
                messages.warning(
                    request, f"“{tool.title}” does not apply to this as it now stands, so nothing was done."
                )
            return redirect(admin_url(target))
        form = tool(request, target)
        if form.is_valid():
            try:
                return form.run()
            except UserError as error:
                form.refuse(error.for_admin)
        return admin_page(request, tool.template, target, title=tool.title, form=form, intro=form.intro)


def admin_page(request: HttpRequest, template: str, target: Any, **context: Any) -> TemplateResponse:
    shared = {**admin.site.each_context(request), "opts": target._meta, "original": target, "subtitle": str(target)}
    return TemplateResponse(request, template, shared | context)
