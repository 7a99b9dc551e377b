"""The answer that a lobby gets when it files a match."""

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
    division_before: Annotated[str, Meta(description="This was the player's division before this match.")] | None
    provisional: bool


class Filed(WriteAnswer):
    ratings: dict[str, PlayerRating]
    changes: dict[str, float]
    standings: dict[str, BoardStanding]
    unrated: str | UnsetType = UNSET
    job: Annotated[int, Meta(description="This job rates a late result, which `ratings` omit.")] | UnsetType = UNSET
    ignored: Ignored | UnsetType = UNSET


def answer(
    engine: AnyEngine,
    ratings: dict[str, PlayerRating],
    changes: Mapping[str, ChangeRow | Change],
    job: int | None = None,
) -> Filed:
    """Build the answer from the current ratings and the match's changes. Both use the player keys that were sent."""
    rules, moved, standings = engine.rules, {}, {}
    for key, now in ratings.items():
        score = score_before = engine.score(now.rating, now.deviation)
        if change := changes.get(key):
            moved[key] = change.rating - change.rating_before
            score_before = engine.score(change.rating_before, change.deviation_before)
        provisional = now.games < rules.placement_games
        standings[key] = BoardStanding(score, rules.division(score), rules.division(score_before), provisional)
    filed = Filed(ratings, moved, standings, job=job or UNSET)
    unrated = [change for change in changes.values() if change.kind == UNRATED]
    if unrated and not moved:
        filed.unrated = msgspec.json.decode(unrated[0].figures)["unrated"]
    return filed
