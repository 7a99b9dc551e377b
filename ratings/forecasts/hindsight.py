"""Walking a ledger, forecasting each match from the ones before it and only then rating it."""

from collections.abc import Iterator
from itertools import combinations
from math import fsum, log

from ratings.engines import AnyEngine
from ratings.engines.base import MIN_SIDE_SIZE, Result, Skill, Skills
from ratings.forecasts.calibration import Pair
from ratings.ledger.applying import why_nobody_is_rated
from ratings.ledger.reading import Ledger
from ratings.ledger.replay import MATCH, Replay
from ratings.ledger.results import decode_result, with_aliases
from ratings.models.times import NEVER, SECOND


def raw_forecasts(ledger: Ledger, through: int = NEVER) -> Iterator[list[Pair]]:
    """For each match in turn, its pairs of sides with different placements. An unrated match has none."""
    replay = Replay(ledger, horizon=through)
    for entry in ledger.entries(through=through):
        if entry.kind == MATCH:
            replay.advance_to(entry.at)
            _, engine = ledger.rule_book.applied_to(entry.rule_set_id)
            result = with_aliases(decode_result(entry.body), ledger.aliases)
            unrated = why_nobody_is_rated(engine, result, len(set(result.players())))
            yield [] if unrated else decided_pairs(engine, result, replay.standings, entry.at // SECOND)
        replay.apply(entry)


def decided_pairs(engine: AnyEngine, result: Result, skills: Skills, now: int) -> list[Pair]:
    newcomer: Skill = engine.newcomer()
    sides = sorted(
        (
            (
                place,
                engine.strength([skills.get(seat.player, newcomer) for seat in side], now),
                log(max(MIN_SIDE_SIZE, fsum([seat.participation for seat in side]))),
            )
            for place, side in zip(result.placements, result.sides, strict=True)
        ),
        key=lambda side: side[0],
    )
    return [
        Pair(engine.log_odds(ahead, behind), ahead_size - behind_size)
        for (ahead_place, ahead, ahead_size), (behind_place, behind, behind_size) in combinations(sides, 2)
        if ahead_place != behind_place
    ]
