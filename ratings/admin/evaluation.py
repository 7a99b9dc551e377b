from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from integrations.admin.base import admin_url
from integrations.admin.tools import Tool
from integrations.audit import actor_of
from integrations.models import Role
from integrations.refusal import UserError
from playlists.defining import define_playlist
from playlists.lookup import playlists
from playlists.models import Playlist
from playlists.rule_text import differences, label_of, value_in_words
from playlists.rules import Rules, read_rules, under_model, with_settings
from ratings.admin.reliability_chart import reliability_chart
from ratings.analysis.tuning import advice
from ratings.analysis.tuning.candidates import tuned_settings
from ratings.corrections import kinds
from ratings.corrections.requesting import request_preview
from ratings.models import Job


class _Adoption(Tool):
    """Adopt only the tuned settings, so that other changes made since the evaluation are kept."""

    @classmethod
    def applies_to(cls, target: Job) -> bool:
        return target.kind == Job.Kind.EVALUATE and bool(target.result)

    def chosen(self) -> tuple[Playlist, Rules]:
        playlist = _playlist_of(self.target)
        rows = [row for row in self.target.result["alternatives"] if row["model"] == self.request.GET.get("model")]
        if not (playlist and rows):
            raise UserError("The evaluation has no such rules, or its playlist has been deleted.")
        rules = with_settings(under_model(playlist.rules, rows[0]["model"]), rows[0]["settings"])
        # A playlist that switches to a model which can tune itself goes on doing so.
        return playlist, rules if rules.model == playlist.rules.model else with_settings(rules, {"autoTune": True})


class PreviewRerating(_Adoption):
    """See who would move if the playlist were re-rated under these rules."""

    role = Role.OWNER
    slug = "preview-rerating"
    title = "Preview a re-rating"
    button = "Preview"

    def run(self) -> HttpResponse:
        playlist, rules = self.chosen()
        correction = kinds.Rerate(rules, keeps_shares=rules.model != playlist.rules.model).draft(playlist)
        reason = f"{rules.title}, with the settings from evaluation {self.target.pk}."
        if rules.model == (self.target.result["winner"] or {}).get("model"):
            reason += f" {self.target.result['verdict']}"
        request_preview(correction, actor=actor_of(self.request), reason=reason)
        return redirect(admin_url(correction))


class UseFromNowOn(_Adoption):
    """Rate new matches with these settings. Ratings and history stay as they are."""

    role = Role.OWNER
    slug = "use-from-now-on"
    title = "Use from now on"
    button = "Use from now on"

    @property
    def intro(self) -> str:
        try:
            playlist, rules = self.chosen()
        except UserError:
            return super().intro
        return "\n".join([super().intro, "", *differences(playlist.rules, rules)])

    def run(self) -> HttpResponse:
        playlist, rules = self.chosen()
        fields = {"id": playlist.slug, **_model_and_settings(rules)}
        reason = "An evaluation fitted these settings to the playlist's matches."
        define_playlist(owner_id=playlist.owner_id, fields=fields, actor=actor_of(self.request), fitted_because=reason)
        messages.success(self.request, "New matches are rated with these settings. Nobody's rating has moved.")
        return redirect(admin_url(playlist, "change"))


def evaluation_panel(job: Job) -> dict[str, Any]:
    report = job.result
    playlist = _playlist_of(job)
    recommendation, stop, reasons = report["verdict"].partition(". ")
    rows = [_table_row(row, job, playlist) for row in advice.table(report)]
    is_outdated = not any(row["is_own"] and row["is_in_use"] for row in rows)
    best = _model_and_settings(read_rules(report["winner"])) if report["winner"] else {}
    declared = playlist.declared if playlist else {}
    return {
        "lead_template": "admin/panels/evaluation.html",
        "title": "Evaluation",
        "report": report,
        "playlist": playlist,
        "is_outdated": is_outdated,
        "recommendation": recommendation + stop.strip(),
        "reasons": reasons,
        "winner": None if is_outdated else next((row for row in rows if row["identity"].items() <= best.items()), None),
        # A lobby will declare these again when it next starts.
        "overwritten": [name for name, value in best.items() if declared.get(name, value) != value],
        "rows": rows,
        "method": advice.method(report),
        "terms": advice.TERMS,
        "chart": reliability_chart(report["reliability"]),
    }


def _table_row(row: advice.ComparedRules, job: Job, playlist: Playlist | None) -> dict[str, Any]:
    identity = {"model": row.model, **row.settings}
    is_own = row.judgement == advice.Judgement.YOURS
    is_in_use = playlist is not None and identity.items() <= playlist.rules.settings().items()
    shown = {
        **row._asdict(),
        "settings": "; ".join(
            f"{label_of(name)} {value_in_words(value)}" for name, value in row.settings.items() if value != {}
        ),
        "identity": identity,
        "is_own": is_own,
        "is_in_use": is_in_use,
    }
    if playlist and not (is_own or is_in_use):
        shown["rerate_url"] = f"{admin_url(job, PreviewRerating.slug)}?model={row.model}"
        if row.model == playlist.rules.model:
            shown["use_url"] = f"{admin_url(job, UseFromNowOn.slug)}?model={row.model}"
    return shown


def _model_and_settings(rules: Rules) -> dict[str, Any]:
    return {"model": rules.model, **tuned_settings(rules)}


def _playlist_of(job: Job) -> Playlist | None:
    return playlists().filter(pk=job.arguments["playlist"]).first()
