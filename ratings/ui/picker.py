"""A form field that picks a player. If a name is unknown or ambiguous, it asks, and never adds a player by itself.

The field works without its script, which only offers the same choices sooner.
"""

import re
from typing import Any, NamedTuple, NoReturn

from django import forms
from django.http import HttpRequest, JsonResponse
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from integrations.api.wire import ACCOUNT_PREFIX
from ratings.filing.manual_entry import Newcomer
from ratings.models import Player
from ratings.models.names import is_same_name, public_name, tidy
from ratings.queries.picking import CandidatePlayer, Candidates

MAX_NAME = 64
# The choice that adds a new player. Its number counts the players with similar names that were offered beside it.
_NEW = re.compile("new(?:-([0-9]{1,4}))?")
# What the form sends after it has asked who is meant, until the user ticks an answer.
UNANSWERED = "unanswered"


class PickerValue(NamedTuple):
    text: str = ""
    # A public id, "new" as in `_NEW`, or UNANSWERED.
    choice: str = ""

    @property
    def newcomer(self) -> Newcomer | None:
        new = _NEW.fullmatch(self.choice)
        return Newcomer(self.text, int(new[1] or 0)) if new else None


class Offer(NamedTuple):
    players: list[CandidatePlayer]
    new_choice: str
    # Has "{name}" in place of the typed text, so that the suggestions never repeat what was sent.
    new_label: str

    @classmethod
    def of(cls, candidates: Candidates, text: str) -> "Offer":
        # Count similar names before listing them, so that a player who is added meanwhile is not counted as shown.
        lookalikes = len(candidates.lookalikes(text))
        called = candidates.called(text)
        players = list(dict.fromkeys([*called, *candidates.suggested(text)]))
        return cls(
            candidates.options(players),
            f"new-{lookalikes}" if lookalikes else "new",
            "Add another “{name}”, a different person" if called else "Add “{name}” as a new player",
        )


def suggestions(request: HttpRequest, candidates: Candidates) -> JsonResponse:
    offer = Offer.of(candidates, tidy(request.GET.get("q", "").replace("\0", ""))[:MAX_NAME])
    players = [option._asdict() for option in offer.players]
    return JsonResponse({"players": players, "newChoice": offer.new_choice, "newLabel": offer.new_label})


class PlayerInput(forms.TextInput):
    url = ""
    may_add = False
    offer: Offer | None = None

    class Media:
        js = ["ladderkeep/picker.js"]
        css = {"all": ["ladderkeep/result-form.css"]}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> PickerValue:
        """Return the text and its choice. A choice includes the text that it was made for, so an edit cancels it."""
        text = tidy(data.get(name, "").replace("\0", ""))
        choices = [choice.partition(":") for choice in data.getlist(f"{name}_choice")]
        return PickerValue(
            text, next((choice for choice, _, made_for in reversed(choices) if tidy(made_for) == text), "")
        )

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        typed = value or PickerValue()
        if self.offer and not typed.newcomer:
            typed = PickerValue(typed.text, UNANSWERED)
        context = {
            "name": name,
            "typed": typed,
            "new_label": self.offer.new_label.format(name=typed.text) if self.offer else "",
            "attrs": self.build_attrs(self.attrs, attrs),
            "widget": self,
        }
        return SafeString(render_to_string("pages/parts/picker.html", context))


class PlayerField(forms.Field):
    widget: Any = PlayerInput

    def __init__(
        self, candidates: Candidates, url: str, *, may_add: bool, player: Player | None = None, **options: Any
    ) -> None:
        super().__init__(initial=player and PickerValue(candidates.name_of(player), player.public_id), **options)
        self.candidates = candidates
        self.widget.url = url
        self.widget.may_add = may_add

    def clean(self, value: PickerValue) -> Player | Newcomer | None:
        text, choice = value
        if not text:
            self.validate(None)
            return None
        if self.widget.may_add and (newcomer := value.newcomer):
            if len(text) > MAX_NAME or not public_name(text, []) or text.startswith(ACCOUNT_PREFIX):
                raise forms.ValidationError(f"Use 1 to {MAX_NAME} visible characters. A name cannot be an account id.")
            if newcomer.may_be_among(self.candidates):
                self._ask_if_same_person(text)
            return newcomer
        if choice and (player := self.candidates.picked(choice.replace("\0", ""), text)):
            return player
        called = self.candidates.called(text)
        if len(called) != 1:
            self._ask(text, f"Which “{text}”?" if called else f"Nobody is called “{text}”.")
        if choice == UNANSWERED:
            # The name has become one player's since the form asked about it, and they may be somebody else.
            self._ask_if_same_person(text)
        return called[0]

    def _ask_if_same_person(self, text: str) -> NoReturn:
        is_taken = any(is_same_name(player.name, text) for player in self.candidates.called(text))
        described = "called" if is_taken else "with a name like"
        self._ask(text, f"There is already a player {described} “{text}”. Is this the same person?")

    def _ask(self, text: str, question: str) -> NoReturn:
        self.widget.offer = Offer.of(self.candidates, text[:MAX_NAME])
        raise forms.ValidationError(question)

    def prepare_value(self, value: Any) -> Any:
        """Show the chosen player's name in the box, in place of the text that was typed to find them."""
        player = self.candidates.picked(value.choice, value.text) if value and value.choice.isalnum() else None
        return PickerValue(self.candidates.name_of(player), player.public_id) if player else value
