"""Every admin class builds on `TenantAdmin`, which limits it to the user's organizations and serves its tools."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, ClassVar, TypeVar
from urllib.parse import urlsplit

from django.contrib import admin, messages
from django.contrib.admin.options import IS_POPUP_VAR
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, resolve, reverse
from django.utils.formats import date_format
from django.utils.text import capfirst

from integrations.admin.stale_forms import GuardsAgainstStaleForms
from integrations.admin.tools import Page, Tool
from integrations.audit import Topic, actor_of, audit
from integrations.models import Role
from integrations.refusal import UserError
from integrations.tenancy import has_role, not_allowed, visible_to

ViewT = TypeVar("ViewT", bound=Callable[..., Any])


def admin_url(obj: Any, view: str = "") -> str:
    """The address of one of an object's pages. By default that is its main page."""
    view = view or getattr(admin.site.get_model_admin(obj._meta.model), "main_view", "change")
    return reverse(f"admin:{obj._meta.app_label}_{obj._meta.model_name}_{view}", args=[obj.pk])


def as_id(text: str | None) -> int:
    """Parse an id from a URL. Text that is not an id gives 0, which matches no row."""
    return int(text) if text and text.isdecimal() and len(text) < 19 else 0


def shown_time(moment: datetime) -> str:
    """The admin's format, such as "1 Jan 2027, 10:10 UTC"."""
    return date_format(moment, "DATETIME_FORMAT")


class TenantFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[tuple[Any, Any]]:
        choices = visible_to(request.user, field.related_model._default_manager.all(), model_admin.view_role)
        return [(row.pk, str(row)) for row in choices]


class HasTools(admin.ModelAdmin):  # type: ignore[type-arg]
    """Serve the tools, and show their buttons and a panel on each object's page."""

    tools: ClassVar[list[type[Tool]]] = []
    main_view = "change"

    def links(self, request: HttpRequest, obj: Any) -> list[tuple[str, str]]:
        """The buttons and links on an object's page. Those that the user cannot use are left out afterwards."""
        return [(tool.title, admin_url(obj, tool.slug)) for tool in self.tools if tool.applies_to(obj)]

    def panel(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        """Extra context for the object's page. Its `panel_template` is rendered beneath the fields."""
        return {}

    def why_refused(self, request: Any, view: str) -> str:
        """Give the reason for one of Django's own refusals, which have none. `view` ends the name of its URL."""
        raise NotImplementedError

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if obj := kwargs.get("obj"):
            context.update(title=str(obj), subtitle=None, **self._sorted_links(request, obj), **roles_in(request, obj))
            context.update(self.panel(request, obj), show_save_and_add_another=False, show_save_and_continue=False)
        return super().render_change_form(request, context, *args, **kwargs)

    def _sorted_links(self, request: HttpRequest, obj: Any) -> dict[str, list[Any]]:
        """Tell tools, dangerous tools and other pages apart. Every link stays within the object's organization."""
        links: dict[str, list[Any]] = {"actions": [], "dangers": [], "related": []}
        for title, url in self.links(request, obj):
            match = resolve(urlsplit(url).path)
            tool, model_admin = match.kwargs.get("tool"), getattr(match.func, "model_admin", None)
            if tool and not has_role(request, tool.role_for(obj, is_sending=False), obj):
                continue
            if model_admin and not has_role(request, model_admin.view_role, obj, to_look=True):
                continue
            if tool is None or issubclass(tool, Page):
                links["related"].append((title, url))
            elif tool.is_dangerous:
                links["dangers"].append((tool, url))
            else:
                links["actions"].append((title, url))
        return links

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(
            request, {"title": capfirst(self.opts.verbose_name_plural), **(extra_context or {})}
        )

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        if IS_POPUP_VAR in request.POST:
            return super().response_change(request, obj)
        messages.success(request, "Your changes are saved.")
        return redirect(request.path)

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
        if not has_role(request, Role.VIEWER):
            # The home page tells them that they are no longer a member.
            return redirect("admin:index")
        if target is None:
            raise Http404
        needed = tool.role_for(target, is_sending=request.method == "POST")
        if not has_role(request, needed, target):
            raise not_allowed(request, needed, target)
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
                form.check_is_current()
                return form.run()
            except UserError as error:
                form.refuse(error.for_admin)
        return admin_page(request, tool.template, target, title=tool.title, form=form, intro=form.intro)


class TenantAdmin(GuardsAgainstStaleForms, HasTools):
    """Members may use the rows of their own organizations. Django's per-model permissions are not consulted."""

    # The least roles that may look, and that may add or change. Until one is named, only superusers may.
    view_role: ClassVar[Role | None] = None
    change_role: ClassVar[Role | None] = None
    audit_topic: ClassVar[str] = Topic.SETTINGS
    # The audit log says that these fields changed, and not to what.
    unlogged_fields: ClassVar[set[str]] = set()
    allowed_actions: ClassVar[set[str]] = set()
    ordering = ["-pk"]
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return visible_to(request.user, super().get_queryset(request), self.view_role)

    def get_list_display(self, request: HttpRequest) -> Any:
        """A list that is narrowed to one playlist has that playlist's name above it."""
        return [name for name in self.list_display if name != "playlist_name" or "playlist" not in request.GET]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        choices = db_field.related_model._default_manager.all()
        kwargs["queryset"] = visible_to(request.user, choices, self.change_role, to_change=True)
        first_two = list(kwargs["queryset"][:2])
        if len(first_two) == 1:
            kwargs["initial"] = first_two[0]
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def has_module_permission(self, request: Any) -> bool:
        return has_role(request, self.view_role, to_look=True)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_role(request, self.view_role, obj, to_look=True)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return "add" in self.allowed_actions and has_role(request, self.change_role)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return "change" in self.allowed_actions and has_role(request, self.change_role, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changeform_view(self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any) -> Any:
        obj = self.get_object(request, object_id) if request.method == "POST" and object_id else None
        if obj and "change" in self.allowed_actions and not has_role(request, self.change_role, obj):
            raise not_allowed(request, self.change_role, obj)
        if obj and not self.has_change_permission(request, obj):
            raise PermissionDenied(self.why_read_only(obj))
        return super().changeform_view(request, object_id, *args, **kwargs)

    def why_refused(self, request: Any, view: str) -> str:
        things = capfirst(self.opts.verbose_name_plural)
        if not self.has_view_permission(request):
            return str(not_allowed(request, self.view_role))
        if view == "delete":
            return f"{things} cannot be deleted, because they are a part of the record."
        if view != "add":
            return f"{things} cannot be changed in this way."
        if "add" not in self.allowed_actions:
            return f"{things} cannot be added by hand."
        # Some kinds need more than the role that changes them.
        return str(not_allowed(request, None if has_role(request, self.change_role) else self.change_role))

    def why_read_only(self, obj: Any) -> str:
        return f"A {self.opts.verbose_name} cannot be edited."

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        # Save only the changed fields. Saving the whole row would undo a revocation or merge made since it was read.
        columns = {field.name for field in obj._meta.concrete_fields}
        obj.save(update_fields=columns.intersection(form.changed_data) if change else None)

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        """Django calls this once for each form that it has saved, so the audit log is written here."""
        self.audit_form(request, form, add)
        return super().construct_change_message(request, form, formsets, add)

    def audit_form(self, request: HttpRequest, form: Any, is_new: bool) -> None:
        what = f"the {self.opts.verbose_name} “{form.instance}”"
        given = [name for name in form.fields if form.cleaned_data.get(name) and name not in ("name", "organization")]
        if is_new or form.changed_data:
            values = self.values_for_the_log(form, given if is_new else form.changed_data)
            text = f"{'Added' if is_new else 'Changed'} {what}. {values}".strip()
            audit(form.instance, actor_of(request), self.audit_topic, text)

    def values_for_the_log(self, form: Any, names: list[str]) -> str:
        shown = {name: "not shown" if name in self.unlogged_fields else form.cleaned_data.get(name) for name in names}
        return " ".join(f"{form[name].label}: {in_words(value)}." for name, value in shown.items())

    def added_message(self, obj: Any) -> str:
        """What to say on a new object's own page. With no message, adding leads to the list instead."""
        return ""

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        message = self.added_message(obj)
        # Django's own answer closes a popup, or opens the next empty form.
        if not message or IS_POPUP_VAR in request.POST or "_addanother" in request.POST:
            return super().response_add(request, obj, post_url_continue)
        messages.success(request, message)
        return redirect(admin_url(obj))


def admin_page(request: HttpRequest, template: str, target: Any, **context: Any) -> TemplateResponse:
    shared = {**admin.site.each_context(request), "opts": target._meta, "original": target, "subtitle": str(target)}
    return TemplateResponse(request, template, shared | roles_in(request, target) | context)


def roles_in(request: HttpRequest, obj: Any) -> dict[str, bool]:
    """What a template needs to leave out the buttons that the user cannot use."""
    return {"is_owner": has_role(request, Role.OWNER, obj), "is_moderator": has_role(request, Role.MODERATOR, obj)}


def open_to(role: Role | None) -> Callable[[ViewT], ViewT]:
    """Name the least role for an admin view that is a plain function. Without one, only superusers can open it."""

    def name_role(view: Any) -> Any:
        view.role = role
        return view

    return name_role


def in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return "none" if value in (None, "") else " ".join(str(value).split())[:200]
