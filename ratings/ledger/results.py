from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import astuple, fields

from integrations.database import as_json
from ratings.engines.base import Result, Seat
from ratings.ledger.applying import Adjustment
from ratings.models import Entry

decode_result = msgspec.json.Decoder(Result).decode
_SEAT_DEFAULTS = tuple(field.default for field in fields(Seat))
_RESULT_DEFAULTS = tuple(field.default for field in fields(Result))


def encode_result(result: Result) -> str:
    """Return a result as it is stored. Fields at their default are left off the end, so a plain match stays small."""
    sides = [[_without_defaults(astuple(seat), _SEAT_DEFAULTS) for seat in side] for side in result.sides]
    return as_json(_without_defaults((sides, *astuple(result)[1:]), _RESULT_DEFAULTS))


def _without_defaults(values: tuple[Any, ...], defaults: tuple[Any, ...]) -> tuple[Any, ...]:
    length = len(values)
    while values[length - 1] == defaults[length - 1]:
        length -= 1
    return values[:length]


def with_aliases(result: Result, aliases: Mapping[int, int]) -> Result:
    """Return the result with each merged player replaced by the player whom they were merged into."""
    if not aliases or aliases.keys().isdisjoint(result.players()):
        return result
    sides = [
        [msgspec.structs.replace(seat, player=aliases.get(seat.player, seat.player)) for seat in side]
        for side in result.sides
    ]
    return msgspec.structs.replace(result, sides=sides)


def reads_the_same(body: str, other: str) -> bool:
    """Compare two amended results, which may be empty. One may spell out the defaults that the other leaves off."""
    return body == other or (bool(body and other) and decode_result(body) == decode_result(other))


def players_in(kind: str, body: str) -> list[int]:
    if kind == Entry.Kind.MATCH:
        return decode_result(body).players()
    return [msgspec.json.decode(body, type=Adjustment).player] if kind == Entry.Kind.ADJUSTMENT else []
