"""Decide whether two results are the same. The order in which sides and players are listed never matters."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from integrations.database import as_json
from ratings.engines.base import ELO_STATS, Result
from ratings.engines.scores import match_score
from ratings.filing.submissions import Lineup
from ratings.models import Player


def same_result(filed: Result, filed_people: Mapping[int, int], sent: Lineup, sent_people: Mapping[str, int]) -> bool:
    """Return whether the sides, placements, participation, leavers and any scores agree, as they must in a resend.

    The mappings give the person behind each id and key. An erased player is in neither, and could be anybody. So
    they count as person 0, and so does any sent player who is not in the filed result.
    """
    listed = {filed_people.get(player) for player in filed.players()}
    known = {key: sent_people[key] for key in sent.player_keys() if key in sent_people and sent_people[key] in listed}
    filed_sides = _sorted_sides(filed, lambda player: filed_people.get(player, 0))
    if filed_sides != _sorted_sides(sent, lambda key: known.get(key, 0)):
        return False
    return not (filed.scores and sent.scores) or _scores_agree(filed, sent)


def same_scores(filed: Result, sent: Result, *, may_be_missing: bool) -> bool:
    """Return whether the scores, kills, deaths and damage agree. With `may_be_missing`, compare only what both have."""
    stats = (_elo_stats(filed), _elo_stats(sent))
    if stats[0] != stats[1] and (all(stats) or not may_be_missing):
        return False
    return _scores_agree(filed, sent) or (may_be_missing and not (filed.scores and sent.scores))


def _scores_agree(filed: Result, sent: Result | Lineup) -> bool:
    """A score that gives only the sets won agrees with the points of those sets."""
    if bool(filed.sets) != bool(sent.sets) and _deciding_scores(filed) == _deciding_scores(sent):
        return True
    return _scores(filed) == _scores(sent)


def same_details(filed: Result, sent: Result) -> bool:
    """Return whether the map, and each side's role, sets, parties and stats agree. Both must use the same ids."""
    return filed.map == sent.map and _details_by_side(filed) == _details_by_side(sent)


def outcome(result: Result, players: Mapping[int, Player]) -> dict[frozenset[int], int]:
    """Map the people of each side to the number of sides ahead of them. Equal outcomes suggest a repeated match."""
    return {
        frozenset(players[seat.player].person_id for seat in side): sum(other < place for other in result.placements)
        for place, side in _placed_sides(result)
    }


def fingerprint(lineup: Lineup, at: int) -> str:
    """Return a digest of a match and its time. Stored import ids contain it, so its value must never change."""
    scores = match_score(lineup.sets or ()) or lineup.scores or [0.0] * len(lineup.sides)
    sides = [(place, scores[index], _seats(side, str)) for index, (place, side) in enumerate(_placed_sides(lineup))]
    return hashlib.sha256(as_json([at, sorted(sides)]).encode()).hexdigest()[:20]


def _placed_sides(match: Result | Lineup) -> Iterator[tuple[int, Any]]:
    return zip(match.placements, match.sides, strict=True)


def _seats(side: list[Any], identify: Callable[[Any], Any]) -> list[tuple[Any, float, bool]]:
    return sorted((identify(seat.player), seat.participation, seat.leaver) for seat in side)


def _sorted_sides(match: Result | Lineup, identify: Callable[[Any], int]) -> list[Any]:
    return sorted((place, _seats(side, identify)) for place, side in _placed_sides(match))


def _scores(match: Result | Lineup) -> Counter[Any]:
    return Counter(zip(match.placements, match.scores or (), strict=False))


def _deciding_scores(match: Result | Lineup) -> Counter[Any]:
    return Counter(zip(match.placements, match_score(match.sets or ()) or match.scores or (), strict=False))


def _elo_stats(match: Result) -> Counter[Any]:
    return Counter(
        (place, *map(seat.stats.value, ELO_STATS))
        for place, side in _placed_sides(match)
        for seat in side
        if seat.stats
    )


def _details_by_side(match: Result) -> list[Any]:
    sides = []
    for index, (place, side) in enumerate(_placed_sides(match)):
        seats = []
        for seat in side:
            party = sorted(mate.player for mate in side if seat.party and mate.party == seat.party)
            other_stats = seat.stats.others if seat.stats else None
            seats.append((seat.player, party, seat.character or "", sorted((other_stats or {}).items())))
        role = match.roles[index] if match.roles else ""
        sides.append((place, role, [points[index] for points in match.sets or ()], sorted(seats)))
    return sorted(sides)
