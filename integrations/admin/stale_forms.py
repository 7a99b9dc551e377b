"""A form that was left open must not undo what others have changed since."""

import hashlib
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django import forms
from django.http import HttpRequest
from django.utils.formats import localize
from django.utils.text import get_text_list

SEEN = "_seen"


class KeepsNewerChanges:
    """A form mixin that keeps the changes that somebody else saved while the form was open.

    A field that was not edited here takes the stored value. If both people edited it, the form asks what to do. In a
    list, such as scopes, each choice is merged separately, so saving again undoes neither's changes.
    """

    @cached_property
    def seen(self: Any) -> dict[str, str]:
        """What each field held when the form was opened: a digest of its value, or the choices of a list."""
        stored = {name: digest(value) for name, value in self._stored_values.items()}
        stored |= {name: _joined(choices) for name, choices in self._stored_lists.items()}
        return stored | dict(parse_qsl(self.data.get(SEEN, ""), keep_blank_values=True))

    def seen_input(self) -> str:
        return forms.HiddenInput().render(SEEN, urlencode(self.seen))

    def full_clean(self: Any) -> None:
        questions = {}
        if self.is_bound:
            self.data = self.data.copy()
            questions = {name: self._merge_list(name) for name in self._stored_lists}
        super().full_clean()  # type: ignore[misc]
        for name, question in questions.items():
            if question:
                self.add_error(name, question)

    def clean(self: Any) -> Any:
        for name in self._stored_values.keys() & self.cleaned_data.keys():
            seen = self.seen[name]
            stored = digest(self._stored_values[name])
            sent = digest(self.cleaned_data[name])
            if stored in (seen, sent):
                self.seen[name] = stored
            elif sent == seen:
                self.cleaned_data[name] = self._stored_values[name]
                self.changed_data = [changed for changed in self.changed_data if changed != name]
            else:
                change = _value_change(self[name])
                self.add_error(name, f"Somebody {change} after you opened the form. Save again to overrule them.")
                self.seen[name] = stored
        return super().clean()  # type: ignore[misc]

    def _merge_list(self: Any, name: str) -> str | None:
        """Apply this form's additions and removals to the stored list. Return a question if both people edited it."""
        seen = set(self.seen[name].split())
        stored = self._stored_lists[name]
        sent = set(self[name].data)
        self.seen[name] = _joined(stored)
        if stored in (seen, sent):
            return None
        added, removed = sent - seen, seen - sent
        self.data.setlist(self[name].html_name, sorted((stored | added) - removed))
        if not added and not removed:
            return None
        change = _list_change(self.fields[name], added=stored - seen, removed=seen - stored)
        return (
            f"Somebody {change} after you opened the form. "
            "The list now has their change as well as yours. Check it, and save again."
        )

    @cached_property
    def _stored_lists(self: Any) -> dict[str, set[str]]:
        """The stored choices of each list field, as a browser would send them."""
        lists = {}
        for bound in self:
            if _is_list(bound.field) and not bound.field.disabled:
                chosen = bound.field.prepare_value(bound.initial) or []
                lists[bound.name] = set(map(str, chosen)) & _labels(bound.field).keys()
        return lists

    @cached_property
    def _stored_values(self: Any) -> dict[str, Any]:
        """The stored value of every other field, as that field would have cleaned it."""
        values = {}
        for bound in self:
            field = bound.field
            if field.disabled or _is_list(field):
                continue
            value = field.prepare_value(bound.initial)
            try:
                values[bound.name] = field.clean(
                    field.widget.decompress(value) if isinstance(field, forms.MultiValueField) else value
                )
            except forms.ValidationError:
                values[bound.name] = value
        return values


class GuardsAgainstStaleForms:
    """Add `KeepsNewerChanges` to a ModelAdmin's change form."""

    change_form_template: Any = "admin/with_tools.html"

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)  # type: ignore[misc]
        return type(form.__name__, (KeepsNewerChanges, form), {}) if obj else form


def _is_list(field: forms.Field) -> bool:
    return isinstance(field, forms.MultipleChoiceField | forms.ModelMultipleChoiceField)


def _labels(field: forms.Field) -> dict[str, str]:
    return {str(value): str(label) for value, label in getattr(field, "choices", [])}


def _value_change(bound: forms.BoundField) -> str:
    value = bound.field.prepare_value(bound.initial)
    if value in bound.field.empty_values:
        return "emptied this"
    return f"changed this to “{_labels(bound.field).get(str(value), localize(value))}”"


def _list_change(field: forms.Field, *, added: set[str], removed: set[str]) -> str:
    labels = _labels(field)
    changes = []
    for verb, values in (("added", added), ("removed", removed)):
        names = {f"“{labels[value]}”" if value in labels else "a choice that is no longer offered" for value in values}
        if names:
            changes.append(f"{verb} {get_text_list([*sorted(names)], 'and')}")
    return " and ".join(changes)


def _joined(choices: set[str]) -> str:
    return " ".join(sorted(choices))


def digest(value: Any) -> str:
    text = " ".join(value.split()) if isinstance(value, str) else repr(getattr(value, "pk", value))
    return hashlib.sha256(text.encode()).hexdigest()[:12]
