"""The record of corrections, with the preview and the Apply button of a draft, and the jobs behind them."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from integrations.admin.base import TenantAdmin, TenantFilter, Tool, actor_of, admin_url, shown_time
from integrations.database import as_json
from playlists.lookup import playlists
from playlists.rules import read_rules
from ratings.admin.reliability_chart import reliability_chart
from ratings.corrections import drafting
from ratings.corrections.requesting import request_correction, request_preview
from ratings.models import Correction, Job, Player
from ratings.models.times import to_datetime
from ratings.transfer.checking import Report


class Apply(Tool):
    """Apply this correction. Ratings change all at once when its replay is done."""

    slug, title, button = "apply", "Apply", "Apply"

    @classmethod
    def suits(cls, target: Correction) -> bool:
        return target.preview is not None and target.preview.state == Job.State.DONE

    def run(self) -> HttpResponse:
        if self.target.job_id is None:
            request_correction(self.target, actor=actor_of(self.request))
        return redirect(admin_url(self.target))


@admin.register(Correction)
class CorrectionAdmin(TenantAdmin):
    tools = [Apply]
    fields = ["kind", "owner", "playlist", "concerns", "actor", "when", "reason", "state"]
    list_display = ["__str__", "playlist", "concerns", "actor", "when", "reason", "state"]
    list_filter = [("owner", TenantFilter), "kind"]
    list_select_related = ["playlist__owner__organization", "playlist__owner__app", "entry", "player", "job"]
    search_fields = ["reason"]

    def when(self, correction: Correction) -> str:
        return shown_time(to_datetime(correction.at))

    def state(self, correction: Correction) -> str:
        return correction.job.get_state_display() if correction.job else "Previewed, and not applied"

    def concerns(self, correction: Correction) -> str:
        arguments = correction.arguments
        if correction.kind == Correction.Kind.ERASE and correction.player is None:
            return "a key that no player had"
        if correction.entry:
            return f"match {correction.entry.match_id}"
        if correction.kind == Correction.Kind.MERGE:
            return f"{correction.player} into {Player.objects.get(pk=arguments['into'])}"
        settings = [f"{name} {as_json(value)}" for name, value in arguments.items() if value not in (None, [])]
        return ", ".join([*([str(correction.player)] if correction.player else []), *settings])

    def links(self, request: HttpRequest, obj: Correction) -> list[tuple[str, str]]:
        # Apply is a button beneath the preview, where it cannot be pressed unseen.
        return []

    def panel(self, request: HttpRequest, obj: Correction) -> dict[str, Any]:
        job = obj.job or obj.preview
        result = job.result if job else {}
        report = result.get("import") if job is obj.preview else result
        summaries = result.get("playlists", [])
        movers = [mover for summary in summaries for mover in summary["movers"]]
        players = Player.objects.in_bulk([mover["player"] for mover in movers])
        for mover in movers:
            mover["player"] = players[mover["player"]]
            mover["delta"] = None if None in (mover["before"], mover["after"]) else mover["after"] - mover["before"]
        return {
            "panel_template": "admin/panels/correction.html",
            "job": job,
            "summaries": summaries,
            "import_summary": Report(**report).summary() if report and not obj.added else None,
            "apply_url": admin_url(obj, Apply.slug) if obj.job is None and Apply.suits(obj) else None,
        }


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
