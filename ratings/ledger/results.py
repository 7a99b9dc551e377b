"""These functions decode the JSON body of a ledger entry."""

from collections.abc import Mapping

import msgspec

from ratings.engines.base import Result
from ratings.ledger.applying import Adjustment
from ratings.models import Entry

decode_result = msgspec.json.Decoder(Result).decode


def with_aliases(result: Result, aliases: Mapping[int, int]) -> Result:
    """Return the result with each merged player replaced by the player whom they were merged into."""
    if not aliases or aliases.keys().isdisjoint(result.players()):
        return result
    sides = [
        [msgspec.structs.replace(seat, player=aliases.get(seat.player, seat.player)) for seat in side]
        for side in result.sides
    ]
    return msgspec.structs.replace(result, sides=sides)


def players_in(kind: str, body: str) -> list[int]:
    if kind == Entry.Kind.MATCH:
        return decode_result(body).players()
    return [msgspec.json.decode(body, type=Adjustment).player] if kind == Entry.Kind.ADJUSTMENT else []
