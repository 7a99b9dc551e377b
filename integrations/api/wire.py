"""This module has the shapes that all routes share, and decodes a request into a shape. It does not need Django."""

import re
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from integrations.refusal import Refusal, invalid

API_ROOT = "api/integration/v1/"
MAX_BODY_BYTES = 256 * 1024
# A timestamp from here up is taken to be in milliseconds. This is the year 5138 in seconds, and 1973 in milliseconds.
MILLISECONDS_FROM = 1e11
ACCOUNT_PREFIX = "backbone:"
KEY_PATTERN = "[A-Za-z0-9._:-]{1,64}"
MATCH_ID_PATTERN = "[A-Za-z0-9._:-]{1,128}"

T = TypeVar("T")

_PATTERN_MEANINGS: dict[str, str] = {}


def pattern(regex: str, meaning: str) -> Meta:
    """Return a regex constraint whose error message says `meaning` instead of showing the regex."""
    _PATTERN_MEANINGS[repr(regex)] = meaning
    return Meta(pattern=regex)


_ID_CHARACTERS = "letters, digits, dots, underscores, colons or hyphens"
# These allow white space around an id, which the shape that holds it then trims.
PlayerKey = Annotated[str, pattern(rf"^\s*{KEY_PATTERN}\s*$", f"must be 1 to 64 {_ID_CHARACTERS}")]
MatchId = Annotated[str, pattern(rf"^\s*{MATCH_ID_PATTERN}\s*$", f"must be 1 to 128 {_ID_CHARACTERS}")]
PlaylistId = Annotated[
    str,
    pattern(
        r"^\s*[A-Za-z0-9][A-Za-z0-9._:-]{0,63}\s*$",
        f"must be 1 to 64 {_ID_CHARACTERS}, starting with a letter or digit",
    ),
]
_KEY_LIST: Any = Annotated[list[PlayerKey], Meta(max_length=100)]
_TIDY_KEY_LIST = re.compile(f"{KEY_PATTERN}(?:,{KEY_PATTERN}){{0,99}}")
_IS_AN_ACCOUNT = "holds an account id; send the player's key instead"
_NO_NUL = r"^[^\x00]*$"
_PATTERN_MEANINGS[repr(_NO_NUL)] = "must not hold a NUL character"


def text(max_length: int, min_length: int = 0) -> Meta:
    """Return the constraint for free text. It refuses the NUL character, which PostgreSQL cannot store."""
    return Meta(min_length=min_length, max_length=max_length, pattern=_NO_NUL)


Account = Annotated[str, Meta(min_length=1, max_length=256, description="It is never stored or logged.")]
_TS_HELP = "You may send your clock in Unix seconds. A request that is over 300 s old is then refused."
_NONCE_HELP = "You may send any text that is new for each request, so that a retry of the request applies only once."


class Shape(Struct, rename="camel", kw_only=True):
    """A shape is a JSON object whose fields have camelCase names."""


class Query(Shape, kw_only=True):
    ts: Annotated[float, Meta(ge=-1e30, le=1e30, description=_TS_HELP)] | None = None


class Body(Query, kw_only=True):
    nonce: Annotated[str, Meta(max_length=128, description=_NONCE_HELP)] | None = None


class Answer(Shape, kw_only=True):
    ok: bool = True


class WriteAnswer(Answer, kw_only=True):
    duplicate: bool | UnsetType = UNSET


Ignored = Annotated[list[str], Meta(description="These are the paths of up to 50 fields that had no effect.")]


class Failure(Shape):
    ok: bool
    error: str
    code: str
    server_time: int | UnsetType = UNSET


class FieldProblem(ValueError):
    """A shape raises this in `__post_init__`. `convert` then puts the shape's path in front of the field's name."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")


def player_key(field: str, key: str) -> str:
    key = key.strip()
    if key.startswith(ACCOUNT_PREFIX):
        raise FieldProblem(field, _IS_AN_ACCOUNT)
    return key


def player_keys(field: str, separated_by_commas: str) -> list[str]:
    if _TIDY_KEY_LIST.fullmatch(separated_by_commas) and ACCOUNT_PREFIX not in separated_by_commas:
        return separated_by_commas.split(",")
    listed = [key.strip() for key in separated_by_commas.split(",") if key.strip()]
    for index, key in enumerate(listed):
        if key.startswith(ACCOUNT_PREFIX):
            raise invalid(f"{field}[{index}]", _IS_AN_ACCOUNT)
    convert(listed, _KEY_LIST, within=field)
    return listed


def too_large() -> Refusal:
    return Refusal(413, "too_large", f"The body is over the limit of {MAX_BODY_BYTES // 1024} KiB.")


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
        path = path.rstrip("`").rpartition("$")[2]
        raise invalid(f"{within}{path}.{field}".strip(".") or "The body", problem) from None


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
    """Turn msgspec's message into a field, if it names one, and a problem."""
    if match := re.fullmatch(r"([\w.\[\]]+): (.*)", message):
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
    """Return a constraint like a Literal, whose error lists the choices and does not repeat what was sent."""
    meta = pattern(f"^({'|'.join(choices)})$(?!\n)", f"must be one of {', '.join(choices)}")
    return Meta(pattern=meta.pattern, extra_json_schema={"enum": list(choices)})
