"""Recording links, and the short form that starts a club's ladder with one."""

from itertools import count
from typing import Any
from urllib.parse import urlsplit

import segno
from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.text import slugify

from integrations import database
from integrations.addresses import public_url
from integrations.admin.base import TenantAdmin, TenantFilter, Tool, actor_of, admin_url
from integrations.models import App, Organization
from integrations.refusal import UserError
from integrations.tenancy import visible_to
from playlists.defining import define_playlist
from playlists.forms import MODEL_CHOICES, TimeZoneInput
from playlists.models import Playlist, Visibility
from playlists.rules.base import time_zone_names
from playlists.rules.margin_league import MarginLeagueRules
from playlists.sharing import set_visibility
from ratings.admin import wording
from ratings.models import RecordingLink
from ratings.models.names import tidy

RECORDINGS_LISTED = 20
CLUB_APP = "club"
CLUB_PLACEMENT_GAMES = 3


class StartClub(forms.Form):
    button = "Start the ladder"
    club = forms.CharField(max_length=120, label="Club's name")
    name = forms.CharField(max_length=120, label="Ladder's name", initial="Club ladder")
    team_size = forms.TypedChoiceField(
        label="Mostly", coerce=int, choices=[(1, "Singles"), (2, "Doubles")], help_text="It takes either."
    )
    time_zone = forms.CharField(
        max_length=64, widget=TimeZoneInput, help_text="Type a city, such as London, and choose from the list."
    )
    model = forms.ChoiceField(
        label="Ratings", choices=MODEL_CHOICES, widget=forms.RadioSelect, initial=MarginLeagueRules.model
    )

    def __init__(self, request: Any) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.request = request
        if not request.user.is_superuser:
            own = visible_to(request.user, Organization.objects.all())
            self.fields["club"] = forms.ModelChoiceField(own, empty_label=None, label="Organization")

    def clean_time_zone(self) -> str:
        typed = "_".join(self.cleaned_data["time_zone"].lower().split())
        named = [zone for zone in time_zone_names() if zone.lower() == typed]
        named = named or [zone for zone in time_zone_names() if zone.lower().endswith(f"/{typed}")]
        if len(named) != 1:
            raise forms.ValidationError("Choose one from the list, such as Europe/London.")
        return named[0]

    def save(self) -> RecordingLink:
        """A club's ladders share an app, and so their players. Sent again, it leads to what it made."""
        data, name = self.cleaned_data, tidy(self.cleaned_data["name"])
        with database.write():
            club = data["club"] if isinstance(data["club"], Organization) else _club_called(tidy(data["club"]))
            app, _ = App.objects.get_or_create(organization=club, slug=CLUB_APP, defaults={"name": "Club"})
            playlist = app.playlists.filter(name=name, being_deleted=False).first()
            if playlist is None:
                fields = {
                    "name": name,
                    "model": data["model"],
                    "teamSize": data["team_size"],
                    "timeZone": data["time_zone"],
                }
                fields |= {"id": _free_slug(name, app.playlists.all()), "placementGames": CLUB_PLACEMENT_GAMES}
                playlist, _ = define_playlist(owner_id=app.pk, fields=fields, actor=actor_of(self.request))
                set_visibility(playlist, Visibility.UNLISTED)
                messages.success(self.request, f"“{name}” is ready. Open the first address to record a match.")
            else:
                messages.info(self.request, f"The club already has “{name}”, which is left as it is.")
            return playlist.recording_links.filter(revoked_at=None).first() or playlist.recording_links.create(
                name="Club night"
            )


def _club_called(name: str) -> Organization:
    known = Organization.objects.filter(name=name, being_deleted=False).first()
    return known or Organization.objects.create(name=name, slug=_free_slug(name, Organization.objects.all()))


def _free_slug(name: str, others: Any) -> str:
    start = slugify(name)[:40].strip("-_") or "club"
    return next(
        slug for slug in (start + (f"-{n}" if n > 1 else "") for n in count(1)) if not others.filter(slug=slug).exists()
    )


class Revoke(Tool):
    """The link and its code stop working, at once and for good. The matches that it recorded stay."""

    slug, title, button = "revoke", "Revoke", "Revoke for good"

    @classmethod
    def suits(cls, target: RecordingLink) -> bool:
        return target.revoked_at is None

    def run(self) -> HttpResponse:
        RecordingLink.objects.filter(pk=self.target.pk).update(revoked_at=timezone.now())
        admin.site.get_model_admin(RecordingLink).log_change(self.request, self.target, "Revoked.")
        messages.success(self.request, "The link is revoked.")
        return redirect(admin_url(self.target))


class RecordingLinkForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> None:
        super().clean()
        playlist = self.cleaned_data.get("playlist", self.instance.playlist_id)
        twins = RecordingLink.objects.filter(playlist=playlist, name=self.cleaned_data.get("name"), revoked_at=None)
        if twins.exclude(pk=self.instance.pk).exists():
            self.add_error("name", "This playlist already has a link of that name.")


@admin.register(RecordingLink)
class RecordingLinkAdmin(TenantAdmin):
    may = {"add", "change"}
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

    def response_add(self, request: HttpRequest, obj: RecordingLink, post_url_continue: Any = None) -> HttpResponse:
        messages.success(request, "The link is made. Whoever has it can record matches on this playlist.")
        return redirect(admin_url(obj))

    def get_urls(self) -> list[URLPattern]:
        return [
            path("start-club/", self.admin_site.admin_view(self._start_club), name="start-club"),
            *super().get_urls(),
        ]

    def panel(self, request: HttpRequest, obj: RecordingLink) -> dict[str, Any]:
        playlist: Playlist = obj.playlist
        addresses = {"Record a match": reverse("recording:record", args=[obj.secret])}
        if playlist.visibility != Visibility.PRIVATE:
            addresses["See the ladder"] = reverse("pages:board", args=[playlist.address])
        urls = {purpose: public_url(request, address) for purpose, address in addresses.items()}
        entries = [each.entry for each in obj.recordings.select_related("entry").order_by("-at")[:RECORDINGS_LISTED]]
        return {
            "lead_template": "admin/panels/codes.html",
            "panel_template": "admin/panels/recorded.html",
            "codes": [(purpose, url, _qr_code(url)) for purpose, url in urls.items()],
            "is_local": urlsplit(public_url(request, "/")).hostname in ("localhost", "127.0.0.1", "::1"),
            "matches": [
                (each.entry, wording.line_of(each), wording.played(each.entry))
                for each in wording.records_of(entries).values()
            ],
        }

    def _start_club(self, request: HttpRequest) -> HttpResponse:
        form = StartClub(request)
        if form.is_valid():
            try:
                return redirect(admin_url(form.save()))
            except UserError as error:
                form.add_error(None, error.message)
        intro = "You get a ladder that only its address opens, and a link for members to record matches from."
        context = {"title": "Start a club ladder", "form": form, "intro": intro}
        return TemplateResponse(request, "admin/tool.html", self.admin_site.each_context(request) | context)


def _qr_code(url: str) -> SafeString:
    """Black on white in either theme, which is what cameras read."""
    return SafeString(
        segno.make_qr(url).svg_inline(light="#fff", omitsize=True, title="A QR code of the address below")
    )
