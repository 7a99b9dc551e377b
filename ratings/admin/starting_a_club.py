from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from integrations.admin.base import admin_url, open_to
from integrations.audit import Topic, actor_of, audit
from integrations.models import Organization, Role
from integrations.refusal import UserError
from integrations.tenancy import visible_to
from playlists.forms import TimeZoneInput
from playlists.rules.base import time_zone_names
from playlists.rules.glicko2_team import Glicko2TeamRules
from playlists.rules.margin_league import MarginLeagueRules
from ratings.lifecycle.clubs import start_ladder
from ratings.models import RecordingLink

CLUB_MODELS = [
    (MarginLeagueRules.model, "A monthly league, in which every point counts."),
    (
        Glicko2TeamRules.model,
        "A running ladder (Glicko-2), which ranks players more accurately and has no monthly reset.",
    ),
]


class StartClub(forms.Form):
    button = "Start the ladder"
    club = forms.CharField(max_length=120, label="Club's name")
    name = forms.CharField(max_length=120, label="Ladder's name", initial="Club ladder")
    team_size = forms.TypedChoiceField(
        label="Mostly",
        coerce=int,
        choices=[(1, "Singles"), (2, "Doubles")],
        help_text="The ladder accepts both singles and doubles.",
    )
    time_zone = forms.CharField(
        max_length=64, widget=TimeZoneInput, help_text="Type a city, such as London, and choose from the list."
    )
    model = forms.ChoiceField(
        label="Ratings", choices=CLUB_MODELS, widget=forms.RadioSelect, initial=MarginLeagueRules.model
    )

    def __init__(self, request: Any) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.request = request
        if not request.user.is_superuser:
            own = visible_to(request.user, Organization.objects.all(), Role.OWNER, to_change=True)
            self.fields["club"] = forms.ModelChoiceField(own, empty_label=None, label="Organization")

    def clean_time_zone(self) -> str:
        typed = "_".join(self.cleaned_data["time_zone"].lower().split())
        named = [zone for zone in time_zone_names() if zone.lower() == typed]
        named = named or [zone for zone in time_zone_names() if zone.lower().endswith(f"/{typed}")]
        if len(named) != 1:
            raise forms.ValidationError("Choose one from the list, such as Europe/London.")
        return named[0]

    def save(self) -> RecordingLink:
        data = self.cleaned_data
        settings = {"model": data["model"], "teamSize": data["team_size"], "timeZone": data["time_zone"]}
        link, is_new = start_ladder(data["club"], data["name"], settings, actor_of(self.request))
        ladder = link.playlist.name
        club = link.playlist.owner.organization.name
        if is_new:
            text = f"Started the unlisted ladder “{ladder}”, with a recording link."
            audit(link, actor_of(self.request), Topic.SHARING, text)
            messages.success(self.request, f"“{ladder}” is ready. Open the first address to record a match.")
        else:
            messages.info(self.request, f"{club} already has “{ladder}”, which is left as it is.")
        return link


@open_to(Role.OWNER)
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
