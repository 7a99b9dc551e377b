"""A match's result, as the ledger stores it."""

from collections.abc import Mapping

import msgspec

from ratings.engines.base import Result

decode_result = msgspec.json.Decoder(Result).decode


def with_aliases(result: Result, aliases: Mapping[int, int]) -> Result:
    """The result with each merged key standing for the player it was merged into."""
    if not aliases or aliases.keys().isdisjoint(result.players()):
        return result
    sides = [
        [msgspec.structs.replace(seat, player=aliases.get(seat.player, seat.player)) for seat in side]
        for side in result.sides
    ]
    return msgspec.structs.replace(result, sides=sides)
