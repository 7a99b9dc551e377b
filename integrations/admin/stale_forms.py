"""A form that was left open must not undo what others have changed since."""

import hashlib
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest

SEEN = "_seen"


class KeepsNewerChanges:
    """A field that was not edited takes today's value. One that was edited both here and elsewhere is questioned."""

    @cached_property
    def seen(self: Any) -> dict[str, str]:
        """A digest of each value as it was when the form was opened."""
        return {name: _digest(value) for name, value in self._stored.items()} | dict(parse_qsl(self.data.get(SEEN, "")))

    def seen_input(self) -> str:
        return forms.HiddenInput().render(SEEN, urlencode(self.seen))

    def clean(self: Any) -> Any:
        for name in self._stored.keys() & self.cleaned_data.keys():
            seen, stored, sent = self.seen[name], _digest(self._stored[name]), _digest(self.cleaned_data[name])
            if stored in (seen, sent):
                continue
            if sent == seen:
                self.cleaned_data[name] = self._stored[name]
                self.changed_data = [each for each in self.changed_data if each != name]
            else:
                now = self.fields[name].prepare_value(self[name].initial)
                self.add_error(
                    name, f"Somebody changed this to “{now}” after you opened the form. Save again to overrule them."
                )
                self.seen[name] = stored
        return super().clean()  # type: ignore[misc]

    @cached_property
    def _stored(self: Any) -> dict[str, Any]:
        """As each field would have cleaned it."""
        values = {}
        for bound in (each for each in self if not each.field.disabled):
            value, field = bound.field.prepare_value(bound.initial), bound.field
            try:
                values[bound.name] = field.clean(
                    field.widget.decompress(value) if isinstance(field, forms.MultiValueField) else value
                )
            except forms.ValidationError:
                values[bound.name] = value
        return values


class GuardsAgainstStaleForms:
    """For a ModelAdmin."""

    change_form_template: Any = "admin/with_tools.html"

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)  # type: ignore[misc]
        return type(form.__name__, (KeepsNewerChanges, form), {}) if obj else form


def _digest(value: Any) -> str:
    if isinstance(value, QuerySet):
        value = sorted(value.values_list("pk", flat=True))
    text = " ".join(value.split()) if isinstance(value, str) else repr(getattr(value, "pk", value))
    return hashlib.sha256(text.encode()).hexdigest()[:12]
