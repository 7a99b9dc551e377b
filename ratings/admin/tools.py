from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect

from integrations import database
from integrations.admin.base import Tool, actor_of, admin_url
from ratings.corrections.requesting import request_preview
from ratings.models import Correction
from ratings.transfer.formats.csv import cells


class CorrectionTool(Tool):
    """Drafts a correction and shows its preview, from where it can be applied."""

    button = "Preview"
    reason = forms.CharField(max_length=500, widget=forms.TextInput(attrs={"size": 60}), help_text="Kept on record.")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["reason"] = self.fields.pop("reason")

    def draft(self) -> Correction:
        raise NotImplementedError

    def run(self) -> HttpResponse:
        with database.write():
            correction = self.draft()
            request_preview(correction, actor=actor_of(self.request), reason=self.cleaned_data["reason"])
        return redirect(admin_url(correction))


class KeyField(forms.CharField):
    def clean(self, value: Any) -> str:
        try:
            return cells.key(super().clean(value))
        except ValueError as error:
            raise forms.ValidationError(f"This is not a player key: {error}.") from None
