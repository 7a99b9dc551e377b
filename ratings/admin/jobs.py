from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from integrations.admin.base import TenantAdmin, TenantFilter, admin_url
from ratings.admin.evaluation import PreviewRerating, UseFromNowOn, evaluation_panel
from ratings.models import Job


@admin.register(Job)
class JobAdmin(TenantAdmin):
    tools = [PreviewRerating, UseFromNowOn]
    fields = ["kind", "owner", "state", "created_at", "finished_at"]
    list_display = ["__str__", "kind", "owner", "state", "percent", "created_at", "error"]
    list_filter = [("owner", TenantFilter), "kind", "state"]
    list_select_related = ["owner__organization", "owner__app"]

    @admin.display(description="progress")
    def percent(self, job: Job) -> str:
        return f"{job.progress:.0%}"

    def links(self, request: HttpRequest, obj: Job) -> list[tuple[str, str]]:
        return [(str(correction), admin_url(correction)) for correction in obj.corrections.filter(added=0)]

    def panel(self, request: HttpRequest, obj: Job) -> dict[str, Any]:
        if obj.kind != Job.Kind.EVALUATE or not obj.result:
            return {"panel_template": "admin/panels/job.html", "job": obj}
        return evaluation_panel(obj)
