from collections.abc import Iterator
from itertools import chain
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header

from integrations.admin.base import admin_url, as_id
from integrations.admin.tools import Tool
from integrations.audit import Topic, actor_of
from integrations.models import Role
from playlists.forms import cleaned_rules, setting_fields
from playlists.kept_settings import as_set_by_hand
from playlists.rules import MODELS, under_model
from playlists.rules.base import RATING_BOUND
from playlists.setting_groups import groups_of
from ratings.admin.tools import CorrectionTool, ResultTool, player_field
from ratings.analysis.tuning.jobs import request_evaluation
from ratings.corrections import kinds
from ratings.filing.manual_entry import Newcomer, record_match, recorded_with
from ratings.models import Correction, Entry
from ratings.queries.matches import match_record
from ratings.transfer.exports.exporting import export
from ratings.ui.result_layout import Prefilled


class RecordMatch(ResultTool):
    """File a match that was played. With a time in the past, it takes its place there."""

    role = Role.MODERATOR
    slug = "record"
    title = "Record a match"
    button = "Record"

    def prepare(self) -> None:
        again = Entry.objects.filter(
            playlist=self.target, kind=Entry.Kind.MATCH, pk=as_id(self.request.GET.get("again"))
        ).first()
        self.add_result_form(self.target.pk, prefilled=again and Prefilled.as_in(match_record(self.target, again)))

    def is_valid(self) -> bool:
        is_valid = super().is_valid()
        # Look this up after validating. A form that is sent twice turns invalid once its first copy is recorded.
        self.earlier = recorded_with(self.target, self.result.form_token) if self.result.is_sent else None
        return self.earlier is not None or is_valid

    def run(self) -> HttpResponse:
        entry = self.earlier or record_match(
            self.target, self.result.typed, self.result.form_token, actor=actor_of(self.request)
        )
        if not self.earlier:
            self.audit(Topic.CORRECTIONS, f"Recorded match {entry.pk} on “{self.target.name}”.")
        messages.success(self.request, "The match is recorded.")
        if late := Correction.objects.filter(entry=entry, job__finished_at=None).first():
            return redirect(admin_url(late))
        return redirect("admin:ratings_match_change", entry.pk)


class Adjust(CorrectionTool):
    """Move a player's rating, or set it. Setting a new player's gives them a starting rating.

    If they have rank points, those move as far as the rating does.
    """

    role = Role.MODERATOR
    slug = "adjust"
    title = "Adjust a rating"
    how = forms.ChoiceField(choices=[("delta", "Move by"), ("rating", "Set to")])
    amount = forms.FloatField(min_value=-RATING_BOUND, max_value=RATING_BOUND)

    def prepare(self) -> None:
        linked = self.target.owner.players.filter(pk=as_id(self.request.GET.get("player"))).first()
        self.fields = {"player": player_field(self.target.owner_id, may_add=True, player=linked), **self.fields}

    def draft(self) -> Correction:
        player = self.cleaned_data["player"]
        adjust = kinds.Adjust()
        setattr(adjust, self.cleaned_data["how"], self.cleaned_data["amount"])
        if isinstance(player, Newcomer):
            adjust.name_newcomers([player])
            return adjust.draft(self.target)
        return adjust.draft(self.target, player=player)


class Rerate(CorrectionTool):
    """Rate the whole history again, as if these had always been the rules."""

    role = Role.OWNER
    slug = "rerate"
    title = "Re-rate"

    def prepare(self) -> None:
        own = self.target.rules
        asked = self.request.GET.get("model", "")
        self.model = asked if asked in MODELS else own.model
        if own.divisions:
            self.fields["keeps_shares"] = forms.BooleanField(
                label="Keep the divisions' shares",
                required=False,
                initial=True,
                help_text="This applies if you change the model or rank points, which moves every score. Today's "
                "divisions then replace those below, with thresholds that leave each its share of the ranked players.",
            )
        self.fields.update(setting_fields(under_model(own, self.model)))
        self.tabs = [(rules.title, f"?model={name}", name == self.model) for name, rules in MODELS.items()]

    def groups(self) -> list[Any]:
        rules = under_model(self.target.rules, self.model)
        groups = [(group, [self[name] for name in group.settings]) for group in groups_of(rules)]
        others = [field for field in self if field.name not in rules.settings()]
        folded = [(group.title, fields, group.is_folded and not self.errors) for group, fields in groups]
        return [*folded, ("", others, False)]

    def clean(self) -> None:
        self.rules = cleaned_rules(self, self.model)

    def draft(self) -> Correction:
        assert self.rules
        own = self.target.rules
        rules = as_set_by_hand(own, self.rules)
        has_another_scale = (rules.model, rules.rank_points) != (own.model, own.rank_points)
        return kinds.Rerate(rules, has_another_scale and self.cleaned_data.get("keeps_shares", False)).draft(
            self.target
        )


class Export(Tool):
    """Download this playlist's history. It holds player keys, so keep it private."""

    role = Role.OWNER
    slug = "export"
    title = "Export"
    button = "Download"
    format = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial="jsonl",
        choices=[
            ("jsonl", "JSON Lines: complete, with rules, seasons and corrections"),
            ("csv", "CSV: the matches as corrected, a row per player"),
        ],
    )

    def run(self) -> StreamingHttpResponse:
        file_format = self.cleaned_data["format"]
        self.audit(Topic.EXPORTS, f"Exported the matches of “{self.target.name}”.")
        # Without the byte-order mark, a spreadsheet opened by double click garbles accents.
        mark = "\ufeff" if file_format == "csv" else ""
        kind = "text/csv" if file_format == "csv" else "application/jsonl"
        disposition = content_disposition_header(True, f"{self.target.slug}.{file_format}")
        return StreamingHttpResponse(
            _spoiled_on_failure(chain([mark], export(self.target, file_format))),
            content_type=f"{kind}; charset=utf-8",
            # nginx would otherwise hold the start back.
            headers={"Content-Disposition": disposition, "X-Accel-Buffering": "no"},
        )


def _spoiled_on_failure(pieces: Iterator[str]) -> Iterator[str]:
    """End a failed download with a line that says so. Its status is already sent, and a cut file could look whole."""
    try:
        yield from pieces
    except Exception:
        yield '"THIS EXPORT FAILED HERE, AND IS INCOMPLETE. Download it again.\n'
        raise


class Evaluate(Tool):
    """Score this playlist's forecasts on its own matches, beside other models and settings. Nothing is changed."""

    role = Role.OWNER
    slug = "evaluate"
    title = "Evaluate"

    def run(self) -> HttpResponse:
        return redirect(admin_url(request_evaluation(self.target)))
