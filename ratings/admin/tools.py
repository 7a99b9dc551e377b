from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from integrations import database
from integrations.admin.base import admin_url
from integrations.admin.tools import Tool
from integrations.audit import actor_of
from playlists.lookup import playlists
from ratings.corrections.requesting import request_preview
from ratings.models import Correction
from ratings.queries.picking import Candidates
from ratings.ui.picker import PlayerField
from ratings.ui.result_form import ResultForm


class CorrectionTool(Tool):
    """Draft a correction and show its preview, from where it can be applied."""

    button = "Preview"
    reason = forms.CharField(
        max_length=500, widget=forms.TextInput(attrs={"size": 60}), help_text="Say why. We keep this on record."
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # Move the reason to the end of the form.
        self.fields["reason"] = self.fields.pop("reason")

    def draft(self) -> Correction:
        raise NotImplementedError

    def run(self) -> HttpResponse:
        with database.write():
            correction = self.draft()
            request_preview(correction, actor=actor_of(self.request), reason=self.cleaned_data["reason"])
        return redirect(admin_url(correction))


class ResultTool(Tool):
    """A tool with the result form above its own fields."""

    def add_result_form(self, playlist_id: int, **options: Any) -> None:
        playlist = playlists().get(pk=playlist_id)
        data = self.request.POST if self.is_bound else None
        candidates = Candidates(playlist.owner_id)
        url = _suggestions_url(playlist.owner_id)
        self.result = ResultForm(data, playlist, candidates, url, is_for_staff=True, **options)

    @property
    def media(self) -> forms.Media:
        return self.result.media

    def full_clean(self) -> None:
        super().full_clean()
        if not self.result.is_sent:
            self.errors.clear()

    def is_valid(self) -> bool:
        # Validate both forms, so that all errors are shown at once.
        return all([self.result.is_valid(), super().is_valid()])

    def refuse(self, message: str) -> None:
        self.result.refuse(message)


def player_field(owner_id: int, **options: Any) -> PlayerField:
    return PlayerField(Candidates(owner_id), _suggestions_url(owner_id), **options)


def _suggestions_url(owner_id: int) -> str:
    return reverse("admin:player-suggestions", args=[owner_id])
