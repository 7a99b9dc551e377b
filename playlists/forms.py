"""Form fields for a rating model's settings, built from the same definitions that the API validates with."""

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
from playlists.rule_text import label_of
from playlists.rules import MODELS, Rules, read_rules
from playlists.rules.adaptive_team import TUNED
from playlists.rules.base import time_zone_names

MODEL_CHOICES = [(name, f"{rules.title}: {rules.suits}") for name, rules in MODELS.items()]
HOW_TO_TYPE = {
    "divisions": ' Enter one on each line, such as "Gold 1800".',
    "seasonBand": ' Enter two numbers, such as "1250 1750". Leave empty for the default.',
    "roleAdvantage": ' Enter one role on each line, such as "home: 90".',
    "roleAdvantageByMap": ' Enter one role on each line, such as "harbour / attack: 120". For a map on which all roles '
    'are equal, enter only "harbour /".',
    "statWeights": ' Enter one stat on each line, such as "deaths: -0.5".',
    "ignoredStats": " Enter one name on each line.",
}


class TimeZoneInput(forms.TextInput):
    """A text input that suggests time zones. Django's select would render a template for each of about 600 zones."""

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
    widget = forms.Textarea(attrs={"rows": 7})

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


class NamesField(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").split("\n") if line.strip()]


class NumbersByNameField(forms.CharField):
    """Each line is a name and a number. A name that could be misread is written in quotes, as in JSON."""

    widget = forms.Textarea(attrs={"rows": 3})
    example = "home: 90"

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(self.lines(value)) if isinstance(value, dict) else value

    def lines(self, numbers: dict[str, Any]) -> list[str]:
        return [f"{_written(name)}: {number:.15g}" for name, number in numbers.items()]

    def to_python(self, value: Any) -> Any:
        numbers: dict[str, Any] = {}
        for line in filter(None, map(str.strip, (value or "").split("\n"))):
            try:
                self.read_line(line[:1000], numbers)
            except (ValueError, msgspec.DecodeError):
                raise ValidationError(f"“{line[:80]}” is not like “{self.example}”, or repeats a name.") from None
        return numbers

    def read_line(self, line: str, numbers: dict[str, Any]) -> None:
        name, _, number = line.rpartition(":")
        if not name or _read(name) in numbers:
            raise ValueError
        numbers[_read(name)] = float(number.replace("−", "-"))


class NumbersByMapField(NumbersByNameField):
    example = "harbour / attack: 120"

    def lines(self, numbers: dict[str, Any]) -> list[str]:
        by_role = super().lines
        return [
            f"{_written(name)} / {line}".strip() for name, roles in numbers.items() for line in by_role(roles) or [""]
        ]

    def read_line(self, line: str, numbers: dict[str, Any]) -> None:
        match = re.fullmatch(r'("(?:[^"\\]|\\.)*"|[^/"]+)\s*/(.*)', line)
        if not match:
            raise ValueError
        roles = numbers.setdefault(_read(match[1]), {})
        if match[2]:
            super().read_line(match[2], roles)


def _written(name: str) -> str:
    return name if re.fullmatch(r"\w([\w .-]*\w)?", name) else msgspec.json.encode(name).decode()


def _read(name: str) -> str:
    name = name.strip()
    return msgspec.json.decode(name, type=str) if name.startswith('"') else name


def setting_fields(rules: Rules) -> dict[str, forms.Field]:
    settings = rules.settings()
    fields = {}
    for field in msgspec.structs.fields(rules):
        name = field.encode_name
        help_text = rules.help_for(name) + HOW_TO_TYPE.get(name, "")
        fields[name] = _field(name, field.type, label=label_of(name), initial=settings[name], help_text=help_text)
    return fields


def cleaned_rules(form: forms.BaseForm, model: str) -> Rules | None:
    """If the rules are invalid, add the error to the form and return None."""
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
    if name == "keptSettings":
        choices = [(setting, label_of(setting)) for setting in TUNED]
        return forms.MultipleChoiceField(
            choices=choices, required=False, widget=forms.CheckboxSelectMultiple, **options
        )
    own_fields: dict[str, type[forms.Field]] = {
        "seasonBand": BandField,
        "divisions": DivisionsField,
        "roleAdvantageByMap": NumbersByMapField,
        "fieldDamping": forms.FloatField,
        "startsFrom": forms.CharField,
        "ignoredStats": NamesField,
    }
    return own_fields.get(name, NumbersByNameField)(required=False, **options)
