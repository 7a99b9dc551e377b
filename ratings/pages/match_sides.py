from typing import Any

from ratings.engines import AnyEngine, engine_for
from ratings.engines.base import Skill, outcome_of
from ratings.forecasts.predicting import odds
from ratings.pages.sentences import why
from ratings.queries.matches import MatchRecord, Part


def match_sides(record: MatchRecord) -> list[dict[str, Any]]:
    """In finishing order, each with its chance beforehand and a sentence for each player."""
    result = record.result
    chances = _chances(record)
    sides = []
    for index, parts in enumerate(record.sides):
        place = result.placements[index]
        others = result.placements[:index] + result.placements[index + 1 :]
        sides.append(
            {
                "position": 1 + sum(other < place for other in others),
                "outcome": outcome_of(index, result.placements),
                "score": result.scores[index] if result.scores else None,
                "chance": chances[index] if chances else None,
                "players": [
                    (part, why(part.change.kind, part.change.delta, part.figures, place, others) if part.change else "")
                    for part in parts
                ],
            }
        )
    return sorted(sides, key=lambda side: side["position"])


def _chances(record: MatchRecord) -> list[float] | None:
    """The model's own forecast, from the stored befores: today's calibration has seen this match's result."""
    if record.why_unrated:
        return None
    engine = engine_for(record.rule_set.rules)
    # At time 0 nobody ages further, and a rated player's figures hold the deviation as it was aged.
    return odds(engine, [engine.strength([_before(engine, part) for part in side], 0) for side in record.sides]).win


def _before(engine: AnyEngine, part: Part) -> Skill:
    assert part.change
    deviation = part.figures.get("deviation", part.change.deviation_before)
    return Skill(part.change.rating_before, deviation, engine.start_volatility)
