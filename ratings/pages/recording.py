"""Recording a match from a link, with no sign-in. The link's secret is the only credential, so no cookie is used."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from integrations import database
from integrations.refusal import Refusal, UserError
from integrations.tenancy import note_tenant
from playlists.lookup import playlists
from ratings.corrections import kinds
from ratings.corrections.requesting import request_correction
from ratings.filing.manual_entry import current_match, recorded_with
from ratings.filing.recording_links import UNDO_MINUTES, may_undo, record_from_link, requested_corrections
from ratings.filing.repeats import is_undone
from ratings.models import Correction, Recording, RecordingLink
from ratings.models.ledger import WAITING
from ratings.queries.nights import tonight_of
from ratings.queries.picking import LadderCandidates
from ratings.ui.match_sides import result_line
from ratings.ui.picker import suggestions
from ratings.ui.result_form import ResultForm
from ratings.ui.result_layout import Prefilled


def link_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Decorate a view so that it gets the link in place of its secret, and runs in the playlist's time zone."""

    @csrf_exempt
    @require_http_methods(["GET", "HEAD", "POST"])
    @cache_control(private=True, no_cache=True)
    @wraps(view)
    def page(request: HttpRequest, secret: str, **arguments: Any) -> HttpResponse:
        link = get_object_or_404(RecordingLink, secret=secret, playlist__being_deleted=False)
        if link.playlist.owner.organization.suspended:
            message = "The host has suspended this ladder, so it takes no matches for now."
            return HttpResponse(message, status=503, content_type="text/plain")
        link.playlist = playlists().select_related("owner").get(pk=link.playlist_id)
        if link.revoked_at:
            return _link_has_ended(request, link, arguments.get("match_id"))
        note_tenant(request, link.playlist.owner.organization_id)
        with timezone.override(link.playlist.rules.zone):
            return view(request, link, **arguments)

    return page


@link_page
def record(request: HttpRequest, link: RecordingLink) -> HttpResponse:
    lineup = _lineup_asked_for(request, link)
    if "fixture" in request.GET and not lineup:
        return redirect(reverse("recording:night", args=[link.secret], query={"changed": 1}))
    form = _result_form(request, link, lineup)
    is_valid = form.is_valid()
    status = 200
    # Look this up after validating. A form that is sent twice turns invalid as soon as its first copy is recorded.
    entry = recorded_with(link.playlist, form.form_token) if form.is_sent else None
    if entry is None and is_valid:
        try:
            entry = record_from_link(link, form.typed, form.form_token)
        except UserError as error:
            form.refuse(error.message)
            if isinstance(error, Refusal) and error.status == 429:
                status = 429
    if entry:
        return redirect("recording:recorded", link.secret, entry.match_id)
    return render(
        request, "pages/record/form.html", {"title": "Record a match", "link": link, "result": form}, status=status
    )


@link_page
def players(request: HttpRequest, link: RecordingLink) -> HttpResponse:
    with database.snapshot():
        return suggestions(request, LadderCandidates(link.playlist))


@link_page
def recorded(request: HttpRequest, link: RecordingLink, match_id: str) -> HttpResponse:
    """Show a recorded match, or undo it. Only the person who recorded it has its id, so nobody else can do either."""
    recording = get_object_or_404(_recordings(link), entry__match_id=match_id)
    if request.method == "POST":
        if may_undo(recording):
            undoing = kinds.Void(kinds.OneMatch()).draft(link.playlist, entry=recording.entry)
            request_correction(undoing, actor=link.actor, reason="Undone by whoever recorded it.")
        return redirect(request.path)
    # Read this before the match, so that a correction that finishes in between cannot be missed.
    pending = list(requested_corrections(recording).filter(job__finished_at=None).values_list("kind", flat=True))
    match = current_match(recording.entry)
    name_of = LadderCandidates(link.playlist).name_of
    context = {
        "title": "Undone" if match.voided else "Recorded",
        "link": link,
        "record": match,
        "line": result_line(match.result, lambda player: name_of(match.players[player])),
        "changes": [(name_of(part.person), part) for side in match.sides for part in side if part.rated],
        "is_pending": bool(pending) or match.entry.added == WAITING,
        "is_undoing": Correction.Kind.VOID in pending,
        "undo_minutes": UNDO_MINUTES if may_undo(recording) else None,
    }
    return render(request, "pages/record/recorded.html", context)


def _lineup_asked_for(request: HttpRequest, link: RecordingLink) -> Prefilled | None:
    """The address may name an earlier match to play again, or a match of tonight's rounds."""
    if "fixture" in request.GET:
        with database.snapshot():
            fixtures = tonight.fixtures if (tonight := tonight_of(link)) else []
        for fixture in fixtures:
            if fixture.address == request.GET["fixture"]:
                return Prefilled(fixture.sides, fixture.follows.entry.pk if fixture.follows else None)
    again = _recordings(link).filter(entry__match_id=request.GET.get("again", "").replace("\0", "")).first()
    return Prefilled.as_in(current_match(again.entry)) if again else None


def _result_form(request: HttpRequest, link: RecordingLink, lineup: Prefilled | None = None) -> ResultForm:
    return ResultForm(
        request.POST if request.method == "POST" else None,
        link.playlist,
        LadderCandidates(link.playlist),
        reverse("recording:players", args=[link.secret]),
        is_for_staff=False,
        prefilled=lineup,
    )


def _link_has_ended(request: HttpRequest, link: RecordingLink, match_id: str | None) -> HttpResponse:
    """Say what became of the match that the request is about. The page names no player and no ladder."""
    is_sent_form = match_id is None and request.method == "POST"
    if is_sent_form:
        match_id = _result_form(request, link).form_token.match_id
    recording = _recordings(link).filter(entry__match_id=match_id).first() if match_id else None
    context = {
        "title": "This link has ended",
        "is_sent_form": is_sent_form,
        "was_recorded": recording is not None,
        "is_undone": recording is not None and is_undone(current_match(recording.entry)),
    }
    return render(request, "pages/record/revoked.html", context, status=410)


def _recordings(link: RecordingLink) -> QuerySet[Recording]:
    return link.recordings.filter(entry__playlist=link.playlist).select_related("entry")
