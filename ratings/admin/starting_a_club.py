"""The short form that starts a club's ladder, with a link to record matches from."""

from itertools import count
from typing import Any, TypeVar

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.text import slugify

from integrations import database
from integrations.admin.base import actor_of, admin_url
from integrations.models import App, Organization
from integrations.refusal import UserError
from integrations.tenancy import visible_to
from playlists.defining import define_playlist
from playlists.forms import MODEL_CHOICES, TimeZoneInput
from playlists.models import Playlist, Visibility
from playlists.rules.base import time_zone_names
from playlists.rules.margin_league import MarginLeagueRules
from playlists.sharing import set_visibility
from ratings.models import RecordingLink
from ratings.models.names import is_same_name, tidy

CLUB_APP = "club"
CLUB_PLACEMENT_GAMES = 3

Named = TypeVar("Named", Organization, Playlist)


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
            playlist = _one_called(name, app.playlists.filter(being_deleted=False))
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
                messages.info(self.request, f"{club.name} already has “{playlist.name}”, which is left as it is.")
            return playlist.recording_links.filter(revoked_at=None).first() or playlist.recording_links.create(
                name="Club night"
            )


def start_club(request: HttpRequest) -> HttpResponse:
    form = StartClub(request)
    if form.is_valid():
        try:
            return redirect(admin_url(form.save()))
        except UserError as error:
            form.add_error(None, error.message)
    intro = "You get a ladder that only its address opens, and a link for members to record matches from."
    context = {"title": "Start a club ladder", "form": form, "intro": intro}
    return TemplateResponse(request, "admin/tool.html", admin.site.each_context(request) | context)


def _club_called(name: str) -> Organization:
    known = _one_called(name, Organization.objects.filter(being_deleted=False))
    return known or Organization.objects.create(name=name, slug=_free_slug(name, Organization.objects.all()))


def _one_called(name: str, among: QuerySet[Named]) -> Named | None:
    """Return the one that has this name in any letter case. If several have it, the exact spelling decides."""
    called = [row for row in among if is_same_name(row.name, name)]
    if len(called) > 1:
        called = [row for row in called if row.name == name]
        if len(called) != 1:
            kinds = among.model._meta.verbose_name_plural
            raise UserError(f"Several {kinds} are called “{name}”. Rename one of them first.")
    return called[0] if called else None


def _free_slug(name: str, others: Any) -> str:
    start = slugify(name)[:40].strip("-_") or "club"
    return next(
        slug for slug in (start + (f"-{n}" if n > 1 else "") for n in count(1)) if not others.filter(slug=slug).exists()
    )
