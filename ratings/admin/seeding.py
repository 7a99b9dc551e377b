from django import forms
from django.http import HttpResponse

from integrations.models import Role
from ratings.admin import match_text
from ratings.admin.tools import CorrectionTool
from ratings.corrections import kinds
from ratings.corrections.kinds.seeding import is_in_effect
from ratings.models import Correction
from ratings.queries.matches import entries_of
from ratings.transfer.imports.files import MAX_UPLOAD_BYTES, HistoryFile
from ratings.transfer.imports.uploads import draft_with_file
from ratings.transfer.options import ImportOptions
from ratings.transfer.seeds.kinds import Seeding
from ratings.transfer.seeds.scales import DEFAULT_START_MU


class SeedRatings(CorrectionTool):
    """Give players the ratings that they had elsewhere, from a table (CSV, .xlsx or .ods) with a row for each.

    The table needs a column called player_key or name, and one called rating. It can also have deviation, games, wins,
    losses, draws and last_played. For TrueSkill or OpenSkill, call the columns mu and sigma.

    The next page shows the board that would result. Nothing changes until you apply it, and it can be undone.
    """

    role = Role.OWNER
    slug = "seed"
    title = "Seed ratings"
    takes_uploads = True
    file = forms.FileField(help_text="The admin takes up to 100,000 rows. The import_ratings command takes more.")
    scale = forms.ChoiceField(
        label="Its numbers are",
        required=False,
        choices=[
            ("", "Elo or Glicko ratings"),
            ("trueskill", "TrueSkill's μ and σ"),
            ("openskill", "OpenSkill's μ and σ"),
        ],
    )
    start_mu = forms.FloatField(
        label="A new player's μ", required=False, min_value=0.01, max_value=10_000, help_text="Leave empty for 25."
    )
    games = forms.IntegerField(
        label="Games to assume",
        required=False,
        min_value=0,
        max_value=100_000_000,
        help_text="This is for rows that give no games. A new player without games has no rank, and moves fast.",
    )
    key_column = forms.CharField(
        label="Column of player keys", required=False, max_length=100, help_text="Name it unless it is player_key."
    )
    rating_column = forms.CharField(
        label="Column of ratings", required=False, max_length=100, help_text="Name it unless it is rating or mu."
    )
    sheet = forms.CharField(required=False, max_length=100, help_text="Name it if a workbook has several tables.")
    encoding = forms.CharField(required=False, max_length=40, help_text="Leave empty for UTF-8.")
    date_order = forms.ChoiceField(
        label="01/02/2024 is",
        required=False,
        choices=[("", "As the file shows"), ("dmy", "1 February"), ("mdy", "2 January")],
    )

    def prepare(self) -> None:
        self.fields["reason"].required = False

    def run(self) -> HttpResponse:
        data = self.cleaned_data
        reading = {name: data[name] for name in ("sheet", "encoding", "date_order")}
        named = {"player_key": data["key_column"], "mu" if data["scale"] else "rating": data["rating_column"]}
        columns = tuple((meaning, header) for meaning, header in named.items() if header)
        options = ImportOptions(file_name=data["file"].name[:100], columns=columns, **reading)
        self.table = HistoryFile.read(data["file"], options, MAX_UPLOAD_BYTES)
        return super().run()

    def draft(self) -> Correction:
        data = self.cleaned_data
        start_mu = data["start_mu"] or DEFAULT_START_MU
        seeding = Seeding(
            file=self.table.options.file_name, scale=data["scale"], start_mu=start_mu, games=data["games"]
        )
        return draft_with_file(seeding, self.target, self.table)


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
