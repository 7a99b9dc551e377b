from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils import timezone

from integrations import limits
from integrations.addresses import public_url
from integrations.admin.base import TenantAdmin, TenantFilter, admin_url
from integrations.admin.tools import Tool
from integrations.audit import Topic
from integrations.models import Role
from integrations.qr_codes import qr_code
from ratings.admin import match_text
from ratings.admin.starting_a_club import start_club
from ratings.models import RecordingLink
from ratings.models.names import is_same_name

RECORDINGS_LISTED = 20


class Revoke(Tool):
    """The link and its code stop working at once, and cannot be turned on again. The matches that it recorded stay."""

    role = Role.OWNER
    slug = "revoke"
    is_dangerous = True
    title = "Revoke"
    button = "Revoke for good"
    already_done = "The link is revoked."

    @classmethod
    def applies_to(cls, target: RecordingLink) -> bool:
        return target.revoked_at is None

    def run(self) -> HttpResponse:
        RecordingLink.objects.filter(pk=self.target.pk).update(revoked_at=timezone.now())
        self.log("Revoked.")
        messages.success(self.request, self.already_done)
        return redirect(admin_url(self.target))


class RecordingLinkForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> None:
        super().clean()
        playlist = self.cleaned_data.get("playlist", self.instance.playlist_id)
        others = RecordingLink.objects.filter(playlist=playlist, revoked_at=None).exclude(pk=self.instance.pk)
        if self.instance.pk is None:
            all_links = RecordingLink.objects.filter(playlist=playlist)
            limits.check_limit(all_links, limits.MAX_RECORDING_LINKS, "A playlist has at most {} recording links.")
        if any(is_same_name(link.name, self.cleaned_data.get("name", "")) for link in others):
            self.add_error("name", "This playlist already has a link of that name.")


@admin.register(RecordingLink)
class RecordingLinkAdmin(TenantAdmin):
    view_role = Role.OWNER
    change_role = Role.OWNER
    audit_topic = Topic.SHARING
    allowed_actions = {"add", "change"}
    form = RecordingLinkForm
    tools = [Revoke]
    fields = ["playlist", "name"]
    list_display = ["name", "playlist", "state", "created_at"]
    list_filter = [("playlist", TenantFilter)]
    list_select_related = ["playlist__owner__organization", "playlist__owner__app"]
    search_fields = ["name"]

    def state(self, link: RecordingLink) -> str:
        return "Revoked" if link.revoked_at else "Working"

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["playlist"] if obj else []

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        filters = QueryDict(request.GET.get("_changelist_filters", ""))
        return {"playlist": filters["playlist__id__exact"]} if "playlist__id__exact" in filters else {}

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.revoked_at)

    def why_read_only(self, obj: RecordingLink) -> str:
        return "This link has been revoked."

    def added_message(self, obj: RecordingLink) -> str:
        return "The link is made. Whoever has it can record matches on this playlist."

    def get_urls(self) -> list[URLPattern]:
        return [
            path("start-club/", self.admin_site.admin_view(start_club), name="start-club"),
            *super().get_urls(),
        ]

    def panel(self, request: HttpRequest, obj: RecordingLink) -> dict[str, Any]:
        addresses = {"Record a match": reverse("recording:record", args=[obj.secret])}
        if obj.leads_to_the_board:
            addresses["See the ladder"] = reverse("pages:board", args=[obj.playlist.address])
        urls = {purpose: public_url(request, address) for purpose, address in addresses.items()}
        entries = [row.entry for row in obj.recordings.select_related("entry").order_by("-at")[:RECORDINGS_LISTED]]
        return {
            "lead_template": "admin/panels/codes.html",
            "panel_template": "admin/panels/recorded.html",
            "codes": [(purpose, url, qr_code(url, "A QR code of the address below")) for purpose, url in urls.items()],
            "is_local": urlsplit(public_url(request, "/")).hostname in ("localhost", "127.0.0.1", "::1"),
            "matches": [
                (match.entry, match_text.line_of(match), match_text.played(match.entry))
                for match in match_text.records_of(entries).values()
            ],
        }
