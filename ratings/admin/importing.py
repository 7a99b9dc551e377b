from typing import Any

from django import forms
from django.http import HttpResponse

from integrations.admin.base import as_id
from integrations.models import Role
from ratings.admin.rereading import DETECT, Rereading
from ratings.admin.tools import CorrectionTool
from ratings.models import Correction
from ratings.transfer.imports import kinds
from ratings.transfer.imports.files import MAX_UPLOAD_BYTES, UPLOAD_LIMIT_NOTE, HistoryFile
from ratings.transfer.imports.history import imports_in_effect, latest_versions
from ratings.transfer.imports.outcomes import ImportOutcome
from ratings.transfer.imports.replacing import describe_import
from ratings.transfer.imports.uploads import draft_import
from ratings.transfer.options import NEW_PLAYER, ImportOptions
from ratings.transfer.sheets.layout import meanings
from ratings.transfer.sheets.words import ANSWERS, word_key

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


class ReadAgain(Rereading):
    """Change how this file is read."""

    role = Role.OWNER
    slug = "read-again"
    kind = Correction.Kind.IMPORT

    def meanings(self) -> dict[str, str]:
        return meanings(min(64, max(2, len(self.found.columns) - 1)))

    def add_own_fields(self) -> None:
        self.findings = findings = ImportOutcome.of(self.target.preview)
        options, topic = self.options, findings.topic
        if topic == "skip_bad_rows" or options.skip_bad_rows:
            self.fields["skip_bad_rows"] = forms.BooleanField(
                label="Leave out the bad rows",
                initial=options.skip_bad_rows,
                help_text="The other matches are imported, and the import's page says which rows were left out.",
            )
        for index, offer in enumerate(findings.offers):
            players = [(NEW_PLAYER, "A new player"), *offer.options]
            if not offer.chosen:
                players.insert(0, ("", "Choose"))
            self.fields[f"offer_{index}"] = forms.ChoiceField(label=offer.name, choices=players, initial=offer.chosen)
        for index, (word, row, answer) in enumerate(findings.words):
            self.fields[f"word_{index}"] = forms.ChoiceField(
                label=f"“{word}”, as in row {row}", choices=[("", "Choose"), *ANSWERS.items()], initial=answer
            )
        if findings.columns:
            self.fields["date"] = forms.DateField(
                label="A date for all the rows",
                initial=options.date,
                widget=forms.DateInput({"type": "date"}),
                help_text="Fill this in only if the sheet has no dates.",
            )
        for name, (label, yes, no) in YES_OR_NO.items():
            is_asked = name == topic or getattr(options, name) is not None
            if is_asked or (findings.columns and name != "already_recorded"):
                default = "Choose" if name == topic else UNANSWERED.get(name, DETECT)
                widget = forms.Select(choices=[("", default), (True, yes), (False, no)])
                self.fields[name] = forms.NullBooleanField(label=label, initial=getattr(options, name), widget=widget)
        answer = OTHER_MATCHES if options.replace is False else str(options.replaced_import or "")
        self.fields |= _version_field(self.target.playlist_id, initial=answer)

    def unused_choices(self) -> list[tuple[str, str]]:
        return [(str(self[name].label), why) for name, why in self.findings.unused if name in self.fields]

    def take_own_answers(self) -> dict[str, Any]:
        data = self.cleaned_data
        offers, words = enumerate(self.findings.offers), enumerate(self.findings.words)
        players = {offer.key: choice for index, offer in offers if (choice := data[f"offer_{index}"])}
        answers = {word_key(word): answer for index, (word, _, _) in words if (answer := data[f"word_{index}"])}
        return {
            **{name: data[name] for name in ("skip_bad_rows", *YES_OR_NO) if name in data},
            **_version_options(data.get("replace")),
            "date": data["date"].isoformat() if data.get("date") else "",
            "players": self.options.players | players,
            "words": self.options.words | answers,
        }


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
