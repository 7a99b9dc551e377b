import re
from math import ceil
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator
from django.http import QueryDict

from playlists.rules.base import RATING_BOUND
from ratings.analysis.forecasts.stakes import stakes
from ratings.engines import AnyEngine
from ratings.engines.base import Result, Seat
from ratings.ledger import rank_points
from ratings.ledger.applying import Position, apply_match
from ratings.models.standings import Standing
from ratings.queries.points import shown_change
from ratings.ui.explaining import Explanation

MAX_SIDE = 16
USUAL_DEVIATION = 80.0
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
    points = forms.IntegerField(
        label="Your points",
        min_value=1,
        max_value=RATING_BOUND,
        required=False,
        help_text="Leave empty if they are level with your skill.",
    )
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
            "deviation": round(_usual_deviation(engine)),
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
        hides_skill = engine.rules.hides_skill
        if hides_skill:
            self.fields["ours"].label = "Your side's points"
            self.fields["ours"].help_text = "Put yours first, and separate the players with spaces."
            self.fields["theirs"].label = "The other side's points"
        if hides_skill or not engine.rules.rank_points:
            del self.fields["points"]
        if hides_skill or not engine.tracks_uncertainty:
            del self.fields["deviation"], self.fields["others_deviation"]
        if hides_skill or not engine.settling_games:
            del self.fields["decided"]
        if hides_skill or not engine.weighs_margin:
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
        ours, theirs = (list(map(self._as_valid, data[side])) for side in ("ours", "theirs"))
        standings = {player: self._standing(player, number) for player, number in enumerate(ours + theirs)}
        seats = [Seat(player) for player in standings]
        size = len(ours)
        scores = None if data.get("our_score") is None else [data["our_score"], data["their_score"]]
        result = Result([seats[:size], seats[size:]], PLACEMENTS[data["result"]], scores)
        stake = stakes(engine, Result(result.sides, result.placements), standings, now=0, season=1)[0].of_the_score
        changes = apply_match(engine, result, standings, Position(0, 0, 0, 0, 1))
        explanation = Explanation(engine, result, [changes[:size], changes[size:]])
        sentences = explanation.sentences(0)[0]
        return {
            "sides": [ours, theirs],
            "change": changes[0],
            "chance": explanation.chances[0],
            "sentence": f"{sentences.on_the_points or sentences.on_the_rating} {explanation.note_on_sizes([0, 1])}",
            "stake": stake,
            "win": shown_change(stake.score, stake.score + stake.win),
            "loss": shown_change(stake.score, stake.score + stake.loss),
        }

    def _as_valid(self, number: float) -> float:
        return rank_points.whole(number) if self.engine.rules.hides_skill else self.engine.nearest_valid_rating(number)

    def _standing(self, player: int, number: float) -> Standing:
        """`number` is the player's rating, or their points if the pages hide ratings. Player 0 is the reader."""
        data = self.cleaned_data
        engine = self.engine
        deviation = data.get("deviation", _usual_deviation(engine))
        if player:
            deviation = data.get("others_deviation") or deviation
        rating = number
        if engine.rules.hides_skill:
            # The rating whose target is these points.
            rating -= rank_points.target(engine, Standing(0.0, deviation, engine.start_volatility))
        played = engine.settling_games if data.get("decided") is None else data["decided"]
        standing = Standing(
            rating, deviation, engine.start_volatility, engine.gap_left(played), wins=played, games=played
        )
        standing.player_id = player
        standing.score = rank_points.score_from_skill(engine, standing, games=engine.rules.placement_games)
        if not player and data.get("points"):
            standing.score = data["points"]
        if engine.rules.rank_points:
            # A player who has points has a rank too, and so the protection of their division.
            standing.games = max(played, engine.rules.placement_games)
        return standing


def _usual_deviation(engine: AnyEngine) -> float:
    return min(USUAL_DEVIATION, engine.start_deviation)
