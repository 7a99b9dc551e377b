"""The shapes and field types that all routes share. Nothing here needs Django."""

import re
from functools import cache
from typing import Annotated, Any, Union, get_args, get_origin

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import fields

from integrations.api.decoding import FieldProblem, convert, one_of, pattern
from integrations.refusal import ApiCode, Refusal, invalid

API_ROOT = "api/integration/v1/"
MAX_BODY_BYTES = 256 * 1024
# A timestamp from here up is taken to be in milliseconds. It is the year 5138 in seconds, and 1973 in milliseconds.
MILLISECONDS_FROM = 1e11
ACCOUNT_PREFIX = "backbone:"
KEY_PATTERN = "[A-Za-z0-9._:-]{1,64}"
MATCH_ID_PATTERN = "[A-Za-z0-9._:-]{1,128}"


_ID_CHARACTERS = "letters, digits, dots, underscores, colons or hyphens"
# These allow white space around an id, which `WithIds` then trims.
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
_NO_NUL = pattern(r"^[^\x00]*$", "must not hold a NUL character")


SCHEMA_REFERENCE = "#/components/schemas/{name}"
# The schema must list these shapes, although no route's annotations may lead to them.
described_shapes: list[type[Struct]] = []


def described_as(*shapes: type[Struct], or_null: bool = False) -> Meta:
    """Say in the schema that a value has one of these shapes. msgspec does not check that it has."""
    described_shapes.extend(shapes)
    references = [{"$ref": SCHEMA_REFERENCE.format(name=shape.__name__)} for shape in shapes]
    if or_null:
        references.append({"type": "null"})
    return Meta(extra_json_schema=references[0] if len(references) == 1 else {"anyOf": references})


def text(max_length: int, min_length: int = 0) -> Meta:
    """The constraint for free text. It refuses the NUL character, which PostgreSQL cannot store."""
    return Meta(min_length=min_length, max_length=max_length, pattern=_NO_NUL.pattern)


Account = Annotated[str, Meta(min_length=1, max_length=256, description="It is never stored or logged.")]
_TS_HELP = "You may send your clock in Unix seconds. A request that is over 300 s old is then refused."
_NONCE_HELP = "You may send any text that is new for each request, so that a retry of the request applies only once."

PublicId = Annotated[str, Meta(description="Unlike a key, this is safe to show to other players.")]


class Shape(Struct, rename="camel", kw_only=True):
    """A shape is a JSON object whose fields have camelCase names."""


class WithIds(Shape, kw_only=True):
    def __post_init__(self) -> None:
        """Trim the ids and player keys among the fields, and refuse an account id in place of a key."""
        for name, sent_as, is_a_key in _id_fields(type(self)):
            if value := getattr(self, name):
                setattr(self, name, player_key(sent_as, value) if is_a_key else value.strip())


@cache
def _id_fields(shape: type[Struct]) -> list[tuple[str, str, bool]]:
    def is_a(kind: Any, annotation: Any) -> bool:
        if get_origin(annotation) is Union:
            annotation = get_args(annotation)[0]
        return get_args(annotation)[:2] == get_args(kind)

    return [
        (field.name, field.encode_name, is_a(PlayerKey, field.type))
        for field in fields(shape)
        if any(is_a(kind, field.type) for kind in (PlayerKey, MatchId, PlaylistId))
    ]


class Query(WithIds, kw_only=True):
    ts: Annotated[float, Meta(ge=-1e30, le=1e30, description=_TS_HELP)] | None = None


class Body(Query, kw_only=True):
    nonce: Annotated[str, Meta(max_length=128, description=_NONCE_HELP)] | None = None


class Answer(Shape, kw_only=True):
    ok: Annotated[bool, Meta(extra_json_schema={"const": True})] = True


class WriteAnswer(Answer, kw_only=True):
    duplicate: Annotated[bool, Meta(description="This was sent before, so nothing changed now.")] | UnsetType = UNSET


Ignored = Annotated[list[str], Meta(description="These are the paths of up to 50 fields that had no effect.")]


class Failure(Shape):
    ok: Annotated[bool, Meta(extra_json_schema={"const": False})]
    error: Annotated[str, Meta(description="This sentence is for a person, and its wording can change.")]
    code: Annotated[str, one_of(*get_args(ApiCode))]
    server_time: int | UnsetType = UNSET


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
