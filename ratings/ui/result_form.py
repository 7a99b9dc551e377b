"""The one form for a result: recorded by staff or from a link, or amended."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import permutations
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html

from playlists.models import Playlist
from ratings.engines.base import Result, Seat
from ratings.engines.scores import match_score, ranked
from ratings.filing.late_results import AHEAD_SECONDS, BACK_DAYS
from ratings.filing.manual_entry import FormToken, Newcomer, TypedMatch
from ratings.filing.repeats import possible_repeat
from ratings.filing.submissions import MAX_PLAYERS
from ratings.models import Player
from ratings.models.names import as_account
from ratings.models.times import to_datetime
from ratings.queries.matches import MatchRecord
from ratings.queries.picking import Candidates
from ratings.ui.match_sides import result_line
from ratings.ui.picker import PlayerField

MAX_SIDE = 64
MAX_PLAYERS_BY_LINK = 32
MAX_SETS = 7
WINNERS = {"1": [1, 2], "draw": [1, 1], "2": [2, 1]}


class ResultForm(forms.Form):
    """Its fields follow its `shape`, which the buttons named `do` change by sending it back unchecked."""

    def __init__(
        self,
        data: QueryDict | None,
        playlist: Playlist,
        candidates: Candidates,
        picker_url: str,
        *,
        is_for_staff: bool,
        amending: MatchRecord | None = None,
        same_as: MatchRecord | None = None,
    ) -> None:
        self.playlist, self.is_for_staff, self.amending = playlist, is_for_staff, amending
        self.max_players = MAX_PLAYERS if is_for_staff else MAX_PLAYERS_BY_LINK
        model = amending or same_as
        self.shape = list(map(len, model.sides)) if model else self._usual_shape()
        self.sets, self.form_id, self.is_sent = 1, secrets.token_hex(12), False
        self.candidates = candidates
        # The match that this one may be a second recording of.
        self.repeat: MatchRecord | None = None
        self._listed: dict[object, str] = {}
        super().__init__(data and self._follow(data.copy()), use_required_attribute=False)
        self._add_fields(candidates, picker_url, model)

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
        """Say why nothing was recorded. If another phone came first, the form can now ask its own question instead."""
        self.full_clean()
        if not self.errors:
            self.add_error(None, message)
            # With a new id, sending it again is a new request.
            self.form_id = secrets.token_hex(12)

    def sides(self) -> Iterator[dict[str, Any]]:
        """For the template."""
        for side, size in enumerate(self.shape):
            seats = [[self[name] for name in _seat_fields(side, seat) if name in self.fields] for seat in range(size)]
            yield {
                "index": side,
                "seats": [
                    (who, extras, any(field.errors or field.value() for field in extras)) for who, *extras in seats
                ],
                "scores": [self[f"score_{side}_{number}"] for number in range(self.sets)],
                "place": self[f"place_{side}"] if len(self.shape) > 2 else None,
                "has_room": size < MAX_SIDE and sum(self.shape) < self.max_players,
            }

    @property
    def has_room_for_a_side(self) -> bool:
        return len(self.shape) < self.playlist.rules.max_sides and sum(self.shape) < self.max_players

    @property
    def has_room_for_a_set(self) -> bool:
        return len(self.shape) == 2 and self.sets < MAX_SETS

    def clean(self) -> None:
        played_at = self._played_at()
        if self.errors:
            return
        newcomers: list[Newcomer] = []
        seats = {side: self._seats(side, newcomers) for side in range(len(self.shape))}
        seats = {side: some for side, some in seats.items() if some}
        if len(seats) < 2:
            raise forms.ValidationError("A match needs a player on each of two sides.")
        scores = self._scores(list(seats))
        placements = self._placements(list(seats), scores)
        if scores and not self.cleaned_data["is_sure"] and (doubt := self._doubt(list(seats), placements, scores)):
            self.add_error("is_sure", doubt)
        result = Result(list(seats.values()), placements, scores)
        self.typed = TypedMatch(result, newcomers, played_at, self.cleaned_data["follows"])
        if not self.errors and not self.amending:
            self._ask_about_a_repeat()

    def _ask_about_a_repeat(self) -> None:
        typed = self.typed
        self.repeat = match = possible_repeat(self.playlist, typed.result, typed.played_at, typed.follows)
        if match:
            line = result_line(match.result, lambda player: self.candidates.name_of(match.players[player]))
            when = date_format(timezone.localtime(to_datetime(match.entry.at)), "j M, H:i")
            self.add_error("follows", format_html("This match may be recorded already: {} ({}).", line, when))

    def _usual_shape(self) -> list[int]:
        size = min(self.playlist.team_size, self.max_players // 2)
        return [size] * min(self.playlist.teams, self.max_players // size)

    def _follow(self, data: QueryDict) -> QueryDict:
        """Take the shape that was sent, and do what a button asked."""
        if re.fullmatch(r"[1-9]\d?(,[1-9]\d?){1,63}", data.get("shape", "")):
            shape = [int(size) for size in data["shape"].split(",")]  # type: ignore[union-attr]
            self.shape = shape if sum(shape) <= self.max_players and max(shape) <= MAX_SIDE else self.shape
        if len(self.shape) == 2 and re.fullmatch(f"[1-{MAX_SETS}]", sets := data.get("sets", "")):
            self.sets = int(sets)
        if re.fullmatch("[0-9a-f]{24}", form_id := data.get("form_id", "")):
            self.form_id = form_id
        self.is_sent, action = "do" not in data, data.get("do")
        for side, size in enumerate(self.shape):
            self.shape[side] += action == f"player-{side}" and size < MAX_SIDE and sum(self.shape) < self.max_players
        if action == "side" and self.has_room_for_a_side:
            self.shape.append(1)
            self.sets = 1
        elif action == "set" and self.has_room_for_a_set:
            self.sets = max(3, self.sets + 1)
        elif action == "swap":
            data["winner"] = {"1": "2", "2": "1"}.get(winner := data.get("winner", ""), winner)
            for one, other in ((f"score_0_{number}", f"score_1_{number}") for number in range(self.sets)):
                data[one], data[other] = data.get(other, ""), data.get(one, "")
        return data

    def _add_fields(self, candidates: Candidates, picker_url: str, model: MatchRecord | None) -> None:
        parts = {
            (side, seat): part
            for side, some in enumerate(model.sides if model else ())
            for seat, part in enumerate(some)
        }
        for side, size in enumerate(self.shape):
            for seat in range(size):
                who, share, left = _seat_fields(side, seat)
                part = parts.get((side, seat))
                player = None
                if part and (self.amending or not part.person.erased):
                    player = part.player if self.amending else part.person
                self.fields[who] = PlayerField(candidates, picker_url, may_add=True, player=player, required=False)
                self.fields[who].widget.attrs["aria-label"] = f"Side {side + 1}, player {seat + 1}"
                if self.is_for_staff:
                    self.fields[share] = forms.FloatField(required=False, min_value=0, max_value=100)
                    self.fields[left] = forms.BooleanField(required=False)
                    if part and self.amending:
                        self.initial.update({share: _as_percent(part.seat.participation), left: part.seat.leaver})
            for number in range(self.sets):
                score = self.fields[f"score_{side}_{number}"] = forms.FloatField(
                    required=False, min_value=-1e6, max_value=1e6
                )
                score.widget.attrs["aria-label"] = (
                    f"Side {side + 1}, {f'set {number + 1}' if self.sets > 1 else 'score'}"
                )
            self.fields[f"place_{side}"] = forms.IntegerField(required=False, min_value=0, max_value=10_000)
            self.fields[f"place_{side}"].widget.attrs["aria-label"] = f"Side {side + 1}, place"
        self.fields["winner"] = forms.ChoiceField(
            required=False, choices=[("1", "Side 1"), ("draw", "Draw"), ("2", "Side 2")]
        )
        self.fields["when"] = forms.DateTimeField(
            required=False, widget=forms.DateTimeInput({"type": "datetime-local"})
        )
        self.fields["is_sure"] = forms.BooleanField(required=False)
        self.fields["follows"] = forms.IntegerField(required=False, widget=forms.HiddenInput)
        if model and not self.amending:
            self.initial["follows"] = model.entry.pk
        if self.amending:
            self.initial.update(self._as_it_stands(self.amending))

    def _as_it_stands(self, record: MatchRecord) -> dict[str, Any]:
        places, local = record.result.placements, to_datetime(record.entry.at).astimezone(self.playlist.rules.zone)
        return {
            **{f"place_{side}": place for side, place in enumerate(places)},
            **{f"score_{side}_0": f"{score:.15g}" for side, score in enumerate(record.result.scores or ())},
            "winner": "draw" if places[0] == places[1] else "1" if places[0] < places[1] else "2",
            "when": local.replace(tzinfo=None).isoformat(timespec="minutes"),
        }

    def _played_at(self) -> float | None:
        """None for now, or for the time that an amended match has."""
        if self.amending and self.data.get("when") == self.initial["when"]:
            # Also in the hour that the clocks repeat, which Django refuses.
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
        before = {seat.player: seat for some in (self.amending.result.sides if self.amending else ()) for seat in some}
        seats = []
        for who, share, left in (_seat_fields(side, seat) for seat in range(self.shape[side])):
            player: Player | Newcomer | None = self.cleaned_data[who]
            if player is None:
                continue
            self._check_is_listed_once(who, player)
            if isinstance(player, Newcomer):
                newcomers.append(player)
            seat = Seat(
                -len(newcomers) if isinstance(player, Newcomer) else player.pk,
                leaver=self.cleaned_data.get(left, False),
            )
            was, percent = before.get(seat.player, seat), self.cleaned_data.get(share)
            seat.stats = was.stats
            # Exactly as it was, if the rounded figure was left alone.
            is_as_before = percent == _as_percent(was.participation)
            seat.participation = was.participation if is_as_before else 1.0 if percent is None else percent / 100
            seats.append(seat)
        return seats

    def _check_is_listed_once(self, field: str, player: Player | Newcomer) -> None:
        who = as_account(player.name) if isinstance(player, Newcomer) else player.person_id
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
        return ranked(scores, lowest_first=False)

    def _doubt(self, sides: list[int], placements: list[int], scores: list[float]) -> str | None:
        for (side, place, score), (other, other_place, other_score) in permutations(
            zip(sides, placements, scores, strict=True), 2
        ):
            if place <= other_place and score < other_score:
                verb = "beat" if place < other_place else "drew with"
                said = f"Side {side + 1} {verb} side {other + 1} with the lower score, {score:g} to {other_score:g}."
                return f"{said} Is that right?"
        return None


def _seat_fields(side: int, seat: int) -> tuple[str, str, str]:
    return f"player_{side}_{seat}", f"share_{side}_{seat}", f"left_{side}_{seat}"


def _as_percent(participation: float) -> float | None:
    return None if participation == 1 else round(participation * 100, 2)
