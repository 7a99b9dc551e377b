import re
from math import ceil
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator
from django.http import QueryDict

from playlists.rules.base import RATING_BOUND
from ratings.engines import AnyEngine
from ratings.engines.base import Result, Seat
from ratings.ledger.applying import Position, apply_match
from ratings.models.standings import Standing
from ratings.ui.explaining import Explanation

MAX_SIDE = 16
PLACEMENTS = {"win": [1, 2], "loss": [2, 1], "draw": [1, 1]}

_THOUSANDS = re.compile(r"(?<![\d.,])(\d{1,2}),(\d{3})(?!\d|,\d)")
# Ambiguous numbers, where a space, dot or comma may or may not separate the thousands.
_TWO_READINGS = re.compile(r"(?<![\d.])\d[\s.]\d{3}(?!\d)|\d,\d{1,2}(?!\d)|(?<!\d)\d{1,2},\d")


class RatingsField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        text = _THOUSANDS.sub(r"\1\2", value or "")
        if _TWO_READINGS.search(text):
            raise forms.ValidationError("This can be read in two ways. Write ratings like this: 1200 1350.5")
        words = re.sub(r"[,;+/&]|\band\b", " ", text).split()
        if len(words) > MAX_SIDE:
            raise forms.ValidationError(f"Give at most {MAX_SIDE} ratings.")
        return [forms.FloatField(min_value=-RATING_BOUND, max_value=RATING_BOUND).clean(word) for word in words]


class Calculator(forms.Form):
    ours = RatingsField(label="Your side's ratings", help_text="Put yours first, and separate the ratings with spaces.")
    theirs = RatingsField(label="The other side's ratings")
    deviation = forms.FloatField(label="Your uncertainty (±)", min_value=30)
    others_deviation = forms.FloatField(
        label="Everybody else's", min_value=30, required=False, help_text="Leave empty to use yours."
    )
    decided = forms.IntegerField(min_value=0, required=False)
    result = forms.ChoiceField(choices=[("win", "You win"), ("loss", "You lose"), ("draw", "A draw")])
    our_score = forms.FloatField(label="Your side scored", required=False, min_value=0, max_value=1_000_000)
    their_score = forms.FloatField(label="They scored", required=False, min_value=0, max_value=1_000_000)

    def __init__(self, engine: AnyEngine, data: QueryDict | None) -> None:
        start = engine.rules.start
        initial = {
            "ours": f"{start:g}",
            "theirs": f"{start + 100:g}",
            "deviation": min(80, round(engine.start_deviation)),
            "decided": engine.settling_games,
        }
        super().__init__(data if data and "ours" in data else None, initial=initial, label_suffix="")
        self.engine = engine
        upper_limit = MaxValueValidator(ceil(engine.start_deviation))
        for name in ("deviation", "others_deviation"):
            self.fields[name].validators = [*self.fields[name].validators, upper_limit]
        self.fields["deviation"].help_text = f"A newcomer's is {engine.start_deviation:g}."
        self.fields["decided"].label = f"Your {engine.settles_by} so far"
        self.fields["decided"].help_text = f"A newcomer has 0. From {engine.settling_games} on, it makes no difference."
        if not engine.tracks_uncertainty:
            del self.fields["deviation"], self.fields["others_deviation"]
        if not engine.settling_games:
            del self.fields["decided"]
        if not engine.weighs_margin:
            del self.fields["our_score"], self.fields["their_score"]

    def clean(self) -> None:
        ours, theirs = self.cleaned_data.get("our_score"), self.cleaned_data.get("their_score")
        if self.errors or (ours is None and theirs is None):
            return
        if ours is None or theirs is None:
            self.add_error("our_score" if ours is None else "their_score", "Give both scores, or neither.")
        elif ours != theirs and self.cleaned_data["result"] != ("win" if ours > theirs else "loss"):
            self.add_error("result", f"The scores say that you {'win' if ours > theirs else 'lose'}.")

    def outcome(self) -> dict[str, Any]:
        data = self.cleaned_data
        engine = self.engine
        own_deviation = data.get("deviation", engine.start_deviation)
        others_deviation = data.get("others_deviation") or own_deviation
        ours, theirs = ([engine.nearest_valid_rating(rating) for rating in data[side]] for side in ("ours", "theirs"))
        played = engine.settling_games if data.get("decided") is None else data["decided"]
        standings = {}
        for player, rating in enumerate(ours + theirs):
            deviation = own_deviation if player == 0 else others_deviation
            standings[player] = Standing(
                rating,
                deviation,
                engine.start_volatility,
                engine.gap_left(played),
                wins=played,
                games=played,
                player_id=player,
                score=engine.score(rating, deviation),
            )
        seats = [Seat(player) for player in standings]
        size = len(ours)
        scores = None if data.get("our_score") is None else [data["our_score"], data["their_score"]]
        result = Result([seats[:size], seats[size:]], PLACEMENTS[data["result"]], scores)
        changes = apply_match(engine, result, standings, Position(0, 0, 0, 0, 1))
        explanation = Explanation(engine, result, [changes[:size], changes[size:]])
        return {
            "sides": [ours, theirs],
            "change": changes[0],
            "chance": explanation.chances[0],
            "sentence": f"{explanation.sentences(0)[0]} {explanation.note_on_sizes([0, 1])}",
        }
