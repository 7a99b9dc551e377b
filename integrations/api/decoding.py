import re
from typing import Any, TypeVar

import msgspec
from msgspec import Meta

from integrations.refusal import Refusal, invalid

T = TypeVar("T")

_PATTERN_MEANINGS: dict[str, str] = {}
# Any other name of a field could be an account id or a forged log line, so it is never repeated.
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def pattern(regex: str, meaning: str) -> Meta:
    """A regex constraint whose error message says `meaning` instead of showing the regex."""
    _PATTERN_MEANINGS[repr(regex)] = meaning
    return Meta(pattern=regex)


class FieldProblem(ValueError):
    """A shape raises this in `__post_init__`. `convert` then puts the shape's path in front of the field's name."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")
        self.field = field
        self.problem = problem


def _whole_if_possible(literal: str) -> float:
    """Parse a JSON float, and return an int if it is whole, because Godot sends 2.0 for 2."""
    number = float(literal)
    return int(number) if number.is_integer() else number


_JSON = msgspec.json.Decoder(float_hook=_whole_if_possible)


def parse_json(data: bytes | str) -> Any:
    try:
        return _JSON.decode(data)
    except RecursionError:
        raise Refusal(400, "bad_json", "The JSON is nested too deeply.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        cause = "it is not UTF-8" if isinstance(error, UnicodeError) else error
        raise Refusal(400, "bad_json", f"This is not valid JSON: {cause}.") from None


def convert(value: object, shape: type[T], *, from_text: bool = False, within: str = "") -> T:
    """Validate parsed input. A refusal names the field by its path, and never repeats a value."""
    try:
        return msgspec.convert(value, shape, strict=not from_text)
    except msgspec.ValidationError as error:
        message, at, path = str(error).rpartition(" - at `")
        if not at:
            message, path = path, ""
        field, problem = _explain(message)
        if path.startswith("key`"):
            problem = f"has a name that {problem}"
        path = path.rstrip("`").rpartition("$")[2]
        raise invalid(f"{within}{path}.{field}".strip(".") or "The body", problem) from None


def convert_entry(field: str, name: str, value: object, shape: Any) -> Any:
    """Validate one value of an object in `__post_init__`. msgspec's own error would not say which value it was."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        path = f"{field}.{name}" if _PLAIN_NAME.fullmatch(name) else f"{field}[...]"
        raise FieldProblem(path, _explain(str(error))[1]) from None


def shown_name(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else "(an unusual name)"


_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "null",
    ">=": "at least",
    "<=": "at most",
    ">": "above",
    "<": "below",
}


def _explain(message: str) -> tuple[str, str]:
    if match := re.fullmatch(r"([\w.\[\]-]+): (.*)", message):
        return match[1], match[2]
    if match := re.fullmatch(r"Object missing required field `(\w+)`", message):
        return match[1], "is required"
    if match := re.fullmatch(r"Expected `str` matching regex (.*)", message):
        return "", _PATTERN_MEANINGS[match[1]]
    if match := re.fullmatch(r"Expected `(\w+)` of length (?:([<>]=) )?(\d+)(, got \d+)?", message):
        unit = "character" if match[1] == "str" else "item"
        plural = "" if match[3] == "1" else "s"
        return "", f"must have {_WORDS.get(match[2], 'exactly')} {match[3]} {unit}{plural}"
    if match := re.fullmatch(r"Expected `\w+` ([<>]=?) (\S+?)(\.0)?", message):
        return "", f"must be {_WORDS[match[1]]} {match[2]}"
    if match := re.fullmatch(r"Expected `([\w |]+)`, got `\w+`", message):
        return "", "must be " + " or ".join(_WORDS.get(kind, kind) for kind in match[1].split(" | "))
    return "", "is out of range" if "out of range" in message else "is not one of the allowed values"


def one_of(*choices: str) -> Meta:
    """A constraint like a Literal, whose error lists the choices and does not repeat what was sent."""
    meta = pattern(f"^({'|'.join(choices)})$(?!\n)", f"must be one of {', '.join(choices)}")
    return Meta(pattern=meta.pattern, extra_json_schema={"enum": list(choices)})
