from typing import Any

from django.contrib import admin
from django.db.models import BigIntegerField, OuterRef, Subquery
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce
from django.http import HttpRequest

from integrations.admin.base import TenantAdmin, TenantFilter, admin_url
from integrations.models import Role
from playlists.models import Playlist
from ratings.admin.evaluation import PreviewRerating, UseFromNowOn, evaluation_panel
from ratings.models import Correction, Job


@admin.register(Job)
class JobAdmin(TenantAdmin):
    view_role = Role.VIEWER
    tools = [PreviewRerating, UseFromNowOn]
    fields = ["kind", "owner", "playlist", "state", "created_at", "finished_at"]
    list_display = ["__str__", "kind", "owner", "playlist", "state_in_words", "created_at"]
    list_filter = [("owner", TenantFilter), "kind", "state"]
    list_select_related = ["owner__organization", "owner__app"]

    def get_queryset(self, request: HttpRequest) -> Any:
        named = Playlist.objects.filter(pk=OuterRef("playlist_id")).values("name")
        applied = Correction.objects.filter(job=OuterRef("pk")).values("playlist__name")[:1]
        previewed = Correction.objects.filter(preview=OuterRef("pk")).values("playlist__name")[:1]
        jobs = super().get_queryset(request)
        jobs = jobs.alias(playlist_id=Cast(KT("arguments__playlist"), BigIntegerField()))
        return jobs.annotate(playlist_name=Coalesce(Subquery(named), Subquery(applied), Subquery(previewed)))

    def playlist(self, job: Any) -> Any:
        return job.playlist_name or self.get_empty_value_display()

    @admin.display(description="state", ordering="state")
    def state_in_words(self, job: Job) -> str:
        detail = f"{job.progress:.0%}" if job.state == Job.State.RUNNING else job.error
        return ": ".join(filter(None, [job.get_state_display(), detail]))

    def links(self, request: HttpRequest, obj: Job) -> list[tuple[str, str]]:
        return [(str(correction), admin_url(correction)) for correction in obj.corrections.made_here()]

    def panel(self, request: HttpRequest, obj: Job) -> dict[str, Any]:
        if obj.kind == Job.Kind.TUNE and obj.result:
            return {"panel_template": "admin/panels/tuned.html", "tuned": obj.result}
        if obj.kind != Job.Kind.EVALUATE or not obj.result:
            return {"panel_template": "admin/panels/job.html", "job": obj}
        return evaluation_panel(obj)
