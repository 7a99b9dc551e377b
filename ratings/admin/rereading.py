"""Change how a draft's file is read, without uploading it again."""

from typing import Any, ClassVar

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from msgspec.structs import replace

from integrations import database
from integrations.admin.base import admin_url
from integrations.admin.tools import Tool
from integrations.audit import actor_of
from playlists.forms import TimeZoneInput
from ratings.corrections.requesting import request_preview
from ratings.models import Correction, Upload
from ratings.transfer.options import ImportOptions
from ratings.transfer.outcomes import FileOutcome

DETECT = "Detect from the file"
DATE_ORDERS = [("", DETECT), ("dmy", "Day, month, year"), ("mdy", "Month, day, year"), ("ymd", "Year, month, day")]


class Rereading(Tool):
    """Its fields are shown on the draft's own page. Those for columns, names and words each have a table there."""

    title = "Read it again"
    kind: ClassVar[Correction.Kind]
    # The fields that answer a topic, if they are not named after it.
    fields_for_topics: ClassVar[dict[str, tuple[str, ...]]] = {}

    @classmethod
    def applies_to(cls, target: Correction) -> bool:
        is_previewed = target.kind == cls.kind and FileOutcome.of(target.preview).is_draft
        return target.job_id is None and is_previewed and Upload.objects.filter(correction=target).exists()

    def prepare(self) -> None:
        self.found = found = FileOutcome.of(self.target.preview)
        stored = Upload.objects.values_list("options", flat=True).get(correction=self.target)
        self.options = options = ImportOptions.from_json(stored)
        choices = [("", "Not read"), *self.meanings().items()]
        for index, (label, meaning, _) in enumerate(found.columns):
            self.fields[f"column_{index}"] = forms.ChoiceField(label=label, choices=choices, initial=meaning)
        self.add_own_fields()
        if len(found.sheets) > 1:
            sheets = [(name, name) for name in found.sheets]
            self.fields["sheet"] = forms.ChoiceField(choices=sheets, initial=found.sheet or options.sheet)
        if not found.sheets:
            self.fields["encoding"] = forms.CharField(
                max_length=40,
                initial=options.encoding,
                help_text="Leave empty for UTF-8. Excel's plain CSV is often cp1252, and its Unicode text is utf-16.",
            )
        if found.columns:
            self.fields["date_order"] = forms.ChoiceField(
                label="Order of dates", choices=DATE_ORDERS, initial=options.date_order
            )
            self.fields["time_zone"] = forms.CharField(
                max_length=64,
                initial=options.time_zone,
                widget=TimeZoneInput,
                help_text="Leave empty to use the last import's time zone, or else the playlist's.",
            )
        for field in self.fields.values():
            field.required = False

    def meanings(self) -> dict[str, str]:
        raise NotImplementedError

    def add_own_fields(self) -> None:
        raise NotImplementedError

    def take_own_answers(self) -> dict[str, Any]:
        """Return changes to the file's options. Any other answer goes into the draft's arguments."""
        raise NotImplementedError

    def column_rows(self) -> list[tuple[forms.BoundField, list[str]]]:
        return [(self[f"column_{index}"], first) for index, (_, _, first) in enumerate(self.found.columns)]

    def offer_rows(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("offer_")]

    def word_rows(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("word_")]

    def asked_fields(self) -> list[forms.BoundField]:
        topic = self.found.topic or ""
        return [self[name] for name in self.fields_for_topics.get(topic, [topic]) if name in self.fields]

    def other_fields(self) -> list[forms.BoundField]:
        asked = self.asked_fields()
        return [
            field for field in self if field not in asked and not field.name.startswith(("column_", "offer_", "word_"))
        ]

    def run(self) -> HttpResponse:
        data = self.cleaned_data
        changes = self.take_own_answers()
        changes.update((name, data[name]) for name in ("sheet", "encoding", "date_order", "time_zone") if name in data)
        if self.found.columns:
            labels = [label for label, _, _ in self.found.columns]
            chosen = [(data[f"column_{i}"], label) for i, label in enumerate(labels) if data[f"column_{i}"]]
            if {"sheet", "encoding", "header"} & set(self.changed_data):
                # The form showed the columns of another sheet, encoding or header row, so they no longer apply.
                changes |= {"columns": (), "is_whole": False}
            elif self.found.topic == "columns" or any(name.startswith("column_") for name in self.changed_data):
                changes |= {"columns": tuple(chosen), "is_whole": True}
        with database.owner_transaction(self.target.owner_id, exclusive=True):
            request_preview(self.target, actor=actor_of(self.request), reason=self.target.reason)
            Upload.objects.filter(correction=self.target).update(options=replace(self.options, **changes).as_json())
        return redirect(admin_url(self.target))
