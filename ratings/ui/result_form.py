"""This form validates a result that is recorded or amended, and turns it into a `ManualMatch`."""

import hashlib
import secrets
from copy import copy
from datetime import datetime, timedelta
from itertools import permutations

from django import forms
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html

from ratings.engines.base import Result, Seat
from ratings.engines.scores import match_score, places_by_value
from ratings.filing.late_results import AHEAD_SECONDS, BACK_DAYS
from ratings.filing.manual_entry import FormToken, ManualMatch, Newcomer
from ratings.filing.repeats import possible_repeat
from ratings.models import Player
from ratings.models.names import normalized_name
from ratings.models.times import to_datetime
from ratings.queries.matches import MatchRecord
from ratings.ui.match_sides import result_line
from ratings.ui.result_layout import ResultLayout, as_percent, seat_fields

WINNERS = {"1": [1, 2], "draw": [1, 1], "2": [2, 1]}


class ResultForm(ResultLayout):
    # This is the stored match, if any, that the submitted one may duplicate.
    repeat: MatchRecord | None = None

    def full_clean(self) -> None:
        if self.is_sent:
            with timezone.override(self.playlist.rules.zone):
                super().full_clean()
        else:
            self._errors, self.cleaned_data = forms.utils.ErrorDict(), {}

    def is_valid(self) -> bool:
        return self.is_sent and super().is_valid()

    @property
    def form_token(self) -> FormToken:
        sent = sorted((name, values) for name, values in self.data.lists() if name != "csrfmiddlewaretoken")  # type: ignore[attr-defined]
        return FormToken(self.form_id, hashlib.sha256(repr(sent).encode()).hexdigest()[:12])

    def refuse(self, message: str) -> None:
        """Show why nothing was recorded. If another request came first, validating again may give a clearer error."""
        self.full_clean()
        if not self.errors:
            self.add_error(None, message)
            # With a new id, sending it again is a new request.
            self.form_id = secrets.token_hex(12)

    def clean(self) -> None:
        played_at = self._played_at()
        if self.errors:
            return
        self._listed: dict[object, str] = {}
        newcomers: list[Newcomer] = []
        seats = {side: self._seats(side, newcomers) for side in range(len(self.shape))}
        seats = {side: listed for side, listed in seats.items() if listed}
        if len(seats) < 2:
            raise forms.ValidationError("A match needs a player on each of two sides.")
        scores = self._scores(list(seats))
        placements = self._placements(list(seats), scores)
        if (
            scores
            and not self.cleaned_data["is_sure"]
            and (conflict := self._score_conflict(list(seats), placements, scores))
        ):
            self.add_error("is_sure", conflict)
        result = Result(list(seats.values()), placements, scores)
        self.typed = ManualMatch(result, newcomers, played_at, self.cleaned_data["follows"])
        if not self.errors and not self.amending:
            self._ask_about_a_repeat()

    def _ask_about_a_repeat(self) -> None:
        typed = self.typed
        self.repeat = match = possible_repeat(self.playlist, typed.result, typed.played_at, typed.follows)
        if match:
            line = result_line(match.result, lambda player: self.candidates.name_of(match.players[player]))
            when = date_format(timezone.localtime(to_datetime(match.entry.at)), "j M, H:i")
            self.add_error("follows", format_html("This match may be recorded already: {} ({}).", line, when))

    def _played_at(self) -> float | None:
        """Return the time that was typed. None means now or, when amending, the time that the match already has."""
        if self.amending and self.data.get("when") == self.initial["when"]:
            # An unchanged time is accepted even in the hour that repeats when clocks go back, which Django refuses.
            self.errors.pop("when", None)
            return None
        when: datetime | None = self.cleaned_data.get("when")
        if when and when > timezone.now() + timedelta(seconds=AHEAD_SECONDS):
            self.add_error("when", "This is in the future.")
        elif when and not self.is_for_staff and when < timezone.now() - timedelta(days=BACK_DAYS):
            self.add_error(
                "when", f"This link records matches of the last {BACK_DAYS} days. Ask an organizer to add an older one."
            )
        return when.timestamp() if when else None

    def _seats(self, side: int, newcomers: list[Newcomer]) -> list[Seat]:
        before = {
            seat.player: seat for listed in (self.amending.result.sides if self.amending else ()) for seat in listed
        }
        seats = []
        for who, share, left in (seat_fields(side, seat) for seat in range(self.shape[side])):
            player: Player | Newcomer | None = self.cleaned_data[who]
            if player is None:
                continue
            self._check_is_listed_once(who, player)
            if isinstance(player, Newcomer):
                newcomers.append(player)
            # A newcomer has no id yet, so `ManualMatch` numbers them -1, -2 and so on.
            player_id = -len(newcomers) if isinstance(player, Newcomer) else player.pk
            # An amendment starts from the stored seat, so that it keeps every field that the form does not show.
            seat = copy(before.get(player_id, Seat(player_id)))
            seat.leaver = self.cleaned_data.get(left, False)
            percent = self.cleaned_data.get(share)
            # If the rounded percentage was not edited, the exact stored value stays.
            if percent != as_percent(seat.participation):
                seat.participation = 1.0 if percent is None else percent / 100
            seats.append(seat)
        return seats

    def _check_is_listed_once(self, field: str, player: Player | Newcomer) -> None:
        who = normalized_name(player.name) if isinstance(player, Newcomer) else player.person_id
        if self._listed.setdefault(who, field) != field:
            raise forms.ValidationError({field: "This player is in the match twice."})

    def _scores(self, sides: list[int]) -> list[float] | None:
        sets = [[self.cleaned_data[f"score_{side}_{number}"] for side in sides] for number in range(self.sets)]
        played = [scores for scores in sets if any(score is not None for score in scores)]
        if any(None in scores for scores in played):
            raise forms.ValidationError("Give every side's score, or none.")
        return match_score(played)

    def _placements(self, sides: list[int], scores: list[float] | None) -> list[int]:
        if len(self.shape) == 2 and self.cleaned_data["winner"]:
            return WINNERS[self.cleaned_data["winner"]]
        places = [self.cleaned_data[f"place_{side}"] for side in sides]
        if None not in places:
            return places
        if len(self.shape) == 2 and (not scores or scores[0] == scores[1]):
            raise forms.ValidationError({"winner": "Say who won, or that it was a draw."})
        if not scores or any(place is not None for place in places):
            raise forms.ValidationError("Give every side's place, or only their scores.")
        return places_by_value(scores, lowest_first=False)

    def _score_conflict(self, sides: list[int], placements: list[int], scores: list[float]) -> str | None:
        """Return a question for the user if a side won or drew with the lower score."""
        outcomes = zip(sides, placements, scores, strict=True)
        for (side, place, score), (other, other_place, other_score) in permutations(outcomes, 2):
            if place <= other_place and score < other_score:
                verb = "beat" if place < other_place else "drew with"
                said = f"Side {side + 1} {verb} side {other + 1} with the lower score, {score:g} to {other_score:g}."
                return f"{said} Is that right?"
        return None
