from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from msgspec.structs import replace

from integrations import database
from integrations.admin.base import admin_url, as_id
from integrations.admin.tools import Tool
from integrations.audit import actor_of
from integrations.models import Role
from playlists.forms import TimeZoneInput
from ratings.admin.tools import CorrectionTool
from ratings.corrections.requesting import request_preview
from ratings.models import Correction, Upload
from ratings.transfer.imports import kinds
from ratings.transfer.imports.files import MAX_UPLOAD_BYTES, UPLOAD_LIMIT_NOTE, HistoryFile
from ratings.transfer.imports.history import imports_in_effect, latest_versions
from ratings.transfer.imports.outcomes import ImportOutcome
from ratings.transfer.imports.replacing import describe_import
from ratings.transfer.imports.uploads import draft_import
from ratings.transfer.options import NEW_PLAYER, ImportOptions
from ratings.transfer.sheets.layout import meanings

DETECT = "Detect from the file"
YES_OR_NO = {
    "header": ("The table's first row", "Holds the headers", "Is a match"),
    "joined": ("A cell such as “Ann & Bo” is", "Team-mates", "One name"),
    "mirrored": ("A match is listed", "Twice", "Once"),
    "level_are_team": ("Players who share a result", "Are team-mates", "Have tied"),
    "already_recorded": ("A row that agrees with a recorded match is", "That match: leave it out", "Another match"),
    "lowest_wins": ("By the score, the winner has", "The lowest", "The highest"),
    "doubled_is_single": ("The same name twice on one side is", "One player, who played alone", "A mistake"),
}
UNANSWERED = {"lowest_wins": "As last time, or the highest", "already_recorded": "Choose"}
OTHER_MATCHES = "other"


def _version_field(playlist_id: int, initial: str | None) -> dict[str, forms.ChoiceField]:
    files = reversed(latest_versions(imports_in_effect(playlist_id)))
    choices = [(str(file.pk), f"Is a new version of {describe_import(file)}") for file in files]
    if not choices:
        return {}
    field = forms.ChoiceField(
        label="This file",
        choices=[*choices, (OTHER_MATCHES, "Holds other matches")],
        widget=forms.RadioSelect,
        help_text="A new version takes the place of the old one, so matches that it no longer has are removed.",
        error_messages={"required": "Say whether this file is a new version of an earlier one."},
        initial=initial,
    )
    return {"replace": field}


def _version_options(answer: str | None) -> dict[str, Any]:
    if not answer:
        return {"replace": None, "replaced_import": None}
    return {"replace": answer != OTHER_MATCHES, "replaced_import": as_id(answer) or None}


class Import(CorrectionTool):
    """Import a history from a spreadsheet (CSV, .xlsx or .ods) or from JSON Lines.

    The next page shows how it was read, and lets you change that. Nothing is filed until you apply it, and it can be
    undone. To update a sheet that you imported before, upload it again.
    """

    role = Role.OWNER
    slug = "import"
    title = "Import"
    takes_uploads = True
    file = forms.FileField(help_text=UPLOAD_LIMIT_NOTE)

    def prepare(self) -> None:
        self.fields["reason"].required = False
        self.fields |= _version_field(self.target.pk, initial=self.request.GET.get("replace"))

    def run(self) -> HttpResponse:
        file = self.cleaned_data["file"]
        options = ImportOptions(file_name=file.name[:100], **_version_options(self.cleaned_data.get("replace")))
        self.history = HistoryFile.read(file, options, MAX_UPLOAD_BYTES)
        return super().run()

    def draft(self) -> Correction:
        return draft_import(self.target, self.history)


class ReadAgain(Tool):
    """Change how this file is read."""

    role = Role.OWNER
    slug = "read-again"
    title = "Read it again"

    @classmethod
    def applies_to(cls, target: Correction) -> bool:
        is_previewed = target.kind == Correction.Kind.IMPORT and ImportOutcome.of(target.preview).is_draft
        return target.job_id is None and is_previewed and Upload.objects.filter(correction=target).exists()

    def prepare(self) -> None:
        self.findings = ImportOutcome.of(self.target.preview)
        stored = Upload.objects.values_list("options", flat=True).get(correction=self.target)
        self.options = options = ImportOptions.from_json(stored)
        columns = self.findings.columns
        sheets = self.findings.sheets
        topic = self.findings.topic
        if topic == "skip_bad_rows" or options.skip_bad_rows:
            self.fields["skip_bad_rows"] = forms.BooleanField(
                label="Leave out the bad rows",
                initial=options.skip_bad_rows,
                help_text="The other matches are imported, and the import's page says which rows were left out.",
            )
        choices = [("", "Not read"), *meanings(min(64, max(2, len(columns) - 1))).items()]
        for index, (label, meaning, _) in enumerate(columns):
            self.fields[f"column_{index}"] = forms.ChoiceField(label=label, choices=choices, initial=meaning)
        for index, offer in enumerate(self.findings.offers):
            players = [(NEW_PLAYER, "A new player"), *offer.options]
            if not offer.chosen:
                players.insert(0, ("", "Choose"))
            self.fields[f"offer_{index}"] = forms.ChoiceField(label=offer.name, choices=players, initial=offer.chosen)
        if len(sheets) > 1:
            self.fields["sheet"] = forms.ChoiceField(
                choices=[(name, name) for name in sheets], initial=self.findings.sheet
            )
        if not sheets:
            self.fields["encoding"] = forms.CharField(
                max_length=40,
                initial=options.encoding,
                help_text="Leave empty for UTF-8. Excel's plain CSV is often cp1252, and its Unicode text is utf-16.",
            )
        if columns:
            orders = [
                ("", DETECT),
                ("dmy", "Day, month, year"),
                ("mdy", "Month, day, year"),
                ("ymd", "Year, month, day"),
            ]
            self.fields["date_order"] = forms.ChoiceField(
                label="Order of dates", choices=orders, initial=options.date_order
            )
            self.fields["date"] = forms.DateField(
                label="A date for all the rows",
                initial=options.date,
                widget=forms.DateInput({"type": "date"}),
                help_text="Fill this in only if the sheet has no dates.",
            )
            self.fields["time_zone"] = forms.CharField(
                max_length=64,
                initial=options.time_zone,
                widget=TimeZoneInput,
                help_text="Leave empty to use the last import's time zone, or else the playlist's.",
            )
        for name, (label, yes, no) in YES_OR_NO.items():
            is_asked = name == topic or getattr(options, name) is not None
            if is_asked or (columns and name != "already_recorded"):
                default = UNANSWERED.get(name, DETECT)
                widget = forms.Select(choices=[("", default), (True, yes), (False, no)])
                self.fields[name] = forms.NullBooleanField(label=label, initial=getattr(options, name), widget=widget)
        answer = OTHER_MATCHES if options.replace is False else str(options.replaced_import or "")
        self.fields |= _version_field(self.target.playlist_id, initial=answer)
        for field in self.fields.values():
            field.required = False

    def column_rows(self) -> list[tuple[forms.BoundField, list[str]]]:
        return [(self[f"column_{index}"], first) for index, (_, _, first) in enumerate(self.findings.columns)]

    def offer_rows(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("offer_")]

    def asked_field(self) -> forms.BoundField | None:
        name = self.findings.topic
        return self[name] if name in self.fields else None

    def other_fields(self) -> list[forms.BoundField]:
        asked = self.asked_field()
        return [field for field in self if field is not asked and not field.name.startswith(("column_", "offer_"))]

    def unused_choices(self) -> list[tuple[str, str]]:
        return [(str(self[name].label), why) for name, why in self.findings.unused if name in self.fields]

    def run(self) -> HttpResponse:
        data = self.cleaned_data
        findings = self.findings
        names = ("sheet", "encoding", "date_order", "time_zone", "skip_bad_rows", *YES_OR_NO)
        changes = {name: data[name] for name in names if name in data}
        changes |= _version_options(data.get("replace"))
        changes["date"] = data["date"].isoformat() if data.get("date") else ""
        changes["players"] = self.options.players | {
            offer.key: choice for index, offer in enumerate(findings.offers) if (choice := data[f"offer_{index}"])
        }
        if findings.columns:
            labels = [label for label, _, _ in findings.columns]
            chosen = [(data[f"column_{i}"], label) for i, label in enumerate(labels) if data[f"column_{i}"]]
            if {"sheet", "encoding", "header"} & set(self.changed_data):
                # The form showed the columns of another sheet, encoding or header row, so they no longer apply.
                changes |= {"columns": (), "is_whole": False}
            elif findings.topic == "columns" or any(name.startswith("column_") for name in self.changed_data):
                changes |= {"columns": tuple(chosen), "is_whole": True}
        with database.owner_transaction(self.target.owner_id, exclusive=True):
            request_preview(self.target, actor=actor_of(self.request), reason=self.target.reason)
            Upload.objects.filter(correction=self.target).update(options=replace(self.options, **changes).as_json())
        return redirect(admin_url(self.target))


class UndoImport(CorrectionTool):
    """Void what this import added, and reverse what it changed. Later versions of the same file are undone with it.

    Merges, rules, and who is hidden or banned stay as they are. Importing the file again brings its matches back.
    """

    role = Role.OWNER
    slug = "undo"
    title = "Undo"

    @classmethod
    def applies_to(cls, target: Correction) -> bool:
        return target.kind == Correction.Kind.IMPORT and target in imports_in_effect(target.playlist_id or 0)

    def prepare(self) -> None:
        self.fields["reason"].required = False
        self.headline = describe_import(self.target)

    def draft(self) -> Correction:
        return kinds.UndoImport(self.target.pk).draft(self.target.playlist)
