from typing import Any

from django import forms
from django.http import HttpResponse
from msgspec.structs import replace

from integrations.models import Role
from playlists.rules.base import RATING_BOUND
from ratings.admin import match_text
from ratings.admin.rereading import Rereading
from ratings.admin.tools import CorrectionTool
from ratings.corrections import kinds
from ratings.corrections.kinds.seeding import is_in_effect
from ratings.models import Correction
from ratings.queries.matches import entries_of
from ratings.transfer.imports.files import MAX_UPLOAD_BYTES, HistoryFile
from ratings.transfer.imports.uploads import draft_with_file
from ratings.transfer.options import ImportOptions
from ratings.transfer.seeds.columns import MEANINGS
from ratings.transfer.seeds.kinds import Seeding, SeedingOutcome
from ratings.transfer.seeds.scales import SCALES


class SeedRatings(CorrectionTool):
    """Give players the ratings that they had elsewhere, from a table (CSV, .xlsx or .ods) with a row for each.

    The table needs a column of players and one of ratings. It can also have deviations, games, wins, losses, draws and
    the date of each player's last match. Ratings can be from Elo, Glicko-2, TrueSkill, OpenSkill or your own scale.

    The next page shows how it was read, lets you change that, and shows the board that would result. Nothing changes
    until you apply it, and it can be undone.
    """

    role = Role.OWNER
    slug = "seed"
    title = "Seed ratings"
    takes_uploads = True
    file = forms.FileField(help_text="The admin takes up to 100,000 rows. The import_ratings command takes more.")

    def prepare(self) -> None:
        self.fields["reason"].required = False

    def run(self) -> HttpResponse:
        file = self.cleaned_data["file"]
        self.table = HistoryFile.read(file, ImportOptions(file_name=file.name[:100]), MAX_UPLOAD_BYTES)
        return super().run()

    def draft(self) -> Correction:
        return draft_with_file(Seeding(file=self.table.options.file_name), self.target, self.table)


def _positive(label: str, help_text: str) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0.000_001, max_value=100_000, help_text=help_text)


class ReadTableAgain(Rereading):
    """Change how this table is read."""

    role = Role.OWNER
    slug = "read-table-again"
    kind = Correction.Kind.SEED
    fields_for_topics = {"system": ("scale", "start_mu", "beta"), "scale": ("scale", "start_rating", "stretch")}

    scale = forms.ChoiceField(label="Its numbers are", choices=[("", "Ratings like this playlist's"), *SCALES.items()])
    start_rating = forms.FloatField(
        label="An average player's rating",
        min_value=-RATING_BOUND,
        max_value=RATING_BOUND,
        help_text="A shift moves this to the playlist's start. Leave empty for the table's mean.",
    )
    stretch = _positive("Stretch each point to", "Leave empty to give the table the spread of a typical game.")
    start_mu = _positive("A new player's μ", "This is for TrueSkill and OpenSkill. Leave empty for 25.")
    beta = _positive("The system's β", "This is the noise of one game. Leave empty for the usual 25/6.")
    games = forms.IntegerField(
        label="Games to assume",
        min_value=0,
        max_value=100_000_000,
        help_text="This is for rows that give no games. A new player without games has no rank, and moves fast.",
    )
    overwrite = forms.BooleanField(
        label="Overwrite earned ratings", help_text="Otherwise, players who have rated matches here are left alone."
    )

    def meanings(self) -> dict[str, str]:
        return MEANINGS

    def add_own_fields(self) -> None:
        self.seeding = Seeding.read(self.target)
        self.initial = {name: getattr(self.seeding, name) for name in self.declared_fields}
        self.initial["scale"] = self.seeding.scale or SeedingOutcome.of(self.target.preview).likely_scale

    def take_own_answers(self) -> dict[str, Any]:
        answers = {name: self.cleaned_data[name] for name in self.declared_fields}
        self.target.arguments = replace(self.seeding, **answers | {"scale": answers["scale"] or None}).arguments()
        return {}


class UndoSeeding(CorrectionTool):
    """Give everybody the ratings that they would have had without this seeding."""

    role = Role.MODERATOR
    slug = "undo-seeding"
    title = "Undo"
    kind = kinds.Void

    @classmethod
    def applies_to(cls, target: Correction) -> bool:
        if target.kind != Correction.Kind.SEED or not target.playlist or not entries_of(target).exists():
            return False
        return is_in_effect(target, target.playlist) == (cls.kind is kinds.Void)

    def prepare(self) -> None:
        self.headline = match_text.concerns(self.target)
        self.fields["reason"].required = False

    def draft(self) -> Correction:
        return self.kind(kinds.WholeSeeding(self.target.pk)).draft(self.target.playlist)


class RedoSeeding(UndoSeeding):
    """Count this seeding again, in its original place."""

    role = Role.MODERATOR
    slug = "restore-seeding"
    title = "Restore"
    kind = kinds.Restore
