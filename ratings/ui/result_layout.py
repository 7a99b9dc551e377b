import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

from django import forms
from django.http import QueryDict

from integrations.times import to_datetime
from playlists.models import Playlist
from ratings.engines.scores import places_by_value, totals
from ratings.filing.submissions import MAX_LABEL, MAX_PLAYERS, MAX_SCORE, MAX_SETS
from ratings.models import Player
from ratings.queries.matches import MatchRecord
from ratings.queries.picking import Candidates
from ratings.ui.picker import PlayerField

MAX_SIDE = 64
MAX_PLAYERS_BY_LINK = 32

T = TypeVar("T")


@dataclass(frozen=True)
class Prefilled:
    sides: list[list[Player]]
    # The id of the entry that this match is known to be a rematch of.
    follows: int | None

    @classmethod
    def as_in(cls, record: MatchRecord) -> Self:
        return cls([[part.person for part in side] for side in record.sides], record.entry.pk)


class ResultLayout(forms.Form):
    """The fields follow `shape`, which lists each side's size. A button named `do` changes it without validating."""

    winner = forms.ChoiceField(required=False, choices=[("1", "Side 1"), ("draw", "Draw"), ("2", "Side 2")])
    when = forms.DateTimeField(required=False, widget=forms.DateTimeInput({"type": "datetime-local"}))
    is_sure = forms.BooleanField(required=False)
    follows = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(
        self,
        data: QueryDict | None,
        playlist: Playlist,
        candidates: Candidates,
        picker_url: str,
        *,
        is_for_staff: bool,
        amending: MatchRecord | None = None,
        prefilled: Prefilled | None = None,
    ) -> None:
        self.playlist = playlist
        self.is_for_staff = is_for_staff
        self.amending = amending
        self.max_players = MAX_PLAYERS if is_for_staff else MAX_PLAYERS_BY_LINK
        source = amending or prefilled
        self.shape = list(map(len, source.sides)) if source else self._usual_shape()
        stored = amending.result if amending else None
        self.sets = len(stored.sets) if stored and stored.sets else 1
        # A game may have sent a score beside its sets that is not their total. That score gets a box of its own.
        self.has_own_score = bool(stored and stored.sets and stored.scores != totals(stored.sets))
        self.form_id = secrets.token_hex(12)
        self.is_sent = False
        self.candidates = candidates
        super().__init__(data and self._apply_buttons(data.copy()), use_required_attribute=False)
        self._add_fields(picker_url, prefilled)

    def sides(self) -> Iterator[dict[str, Any]]:
        for side, size in enumerate(self.shape):
            seats = [[self[name] for name in seat_fields(side, seat) if name in self.fields] for seat in range(size)]
            yield {
                "index": side,
                "seats": [
                    (who, extras, any(field.errors or field.value() for field in extras)) for who, *extras in seats
                ],
                "scores": [self[f"score_{side}_{number}"] for number in range(self.sets)],
                "place": self[f"place_{side}"] if len(self.shape) > 2 else None,
                "own_score": self[f"total_{side}"] if self.has_own_score else None,
                "role": self[f"role_{side}"] if self.is_for_staff else None,
                "has_room": size < MAX_SIDE and sum(self.shape) < self.max_players,
            }

    @property
    def has_room_for_a_side(self) -> bool:
        return len(self.shape) < self.playlist.rules.max_sides and sum(self.shape) < self.max_players

    @property
    def has_room_for_a_set(self) -> bool:
        return len(self.shape) == 2 and self.sets < MAX_SETS

    def _usual_shape(self) -> list[int]:
        size = min(self.playlist.team_size, self.max_players // 2)
        return [size] * min(self.playlist.teams, self.max_players // size)

    def _apply_buttons(self, data: QueryDict) -> QueryDict:
        if re.fullmatch(r"[1-9]\d?(,[1-9]\d?){1,63}", data.get("shape", "")):
            shape = [int(size) for size in data["shape"].split(",")]  # type: ignore[union-attr]
            self.shape = shape if sum(shape) <= self.max_players and max(shape) <= MAX_SIDE else self.shape
        if re.fullmatch(r"[1-9]\d?", sets := data.get("sets", "")):
            self.sets = min(int(sets), MAX_SETS)
        if re.fullmatch("[0-9a-f]{24}", form_id := data.get("form_id", "")):
            self.form_id = form_id
        self.is_sent = "do" not in data
        action = data.get("do")
        for side, size in enumerate(self.shape):
            if action == f"player-{side}" and size < MAX_SIDE and sum(self.shape) < self.max_players:
                self.shape[side] += 1
        if action == "side" and self.has_room_for_a_side:
            self.shape.append(1)
        elif action == "set" and self.has_room_for_a_set:
            self.sets = max(3, self.sets + 1)
        elif action == "swap":
            winner = data.get("winner", "")
            data["winner"] = {"1": "2", "2": "1"}.get(winner, winner)
            scores = [(f"score_0_{number}", f"score_1_{number}") for number in range(self.sets)]
            for first, second in [*scores, ("total_0", "total_1")]:
                data[first], data[second] = data.get(second, ""), data.get(first, "")
        return data

    def _add_fields(self, picker_url: str, prefilled: Prefilled | None) -> None:
        parts = _by_seat(self.amending.sides if self.amending else [])
        people = _by_seat(prefilled.sides if prefilled else [])
        for side, size in enumerate(self.shape):
            for seat in range(size):
                who, share, left = seat_fields(side, seat)
                part = parts.get((side, seat))
                person = people.get((side, seat))
                player = part.player if part else None
                if person and not person.erased:
                    player = person
                self.fields[who] = PlayerField(self.candidates, picker_url, may_add=True, player=player, required=False)
                self.fields[who].widget.attrs["aria-label"] = f"Side {side + 1}, player {seat + 1}"
                if self.is_for_staff:
                    self.fields[share] = forms.FloatField(required=False, min_value=0, max_value=100)
                    self.fields[left] = forms.BooleanField(required=False)
                    if part:
                        self.initial.update({share: as_percent(part.seat.participation), left: part.seat.leaver})
            self._add_fields_of_a_side(side)
        if self.is_for_staff:
            self.fields["map"] = forms.CharField(required=False, max_length=MAX_LABEL)
        if prefilled:
            self.initial["follows"] = prefilled.follows
        if self.amending:
            self.initial.update(self._initial_from(self.amending))

    def _add_fields_of_a_side(self, side: int) -> None:
        def add(name: str, label: str, field: forms.Field) -> None:
            field.widget.attrs["aria-label"] = f"Side {side + 1}, {label}"
            self.fields[name] = field

        score_field = partial(forms.FloatField, required=False, min_value=-MAX_SCORE, max_value=MAX_SCORE)
        for number in range(self.sets):
            add(f"score_{side}_{number}", f"set {number + 1}" if self.sets > 1 else "score", score_field())
        if self.has_own_score:
            add(f"total_{side}", "score of the match", score_field())
        add(f"place_{side}", "place", forms.IntegerField(required=False, min_value=0, max_value=10_000))
        if self.is_for_staff:
            add(f"role_{side}", "role", forms.CharField(required=False, max_length=MAX_LABEL))

    @property
    def has_a_setting(self) -> bool:
        return any(self[name].value() for name in self.fields if name == "map" or name.startswith("role_"))

    def _initial_from(self, record: MatchRecord) -> dict[str, Any]:
        result = record.result
        places = record.result.placements
        sets = result.sets or [result.scores or []]
        local = to_datetime(record.entry.at).astimezone(self.playlist.rules.zone)
        winner = "1" if places[0] < places[1] else "2"
        if places[0] == places[1]:
            winner = "draw"
        elif result.scores and not result.sets and _scores_give_the_places(result.scores, places):
            # Then mending a score that was the wrong way round also mends the winner.
            winner = ""
        return {
            **{f"place_{side}": place for side, place in enumerate(places)},
            **{
                f"score_{side}_{number}": _exactly(score)
                for number, points in enumerate(sets)
                for side, score in enumerate(points)
            },
            **{f"total_{side}": _exactly(score) for side, score in enumerate(result.scores or ())},
            **{f"role_{side}": role for side, role in enumerate(result.roles or ())},
            "map": result.map,
            "winner": winner,
            "when": local.replace(tzinfo=None).isoformat(timespec="minutes"),
        }


def _scores_give_the_places(scores: list[float], places: list[int]) -> bool:
    return places_by_value(scores, lowest_first=False) == places_by_value(places, lowest_first=True)


def _by_seat(sides: list[list[T]]) -> dict[tuple[int, int], T]:
    return {(side, seat): each for side, listed in enumerate(sides) for seat, each in enumerate(listed)}


def seat_fields(side: int, seat: int) -> tuple[str, str, str]:
    return f"player_{side}_{seat}", f"share_{side}_{seat}", f"left_{side}_{seat}"


def as_percent(participation: float) -> float | None:
    return None if participation == 1 else round(participation * 100, 2)


def _exactly(score: float) -> str:
    return repr(score).removesuffix(".0")
