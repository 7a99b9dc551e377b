from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header

from integrations.addresses import public_url
from integrations.admin.base import admin_url, as_id
from integrations.admin.tools import Tool
from integrations.audit import Topic, actor_name, actor_of
from integrations.models import Role
from playlists.admin import PlaylistSettingsAdmin
from playlists.forms import cleaned_rules, setting_fields
from playlists.kept_settings import as_set_by_hand
from playlists.models import Playlist
from playlists.rule_text import differences, in_words
from playlists.rules import MODELS, under_model
from playlists.rules.base import RATING_BOUND
from ratings.admin.deleting import DeletePlaylist
from ratings.admin.division_lines import DrawLines
from ratings.admin.health import HealthPage
from ratings.admin.importing import Import
from ratings.admin.seasons import CloseSeason, ExportBoard, FinalizeSeason
from ratings.admin.seeding import SeedRatings
from ratings.admin.tools import CorrectionTool, ResultTool, player_field
from ratings.analysis.tuning.jobs import evaluations_of, request_evaluation, tunes_itself
from ratings.corrections import kinds
from ratings.filing.manual_entry import Newcomer, record_match, recorded_with
from ratings.ledger.rule_book import RuleBook
from ratings.models import Correction, Entry, Tuning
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


@admin.register(Playlist)
class PlaylistAdmin(PlaylistSettingsAdmin):
    tools = [
        RecordMatch,
        HealthPage,
        CloseSeason,
        FinalizeSeason,
        Adjust,
        DrawLines,
        Rerate,
        Evaluate,
        Import,
        SeedRatings,
        Export,
        ExportBoard,
        DeletePlaylist,
    ]

    def links(self, request: HttpRequest, obj: Playlist) -> list[tuple[str, str]]:
        links = [
            ("Ladder page", reverse("pages:board", args=[obj.address])),
            ("Matches", f"{reverse('admin:ratings_match_changelist')}?playlist={obj.pk}"),
            ("Ratings", f"{reverse('admin:ratings_rating_changelist')}?playlist={obj.pk}"),
            ("Flags", f"{reverse('admin:ratings_flag_changelist')}?playlist={obj.pk}"),
            ("Imports", f"{reverse('admin:ratings_correction_changelist')}?kind__exact=import&playlist={obj.pk}"),
        ]
        if obj.final_seasons.exists():
            links.append(("Final results", f"{reverse('admin:ratings_finalseason_changelist')}?playlist={obj.pk}"))
        links += [
            ("Recording links", f"{reverse('admin:ratings_recordinglink_changelist')}?playlist__id__exact={obj.pk}"),
            *super().links(request, obj),
        ]
        if evaluation := evaluations_of(obj).first():
            links.append(("Latest evaluation", admin_url(evaluation)))
        return links

    def panel(self, request: HttpRequest, obj: Playlist) -> dict[str, Any]:
        rule_sets = RuleBook.of(obj.generation).rule_sets
        actors = [actor_name(rule_set.actor, obj.owner.organization_id) for rule_set in rule_sets]
        first_settings = [f"{name}: {value}" for name, value in in_words(rule_sets[0].rules).items()]
        changes = [differences(old.rules, new.rules) for old, new in pairwise(rule_sets)]
        return {
            "panel_template": "admin/panels/playlist.html",
            "lead_template": "admin/panels/tuning.html",
            "tunes_itself": tunes_itself(obj),
            "tuning": Tuning.objects.filter(playlist=obj).exclude(summary="").first(),
            "versions": list(zip(rule_sets, actors, [first_settings, *changes], strict=True)),
            "board_url": public_url(request, reverse("pages:board", args=[obj.address])),
            "wall_url": public_url(request, reverse("pages:wall", args=[obj.address])),
        }
