"""The report of an evaluation, and the two ways to adopt rules from it."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from integrations.admin.base import Tool, actor_of, admin_url
from integrations.refusal import UserError
from playlists.defining import define_playlist
from playlists.lookup import playlists
from playlists.models import Playlist
from playlists.rules import MODELS, read_rules, under_model, with_settings
from playlists.wording import label_of
from ratings.admin.reliability_chart import reliability_chart
from ratings.corrections import drafting
from ratings.corrections.requesting import request_preview
from ratings.forecasts import advice
from ratings.forecasts.candidates import tuned_settings
from ratings.models import Job


class _Adoption(Tool):
    """Of the tuned settings alone, so that whatever else has changed since the evaluation stays."""

    @classmethod
    def suits(cls, target: Job) -> bool:
        return target.kind == Job.Kind.EVALUATE and bool(target.result)

    def run(self) -> HttpResponse:
        playlist, model = _playlist_of(self.target), self.request.GET.get("model")
        chosen = [each for each in self.target.result["alternatives"] if each["model"] == model]
        if not (playlist and chosen):
            raise UserError("The evaluation has no such rules, or its playlist has been deleted.")
        return self.adopt(playlist, chosen[0]["model"], chosen[0]["settings"])

    def adopt(self, playlist: Playlist, model: str, settings: dict[str, Any]) -> HttpResponse:
        raise NotImplementedError


class PreviewRerating(_Adoption):
    """See who would move if the playlist were re-rated under these rules."""

    slug, title, button = "preview-rerating", "Preview a re-rating", "Preview"

    def adopt(self, playlist: Playlist, model: str, settings: dict[str, Any]) -> HttpResponse:
        correction = drafting.rerate(playlist, with_settings(under_model(playlist.rules, model), settings))
        reason = f"{MODELS[model].title}, with the settings from evaluation {self.target.pk}."
        request_preview(correction, actor=actor_of(self.request), reason=reason)
        return redirect(admin_url(correction))


class UseFromNowOn(_Adoption):
    """Rate new matches with these settings. Ratings and history stay as they are."""

    slug, title, button = "use-from-now-on", "Use from now on", "Use from now on"

    def adopt(self, playlist: Playlist, model: str, settings: dict[str, Any]) -> HttpResponse:
        fields = {"id": playlist.slug, "model": model, **settings}
        define_playlist(owner_id=playlist.owner_id, fields=fields, actor=actor_of(self.request))
        messages.success(self.request, "New matches are rated with these settings. Nobody's rating has moved.")
        return redirect(admin_url(playlist))


def evaluation_panel(job: Job) -> dict[str, Any]:
    report, playlist = job.result, _playlist_of(job)
    recommendation, stop, reasons = report["verdict"].partition(". ")
    rows = [
        {
            **row._asdict(),
            "settings": ", ".join(f"{label_of(name)} {value:g}" for name, value in row.settings.items()),
            "is_own": row.judgement == advice.Judgement.YOURS,
            "actions": [] if row.judgement == advice.Judgement.YOURS else _actions(job, playlist, row),
        }
        for row in advice.table(report)
    ]
    winner = next(
        (row for row in rows if not row["is_own"] and row["model"] == (report["winner"] or {}).get("model")), None
    )
    return {
        "lead_template": "admin/panels/evaluation.html",
        "report": report,
        "playlist": playlist,
        "recommendation": recommendation + stop.strip(),
        "reasons": reasons,
        "winner": winner,
        "overwritten": _overwritten(playlist, report) if playlist and winner else [],
        "rows": rows,
        "method": advice.method(report),
        "terms": advice.TERMS,
        "chart": reliability_chart(report["reliability"]),
    }


def _actions(job: Job, playlist: Playlist | None, row: advice.Row) -> list[tuple[str, str]]:
    if playlist is None:
        return []
    tools = [PreviewRerating, *[UseFromNowOn] * (row.model == playlist.rules.model)]
    return [(tool.title, f"{admin_url(job, tool.slug)}?model={row.model}") for tool in tools]


def _overwritten(playlist: Playlist, report: dict[str, Any]) -> list[str]:
    """What a lobby declares otherwise, and will declare again when it next starts."""
    winner = read_rules(report["winner"])
    wanted = {"model": winner.model, **tuned_settings(winner)}
    return [name for name, value in wanted.items() if playlist.declared.get(name, value) != value]


def _playlist_of(job: Job) -> Playlist | None:
    return playlists().filter(pk=job.arguments["playlist"]).first()
