from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBadRequest
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import path

from integrations.models import Installation
from integrations.tenancy import has_role, not_allowed, note_tenant, owners_with_hidden_keys
from ratings.models.hidden_keys import keys_hidden

INTERRUPTED_AT = "interrupted_at"
PASSWORD_CHANGE_VIEWS = ("password_change", "logout", "jsi18n")


class Site(admin.AdminSite):
    site_header = site_title = "Ladderkeep"
    enable_nav_sidebar = False

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        from ratings.admin.home import home_page

        context = {**self.each_context(request), "title": "Home", **home_page(request)}
        return TemplateResponse(request, "admin/home.html", context)

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        return redirect("admin:index")

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """The menus replace Django's list of every table, which each page would otherwise work out."""
        return []

    def get_urls(self) -> list[Any]:
        # These modules register admins or load models, so they cannot be imported while this class is being loaded.
        from integrations.accounts import two_factor_pages
        from integrations.admin.connecting import connect
        from integrations.admin.godot_addon import godot_addon
        from ratings.admin import hosting

        return [
            path("two-factor/", self._for_any_user(two_factor_pages.manage), name="two-factor"),
            path("two-factor/code/", self._for_any_user(two_factor_pages.give_code), name="two-factor-code"),
            path("start-community/", self.admin_view(hosting.start_community), name="start-community"),
            path("connect/", self.admin_view(connect), name="connect"),
            path("usage/", self.admin_view(hosting.usage), name="usage"),
            path("godot-addon/", self.admin_view(godot_addon), name="godot-addon"),
            *super().get_urls(),
        ]

    def _for_any_user(self, view: Callable[..., Any]) -> Any:
        return super().admin_view(view)

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def guarded(request: Any, *args: Any, **kwargs: Any) -> Any:
            note_tenant(request, f"user {request.user.pk}")
            if "%00" in request.get_full_path():
                return HttpResponseBadRequest("No stored text has a NUL character.", content_type="text/plain")
            # The first run's password went to a terminal or a log, so it opens only the form that replaces it.
            printed = Installation.objects.filter(one_time_password_hash=request.user.password)
            if request.resolver_match.url_name not in PASSWORD_CHANGE_VIEWS and printed.exists():
                messages.info(request, "That password was for one use. Choose your own to go on.")
                if request.method == "GET":
                    request.session[INTERRUPTED_AT] = request.get_full_path()
                return redirect("admin:password_change")
            if request.resolver_match.url_name == "password_change_done" and INTERRUPTED_AT in request.session:
                messages.success(request, "Your password is changed.")
                return redirect(request.session.pop(INTERRUPTED_AT))
            try:
                return _as_the_user_may_see_it(view, request, *args, **kwargs)
            except PermissionDenied as refusal:
                why = str(refusal) or _why_refused(view, request)
                context = {**self.each_context(request), "title": "That cannot be done", "why": why}
                return TemplateResponse(request, "admin/refused.html", context, status=403)

        return super().admin_view(guarded, cacheable)


def _as_the_user_may_see_it(view: Callable[..., Any], request: Any, *args: Any, **kwargs: Any) -> Any:
    # The methods of an admin class go by the roles that their class names.
    is_admin_method = isinstance(getattr(view, "__self__", None), admin.AdminSite | admin.ModelAdmin)
    role = getattr(view, "role", None)
    if not is_admin_method and not has_role(request, role):
        raise not_allowed(request, role)
    with keys_hidden(owners_with_hidden_keys(request.user)):
        response = view(request, *args, **kwargs)
        # A template names players too, so it must be rendered within this block.
        return response.render() if isinstance(response, TemplateResponse) else response


def _why_refused(view: Any, request: Any) -> str:
    if why_refused := getattr(view.__self__, "why_refused", None):
        return str(why_refused(request, request.resolver_match.url_name.rpartition("_")[2]))
    return "Your role does not include this."
