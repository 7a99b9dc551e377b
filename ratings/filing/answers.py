"""What a lobby is told of a match that it has filed."""

from collections.abc import Mapping
from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType

from integrations.api.wire import Ignored, Shape, WriteAnswer
from ratings.engines import AnyEngine
from ratings.ledger.applying import UNRATED, ChangeRow
from ratings.models import Change
from ratings.queries.current import PlayerRating


class BoardStanding(Shape, gc=False):
    score: float
    division: str | None
    division_before: Annotated[str, Meta(description="That of their score before this match.")] | None
    provisional: bool


class Filed(WriteAnswer):
    ratings: dict[str, PlayerRating]
    changes: dict[str, float]
    standings: dict[str, BoardStanding]
    unrated: str | UnsetType = UNSET
    job: (
        Annotated[int, Meta(description="Rates a late result. Until it is done, `ratings` are without it.")] | UnsetType
    ) = UNSET
    ignored: Ignored | UnsetType = UNSET


def answer(
    engine: AnyEngine,
    ratings: dict[str, PlayerRating],
    changes: Mapping[str, ChangeRow | Change],
    job: int | None = None,
) -> Filed:
    """`ratings` are as they stand now, and `changes` what the match did, both by the key that was sent."""
    rules, moved, standings = engine.rules, {}, {}
    for key, now in ratings.items():
        score = score_before = engine.score(now.rating, now.deviation)
        if change := changes.get(key):
            moved[key] = change.rating - change.rating_before
            score_before = engine.score(change.rating_before, change.deviation_before)
        provisional = now.games < rules.placement_games
        standings[key] = BoardStanding(score, rules.division(score), rules.division(score_before), provisional)
    reasons = (msgspec.json.decode(each.figures)["unrated"] for each in changes.values() if each.kind == UNRATED)
    return Filed(ratings, moved, standings, UNSET if moved else next(reasons, UNSET), job or UNSET)
