"""Trying a two-sided match on a playlist's real engine."""

from typing import Any

from django import forms
from django.http import QueryDict

from playlists.rules import RATING_BOUND
from ratings.engines import AnyEngine
from ratings.engines.base import Result, Seat, Skill
from ratings.forecasts.predicting import odds
from ratings.pages.sentences import why

MAX_SIDE = 16
PLACEMENTS = {"win": [1, 2], "loss": [2, 1], "draw": [1, 1]}
# Ratings are taken to be settled ones, unless the model has a field that says otherwise.
SETTLED_GAMES = 100


class RatingsField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        words = (value or "").replace(",", " ").split()
        if len(words) > MAX_SIDE:
            raise forms.ValidationError(f"Give at most {MAX_SIDE} ratings.")
        return [forms.FloatField(min_value=-RATING_BOUND, max_value=RATING_BOUND).clean(word) for word in words]


class Calculator(forms.Form):
    ours = RatingsField(label="Your side's ratings", help_text="Yours first, then any team-mates'.")
    theirs = RatingsField(label="The other side's ratings")
    deviation = forms.FloatField(label="Everybody's uncertainty", min_value=30, max_value=350, initial=80)
    result = forms.ChoiceField(choices=[("win", "You win"), ("loss", "You lose"), ("draw", "A draw")])
    our_score = forms.FloatField(label="Your score", required=False, min_value=0, max_value=1_000_000)
    their_score = forms.FloatField(label="Their score", required=False, min_value=0, max_value=1_000_000)

    def __init__(self, engine: AnyEngine, data: QueryDict | None) -> None:
        start = engine.rules.start
        sent = data if data and "ours" in data else None
        super().__init__(sent, initial={"ours": f"{start:g}", "theirs": f"{start + 100:g}"}, label_suffix="")
        self.engine = engine
        unused = [] if engine.tracks_uncertainty else ["deviation"]
        for name in unused + ([] if engine.weighs_margin else ["our_score", "their_score"]):
            del self.fields[name]

    def outcome(self) -> dict[str, Any] | None:
        """None if the playlist rates nobody."""
        data, engine = self.cleaned_data, self.engine
        deviation = data.get("deviation", engine.start_deviation)
        ratings = [engine.settle(rating) for rating in (*data["ours"], *data["theirs"])]
        skills = {
            id: Skill(rating, deviation, engine.start_volatility, SETTLED_GAMES) for id, rating in enumerate(ratings)
        }
        seats = [Seat(id) for id in skills]
        sides = [seats[: len(data["ours"])], seats[len(data["ours"]) :]]
        scores = [data.get("our_score"), data.get("their_score")]
        ours, theirs = placements = PLACEMENTS[data["result"]]
        move = engine.rate(Result(sides, placements, None if None in scores else scores), skills, 0).get(0)  # type: ignore[arg-type]
        if move is None:
            return None
        delta = move.rating - ratings[0]
        strengths = [engine.strength([skills[seat.player] for seat in side], 0) for side in sides]
        return {
            "before": ratings[0],
            "after": move.rating,
            "delta": delta,
            "chance": odds(engine, strengths).win[0],
            "sentence": why(move.outcome, delta, move.figures, ours, [theirs]),
        }
