import hashlib
import secrets
from copy import copy
from datetime import datetime, timedelta
from itertools import chain

from django import forms
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from msgspec.structs import replace

from integrations.times import to_datetime
from ratings.engines.base import Result, Seat
from ratings.engines.scores import match_score, places_by_value, totals
from ratings.filing.late_results import AHEAD_SECONDS, BACK_DAYS
from ratings.filing.manual_entry import FormToken, ManualMatch, Newcomer
from ratings.filing.repeats import possible_repeat
from ratings.filing.sameness import outcome
from ratings.filing.submissions import MAX_SCORE, tidy_setting
from ratings.models import Player
from ratings.models.names import normalized_name
from ratings.queries.matches import MatchRecord
from ratings.ui.match_sides import result_line
from ratings.ui.result_layout import ResultLayout, as_percent, seat_fields
from ratings.ui.score_doubts import doubts_about

WINNERS = {"1": [1, 2], "draw": [1, 1], "2": [2, 1]}


class ResultForm(ResultLayout):
    # The stored match, if any, that the submitted one may duplicate.
    repeat: MatchRecord | None = None
    repeat_differs = False

    def full_clean(self) -> None:
        if self.is_sent:
            with timezone.override(self.playlist.rules.zone):
                super().full_clean()
        else:
            self._errors = forms.utils.ErrorDict()
            self.cleaned_data = {}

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
        sides = list(seats)
        sets = self._sets(sides)
        deciding_score = match_score(sets)
        placements = self._placements(sides, deciding_score)
        result = self._result(seats, placements, sets)
        if deciding_score and not self.cleaned_data["is_sure"]:
            for doubt in doubts_about(result, deciding_score, sides, self.playlist, self.amending):
                self.add_error("is_sure", doubt)
        self.typed = ManualMatch(result, newcomers, played_at, self.cleaned_data["follows"])
        if not self.errors and not self.amending:
            self._ask_about_a_repeat()

    def _result(self, seats: dict[int, list[Seat]], placements: list[int], sets: list[list[float]]) -> Result:
        # An amendment starts from the stored result, so that it keeps every field that the form does not show.
        result = copy(self.amending.result) if self.amending else Result([], [])
        result.sides = list(seats.values())
        result.placements = placements
        # One set is just a score, unless the match was filed with it as a set.
        result.sets = sets if len(sets) > 1 or (sets and result.sets) else None
        result.scores = totals(sets) or None
        if self.has_own_score:
            result.scores = self._one_for_each([self.cleaned_data[f"total_{side}"] for side in seats]) or result.scores
        if any(abs(score) > MAX_SCORE for score in result.scores or ()):
            raise forms.ValidationError(f"A side's sets can add up to at most {MAX_SCORE:,}.")
        if self.is_for_staff:
            roles = [self.cleaned_data[f"role_{side}"] for side in seats]
            result.map, result.roles = tidy_setting(self.cleaned_data["map"], roles)
        return result

    def _ask_about_a_repeat(self) -> None:
        typed = self.typed
        self.repeat = match = possible_repeat(self.playlist, typed.result, typed.played_at, typed.follows)
        if match:
            typed_players = Player.objects.in_bulk(typed.result.players())
            line = result_line(match.result, lambda player: self.candidates.name_of(match.players[player]))
            when = date_format(timezone.localtime(to_datetime(match.entry.at)), "j M, H:i")
            self.repeat_differs = outcome(match.result, match.players) != outcome(typed.result, typed_players)
            text = (
                "This match may be recorded already, with another winner"
                if self.repeat_differs
                else "This match may be recorded already"
            )
            self.add_error("follows", format_html("{}: {} ({}).", text, line, when))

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
        seats = []
        for position in range(self.shape[side]):
            who, share, left = seat_fields(side, position)
            player: Player | Newcomer | None = self.cleaned_data[who]
            if player is None:
                continue
            self._check_is_listed_once(who, player)
            if isinstance(player, Newcomer):
                newcomers.append(player)
            # A newcomer has no id yet, so `ManualMatch` numbers them -1, -2 and so on.
            player_id = -len(newcomers) if isinstance(player, Newcomer) else player.pk
            seat = self._stored_seat(player_id, side, position)
            seat.leaver = self.cleaned_data.get(left, False)
            percent = self.cleaned_data.get(share)
            # If the rounded percentage was not edited, the exact stored value stays.
            if percent != as_percent(seat.participation):
                seat.participation = 1.0 if percent is None else percent / 100
            seats.append(seat)
        return seats

    def _stored_seat(self, player_id: int, side: int, position: int) -> Seat:
        """Return a copy of the player's seat, with their stats, party and character.

        If they take the box of somebody who is no longer in the match, that seat was filed under the wrong player.
        """
        stored = self.amending.result.sides if self.amending else []
        for seat in chain.from_iterable(stored):
            if seat.player == player_id:
                return copy(seat)
        if side < len(stored) and position < len(stored[side]):
            seat = stored[side][position]
            if all(not isinstance(value, Player) or value.pk != seat.player for value in self.cleaned_data.values()):
                return replace(seat, player=player_id)
        return Seat(player_id)

    def _check_is_listed_once(self, field: str, player: Player | Newcomer) -> None:
        who = normalized_name(player.name) if isinstance(player, Newcomer) else player.person_id
        if self._listed.setdefault(who, field) != field:
            raise forms.ValidationError({field: "This player is in the match twice."})

    def _sets(self, sides: list[int]) -> list[list[float]]:
        sets = [[self.cleaned_data[f"score_{side}_{number}"] for side in sides] for number in range(self.sets)]
        return list(filter(None, map(self._one_for_each, sets)))

    def _one_for_each(self, scores: list[float | None]) -> list[float]:
        given = [score for score in scores if score is not None]
        if 0 < len(given) < len(scores):
            raise forms.ValidationError("Give every side's score, or none.")
        return given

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
