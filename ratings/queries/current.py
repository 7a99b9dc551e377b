"""Ratings as they stand, in the form that DotMatchmaker reads."""

from collections.abc import Collection

from msgspec import Struct

from integrations.database import as_json
from playlists.lookup import no_playlist
from playlists.models import stored_rules
from ratings.engines import engine_for
from ratings.ledger import sql

# What DotMatchmaker assumes of a player who is absent from an answer.
CLIENT_START_RATING = 1500


class PlayerRating(Struct, gc=False):
    rating: float
    deviation: float
    volatility: float
    games: int
    last_played: int


def current_ratings(*, owner_id: int, playlist: str, keys: Collection[str]) -> dict[str, PlayerRating]:
    """As stored, not aged. A player without one is absent, unless the client would then assume wrongly."""
    ratings, cleared, rules = {}, [], None
    for settings_json, key, rating, deviation, volatility, games, last_played, was_cleared in sql.READ_RATINGS(
        owner_id, playlist, as_json(keys)
    ):
        if rating is not None:
            ratings[key] = PlayerRating(rating, deviation, volatility, games, last_played)
        elif was_cleared:
            cleared.append(key)
        elif settings_json:
            rules = stored_rules(settings_json)
    if rules is None:
        raise no_playlist(playlist)
    start = engine_for(rules).newcomer()
    for key in cleared if start.rating == CLIENT_START_RATING else keys:
        ratings.setdefault(key, PlayerRating(start.rating, start.deviation, start.volatility, 0, 0))
    return ratings
