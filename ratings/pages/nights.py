"""A club night, on a recording link."""

from typing import Any

from csp.decorators import csp_replace
from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_exempt

from integrations import database
from integrations.admin.base import as_id
from integrations.refusal import UserError
from playlists.models import Playlist
from ratings.analysis.matchmaking.nights import MOST_PRESENT, change_night, draw_round
from ratings.filing.manual_entry import Newcomer, enrol_newcomers
from ratings.models import Night, Player, RecordingLink
from ratings.pages.frame import Context, ladder_page
from ratings.pages.recording import link_page
from ratings.queries.naming import label
from ratings.queries.nights import Tonight, tonight_of
from ratings.queries.picking import LadderCandidates
from ratings.ui.night_board import night_board
from ratings.ui.picker import PlayerField

REGULARS_LISTED = 80


class Attendance(forms.Form):
    """Only what the sender changed is applied, so two phones can each tick somebody."""

    tables = forms.IntegerField(
        label="Tables or courts", min_value=1, max_value=MOST_PRESENT // 2, show_hidden_initial=True
    )
    side_size = forms.TypedChoiceField(
        label="We play", coerce=int, choices=[(1, "Singles"), (2, "Doubles")], show_hidden_initial=True
    )

    def __init__(self, data: Any, link: RecordingLink, tonight: Tonight | None) -> None:
        super().__init__(data, label_suffix="")
        self.link = link
        self.is_new = tonight is None
        self.candidates = LadderCandidates(link.playlist)
        present = tonight.present if tonight else []
        regulars = [player for player in self.candidates.latest_to_play(REGULARS_LISTED) if not player.banned]
        self.listed = {player.public_id: player for player in (*(tonight.everybody if tonight else []), *regulars)}
        self.present = {player.public_id for player in present}
        last = Night.objects.filter(link=link).first()
        self.initial = {
            "tables": last.tables if last else 2,
            "side_size": last.side_size if last else min(2, link.playlist.team_size),
        }
        url = reverse("recording:players", args=[link.secret])
        self.fields["other"] = PlayerField(self.candidates, url, may_add=True, required=False, label="Somebody else")

    def boxes(self) -> list[tuple[str, str, bool, bool]]:
        """Return each player's public id and name, whether they are ticked, and whether they were at first."""
        ticked, at_first = self._ticks() if self.is_bound else (self.present, self.present)
        boxes = [
            (pk, self.candidates.name_of(player), pk in ticked, pk in at_first) for pk, player in self.listed.items()
        ]
        return sorted(boxes, key=lambda box: box[1].casefold())

    def save(self) -> None:
        ticked, at_first = self._ticks()
        coming = [player.pk for pk, player in self.listed.items() if pk in ticked - at_first]
        going = {key for pk in at_first - ticked for key in self.listed[pk].ids_of_all_keys()}
        changed = {
            name: self.cleaned_data[name]
            for name in ("tables", "side_size")
            if self.is_new or name in self.changed_data
        }
        other: Player | Newcomer | None = self.cleaned_data["other"]
        with database.owner_transaction(self.link.playlist.owner_id, exclusive=True):
            if isinstance(other, Newcomer):
                coming += enrol_newcomers(self.link.playlist.owner, [other], self.candidates).values()
            elif other and other.banned:
                raise UserError("That player is banned.")
            elif other:
                coming.append(other.pk)
            change_night(
                self.link, coming=coming, going=going, tables=changed.get("tables"), side_size=changed.get("side_size")
            )

    def _ticks(self) -> tuple[set[str], set[str]]:
        data: Any = self.data
        return self.listed.keys() & data.getlist("here"), self.listed.keys() & data.getlist("was_here")


@link_page
def night(request: HttpRequest, link: RecordingLink) -> HttpResponse:
    problem = "Another phone has changed the round. This is how it stands." if "changed" in request.GET else ""
    action = request.POST.get("do")
    if action:
        try:
            if action == "end":
                Night.objects.filter(link=link).delete()
                return redirect("recording:record", link.secret)
            is_drawn = draw_round(link, as_id(request.POST.get("draws")), again=action == "again")
            return redirect(request.path if is_drawn else f"{request.path}?changed=1")
        except UserError as error:
            problem = error.message
    with database.snapshot():
        tonight = tonight_of(link)
        if tonight is None:
            return redirect("recording:attendance", link.secret)
        board = night_board(tonight, LadderCandidates(link.playlist).name_of)
    return render(
        request, "pages/record/night.html", {"title": "Club night", "link": link, "problem": problem, **board}
    )


@link_page
def attendance(request: HttpRequest, link: RecordingLink) -> HttpResponse:
    with database.snapshot():
        form = Attendance(request.POST or None, link, tonight_of(link))
    if form.is_valid():
        try:
            form.save()
            return redirect("recording:attendance" if "add" in request.POST else "recording:night", link.secret)
        except UserError as error:
            form.add_error(None, error.message)
    return render(request, "pages/record/attendance.html", {"title": "Who is here", "link": link, "form": form})


@xframe_options_exempt
@csp_replace({"frame-ancestors": None})
@ladder_page("wall_night")
def wall(request: HttpRequest, playlist: Playlist) -> Context:
    latest = Night.objects.under_way().filter(playlist=playlist).order_by("changed_at").last()
    return {"title": "Club night", **(night_board(Tonight(latest, playlist), label) if latest else {})}
