"""A form field for a player. A name that is not just one player's gets a question, and never makes a new one unasked.

It works without its script, which only offers the same choices sooner.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django import forms
from django.http import HttpRequest, JsonResponse
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from integrations.api.wire import ACCOUNT_PREFIX
from ratings.models import Player
from ratings.models.names import public_name, tidy
from ratings.queries.picking import Candidates, Option

NEW = "new"
MAX_NAME = 64


@dataclass(frozen=True)
class Newcomer:
    name: str


class Typed(NamedTuple):
    text: str = ""
    # A public id, or NEW.
    choice: str = ""


def suggestions(request: HttpRequest, candidates: Candidates) -> JsonResponse:
    typed = tidy(request.GET.get("q", "").replace("\0", ""))[:MAX_NAME]
    return JsonResponse({"players": [option._asdict() for option in candidates.options(candidates.suggested(typed))]})


class PlayerInput(forms.TextInput):
    url = ""
    may_add = False
    offered: list[Option] | None = None

    class Media:
        js = ["ladderkeep/picker.js"]
        css = {"all": ["ladderkeep/result-form.css"]}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Typed:
        """A choice names the text that it was made for, and so lapses when that is edited."""
        text = tidy(data.get(name, "").replace("\0", ""))
        choices = [each.partition(":") for each in data.getlist(f"{name}_choice")]
        return Typed(text, next((choice for choice, _, made_for in reversed(choices) if tidy(made_for) == text), ""))

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        context = {
            "name": name,
            "typed": value or Typed(),
            "attrs": self.build_attrs(self.attrs, attrs),
            "widget": self,
        }
        return SafeString(render_to_string("pages/parts/picker.html", context))


class PlayerField(forms.Field):
    widget: Any = PlayerInput

    def __init__(
        self, candidates: Candidates, url: str, *, may_add: bool, player: Player | None = None, **options: Any
    ) -> None:
        super().__init__(initial=player and Typed(candidates.name_of(player), player.public_id), **options)
        self.candidates = candidates
        self.widget.url, self.widget.may_add = url, may_add

    def clean(self, value: Typed) -> Player | Newcomer | None:
        text, choice = value
        if not text:
            self.validate(None)
            return None
        if choice == NEW and self.widget.may_add:
            if len(text) > MAX_NAME or not public_name(text, []) or text.startswith(ACCOUNT_PREFIX):
                raise forms.ValidationError(f"A name has 1 to {MAX_NAME} characters that show, and is no account id.")
            return Newcomer(text)
        if player := self.candidates.picked(choice.replace("\0", ""), text) if choice else None:
            return player
        called = self.candidates.called(text)
        if len(called) == 1:
            return called[0]
        self.widget.offered = self.candidates.options(called or self.candidates.suggested(text[:MAX_NAME]))
        raise forms.ValidationError(f"Which “{text}”?" if called else f"Nobody is called “{text}”.")

    def prepare_value(self, value: Any) -> Any:
        """Once a player is chosen, the box has their name and not the letters that found them."""
        player = self.candidates.picked(value.choice, value.text) if value and value.choice.isalnum() else None
        return Typed(self.candidates.name_of(player), player.public_id) if player else value
