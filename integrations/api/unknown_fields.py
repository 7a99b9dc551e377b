"""Find the fields of a request that its shape lacks, so that a typing mistake is noticed."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from msgspec import Struct

from integrations.api.decoding import shown_name
from integrations.refusal import Refusal

MOST_LISTED = 50


def refuse_unknown_fields(sent: dict[str, Any], shape: type[Struct]) -> None:
    """Raise a 400 that names the first top-level field which the shape does not have."""
    known = _fields_of(shape)
    for name in sent:
        if name not in known:
            message = (
                f"{shown_name(name)} is not a field of this route, so nothing was done. It takes {', '.join(known)}."
            )
            raise Refusal(400, "unknown_field", message)


def ignored_fields(sent: object, decoded: Struct) -> list[str]:
    """The paths of the fields, at any depth, that were sent and are not in what was decoded."""
    return list(islice(_unknown_paths(sent, decoded, ""), MOST_LISTED))


def _unknown_paths(sent: Any, decoded: Any, path: str) -> Iterator[str]:
    if isinstance(decoded, list | tuple):
        for index, item in enumerate(decoded):
            yield from _unknown_paths(sent[index], item, f"{path}[{index}]")
    elif isinstance(decoded, Struct):
        known = _fields_of(type(decoded))
        prefix = f"{path}." if path else ""
        for name, value in sent.items():
            if name not in known:
                yield prefix + shown_name(name)
            elif isinstance(value, list | dict):
                yield from _unknown_paths(value, getattr(decoded, known[name]), prefix + name)


@cache
def _fields_of(shape: type[Struct]) -> dict[str, str]:
    return dict(zip(shape.__struct_encode_fields__, shape.__struct_fields__, strict=True))
