"""The form fields for a rating model's settings are built from the same definitions that the API validates with."""

import re
from functools import cache
from typing import Any

import msgspec
from django import forms
from django.core.exceptions import ValidationError
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from msgspec import inspect

from integrations.refusal import Refusal
from playlists.rules import MODELS, Rules, read_rules
from playlists.rules.base import time_zone_names
from playlists.wording import label_of

MODEL_CHOICES = [(name, f"{rules.title}: {rules.suits}") for name, rules in MODELS.items()]
HOW_TO_TYPE = {
    "divisions": ' Enter one on each line, such as "Gold 1800".',
    "seasonBand": ' Enter two numbers, such as "1250 1750". Leave empty for the default.',
}


class TimeZoneInput(forms.TextInput):
    """This text input suggests time zones. Django's select would render a template for each of about 600 zones."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        return super().render(name, value, {**(attrs or {}), "list": "time-zones"}, renderer) + _time_zone_list()


@cache
def _time_zone_list() -> SafeString:
    options = format_html_join("", '<option value="{}">', ([name] for name in sorted(time_zone_names())))
    return format_html('<datalist id="time-zones">{}</datalist>', options)


class BandField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return " ".join(f"{end:.15g}" for end in value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        ends = (value or "").replace(", ", " ").split()
        number = forms.FloatField(error_messages={"invalid": "Enter two numbers with a space between them."})
        return [number.clean(end) for end in ends] or None


class DivisionsField(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 5})

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "\n".join(f"{division['name']}: {division['from']:.15g}" for division in value)

    def to_python(self, value: Any) -> Any:
        return [self._division(line.strip()) for line in (value or "").splitlines() if line.strip()]

    def _division(self, line: str) -> dict[str, Any]:
        match = re.fullmatch(
            r"(.+?)(?:\s*[:=,]\s*|\s+from\s+|\s+-\s+|\s+)(-?(?:\d{1,3},\d{3}|\d+)(?:\.\d+)?)\+?", line[:200]
        )
        if not match:
            raise ValidationError(
                f"“{line[:80]}” is not a name and then the score that it starts from, like Gold 1800."
            )
        return {"name": match[1], "from": float(match[2].replace(",", ""))}


def setting_fields(rules: Rules) -> dict[str, forms.Field]:
    """Return a form field for each setting, keyed by its name in `rating/define` and filled in from `rules`."""
    settings, fields = rules.settings(), {}
    for field in msgspec.structs.fields(rules):
        name = field.encode_name
        help_text = rules.help_for(name) + HOW_TO_TYPE.get(name, "")
        fields[name] = _field(name, field.type, label=label_of(name), initial=settings[name], help_text=help_text)
    return fields


def cleaned_rules(form: forms.BaseForm, model: str) -> Rules | None:
    """Return the rules that the form holds. If they are invalid, add the error to the form and return None."""
    if form.errors:
        return None
    try:
        return read_rules({**form.cleaned_data, "model": model})
    except Refusal as refusal:
        named = [name for name in form.fields if refusal.message.startswith(name)]
        name = max(named, key=len, default="")
        form.add_error(name or None, ValidationError(label_of(name) + refusal.message.removeprefix(name)))
        return None


def _field(name: str, annotation: Any, **options: Any) -> forms.Field:
    kind = inspect.type_info(annotation)
    if isinstance(kind, inspect.Metadata) and kind.extra_json_schema:
        return forms.ChoiceField(choices=[(choice, choice) for choice in kind.extra_json_schema["enum"]], **options)
    if name == "timeZone":
        return forms.CharField(max_length=64, widget=TimeZoneInput, **options)
    if isinstance(kind, inspect.BoolType):
        return forms.BooleanField(required=False, **options)
    if isinstance(kind, inspect.IntType):
        return forms.IntegerField(**options)
    if isinstance(kind, inspect.FloatType):
        return forms.FloatField(**options)
    return {"seasonBand": BandField, "divisions": DivisionsField}[name](required=False, **options)
