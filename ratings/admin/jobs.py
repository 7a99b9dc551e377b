"""Jobs, and the report of an evaluation."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from integrations.admin.base import TenantAdmin, TenantFilter, Tool, actor_of, admin_url
from playlists.lookup import playlists
from playlists.rules import read_rules
from ratings.admin.reliability_chart import reliability_chart
from ratings.corrections import drafting
from ratings.corrections.requesting import request_preview
from ratings.models import Job


class PreviewWinner(Tool):
    """See who would move if the playlist were re-rated under the rules that forecast it best."""

    slug, title, button = "preview-winner", "Preview re-rating with the winner", "Preview"

    @classmethod
    def suits(cls, target: Job) -> bool:
        return bool(target.result.get("winner"))

    def run(self) -> HttpResponse:
        playlist = playlists().get(pk=self.target.arguments["playlist"])
        correction = drafting.rerate(playlist, read_rules(self.target.result["winner"]))
        request_preview(correction, actor=actor_of(self.request), reason=f"The winner of evaluation {self.target.pk}.")
        return redirect(admin_url(correction))


@admin.register(Job)
class JobAdmin(TenantAdmin):
    tools = [PreviewWinner]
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
        return {
            "panel_template": "admin/panels/evaluation.html",
            "report": obj.result,
            "rows": [obj.result, *obj.result["alternatives"]],
            "chart": reliability_chart(obj.result["reliability"]),
            "winner_url": admin_url(obj, PreviewWinner.slug) if PreviewWinner.suits(obj) else None,
        }
