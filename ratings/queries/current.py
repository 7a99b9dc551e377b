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
    for text, rating, deviation, volatility, games, last_played in sql.READ_RATINGS(owner_id, playlist, as_json(keys)):
        if rating is not None:
            ratings[text] = PlayerRating(rating, deviation, volatility, games, last_played)
        elif games == sql.CLEARED_ROW:
            cleared.append(text)
        elif games == sql.RULES_ROW:
            rules = stored_rules(text)
    if rules is None:
        raise no_playlist(playlist)
    start = engine_for(rules).newcomer()
    for key in cleared if start.rating == CLIENT_START_RATING else keys:
        ratings.setdefault(key, PlayerRating(start.rating, start.deviation, start.volatility, 0, 0))
    return ratings
