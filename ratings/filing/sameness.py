"""Deciding whether two results are the same. The order in which sides and players are listed never matters."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from integrations.database import as_json
from ratings.engines.base import Result
from ratings.filing.submissions import Lineup
from ratings.models import Player


def same_result(filed: Result, filed_people: Mapping[int, int], sent: Lineup, sent_people: Mapping[str, int]) -> bool:
    """Return whether the sides, placements, participation and leavers agree, as they must in a resend.

    The mappings give the person behind each id and key. An erased player is in neither, and could be anybody. So
    they count as person 0, and so does any sent player who is not in the filed result.
    """
    listed = {filed_people.get(player) for player in filed.players()}
    known = {key: sent_people[key] for key in sent.player_keys() if key in sent_people and sent_people[key] in listed}
    filed_sides = _sorted_sides(filed, lambda player: filed_people.get(player, 0))
    return filed_sides == _sorted_sides(sent, lambda key: known.get(key, 0))


def same_details(filed: Result, sent: Lineup, *, may_be_missing: bool) -> bool:
    """Return whether the scores and stats agree. With `may_be_missing`, compare only what both results have."""
    for filed_detail, sent_detail in zip(_details(filed), _details(sent), strict=True):
        if may_be_missing and not (filed_detail and sent_detail):
            continue
        if filed_detail != sent_detail:
            return False
    return True


def outcome(result: Result, players: Mapping[int, Player]) -> dict[frozenset[int], int]:
    """Map the people of each side to the number of sides ahead of them. Equal outcomes suggest a repeated match."""
    return {
        frozenset(players[seat.player].person_id for seat in side): sum(other < place for other in result.placements)
        for place, side in _placed_sides(result)
    }


def fingerprint(lineup: Lineup, at: int) -> str:
    """Return a digest of a match and its time. Stored import ids contain it, so its value must never change."""
    scores = lineup.scores or [0.0] * len(lineup.sides)
    sides = [(place, scores[index], _seats(side, str)) for index, (place, side) in enumerate(_placed_sides(lineup))]
    return hashlib.sha256(as_json([at, sorted(sides)]).encode()).hexdigest()[:20]


def _placed_sides(match: Result | Lineup) -> Iterator[tuple[int, Any]]:
    return zip(match.placements, match.sides, strict=True)


def _seats(side: list[Any], identify: Callable[[Any], Any]) -> list[tuple[Any, float, bool]]:
    return sorted((identify(seat.player), seat.participation, seat.leaver) for seat in side)


def _sorted_sides(match: Result | Lineup, identify: Callable[[Any], int]) -> list[Any]:
    return sorted((place, _seats(side, identify)) for place, side in _placed_sides(match))


def _details(match: Result | Lineup) -> tuple[Counter[Any], Counter[Any]]:
    """Return the scores and the stats, each paired with the placement of its side."""
    stats = Counter(
        (place, seat.stats.kills or 0, seat.stats.deaths or 0, seat.stats.adr or 0)
        for place, side in _placed_sides(match)
        for seat in side
        if seat.stats
    )
    return Counter(zip(match.placements, match.scores or (), strict=False)), stats
