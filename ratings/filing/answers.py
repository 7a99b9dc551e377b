from collections.abc import Mapping
from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType

from integrations.api.wire import Ignored, PublicId, Shape, WriteAnswer
from playlists.models import Playlist
from playlists.rules import Rules
from ratings.ledger.applying import UNRATED
from ratings.ledger.placement import GamesToPlace, games_to_place
from ratings.models.standings import ChangeRow, Standing
from ratings.queries.current import PlayerRating, current_ratings, standings_by_key


class BoardStanding(Shape, gc=False):
    public_id: PublicId
    score: Annotated[float, Meta(description="This is the player's score or rank points, after this match.")]
    score_before: Annotated[float, Meta(description="This was the player's score before this match.")]
    division: str | None
    division_before: Annotated[str, Meta(description="This was the player's division before this match.")] | None
    provisional: bool
    games_to_place: GamesToPlace


class Filed(WriteAnswer):
    ratings: dict[str, PlayerRating]
    changes: dict[str, float]
    standings: dict[str, BoardStanding]
    unrated: str | UnsetType = UNSET
    job: Annotated[int, Meta(description="The result was late. This job will rate it.")] | UnsetType = UNSET
    ignored: Ignored | UnsetType = UNSET


def answer(
    rules: Rules,
    season: int,
    standings: Mapping[str, Standing],
    changes: Mapping[str, ChangeRow],
    public_ids: Mapping[str, str],
    job: int | None = None,
) -> Filed:
    """Build the answer from the current standings and the match's changes. All use the player keys that were sent."""
    ratings = {}
    moved = {}
    on_the_board = {}
    for key, now in standings.items():
        ratings[key] = PlayerRating(now.rating, now.deviation, now.volatility, now.games, now.last_played)
        if change := changes.get(key):
            moved[key] = change.rating - change.rating_before
            on_the_board[key] = _after_the_match(rules, change, public_ids[key])
        else:
            division = rules.division(now.score, now.held)
            needed = games_to_place(rules, now, season)
            on_the_board[key] = BoardStanding(
                public_ids[key], now.score, now.score, division, division, needed > 0, needed
            )
    filed = Filed(ratings, moved, on_the_board, job=job or UNSET)
    unrated = [change for change in changes.values() if change.kind == UNRATED]
    if unrated and not moved:
        filed.unrated = msgspec.json.decode(unrated[0].figures)["unrated"]
    return filed


def _after_the_match(rules: Rules, change: ChangeRow, public_id: str) -> BoardStanding:
    """Describe the match's own effect, even if it is sent again after the player's later matches."""
    divisions = rules.division(change.score, change.held), rules.division(change.score_before, change.held_before)
    needed = games_to_place(rules, change, change.season)
    return BoardStanding(public_id, change.score, change.score_before, *divisions, needed > 0, needed)


def current_standings(playlist: Playlist, people: Mapping[str, int]) -> dict[str, Standing]:
    """Return a standing for each of these keys that `rating/players` would answer. `people` has their ids."""
    answered = current_ratings(owner_id=playlist.owner_id, playlist=playlist.slug, keys=list(people)).ratings
    return standings_by_key(playlist, answered, {key: people[key] for key in answered})
