"""Ratings as they stand, in the form that DotMatchmaker reads."""

from collections.abc import Collection

from msgspec import Struct

from integrations.database import Statement, as_json
from playlists.lookup import no_playlist
from playlists.models import stored_rules
from ratings.engines import engine_for

# What DotMatchmaker assumes of a player who is absent from an answer.
CLIENT_START_RATING = 1500

_PERSON = "coalesce(player.merged_into_id, player.id)"
# One statement, and so one generation: first the rules, then a row for each player whom we know.
_READ = Statement(f"""
    SELECT rule_set.settings_json, NULL, NULL, NULL, NULL, NULL, NULL, NULL
    FROM playlists_playlist playlist JOIN playlists_ruleset rule_set ON rule_set.id = playlist.rule_set_id
    WHERE playlist.owner_id = $1 AND playlist.slug = $2
    UNION ALL
    SELECT NULL, player.key, rating.rating, rating.deviation, rating.volatility, rating.games, rating.last_played,
           CASE WHEN rating.rating IS NULL THEN (
               SELECT 1 FROM ratings_clearedrating WHERE playlist_id = playlist.id AND player_id = {_PERSON}
           ) END
    FROM playlists_playlist playlist CROSS JOIN items($3) listed
    LOOK UP ratings_player player BY player.owner_id = $1 AND player.key = listed.value
    LOOK FOR ratings_rating rating BY rating.generation_id = playlist.generation_id AND rating.player_id = {_PERSON}
    WHERE playlist.owner_id = $1 AND playlist.slug = $2
""")


class PlayerRating(Struct, gc=False):
    rating: float
    deviation: float
    volatility: float
    games: int
    last_played: int


def current_ratings(*, owner_id: int, playlist: str, keys: Collection[str]) -> dict[str, PlayerRating]:
    """As stored, not aged. A player without one is absent, unless the client would then assume wrongly."""
    ratings, cleared, rules = {}, [], None
    for settings_json, key, rating, deviation, volatility, games, last_played, was_cleared in _READ(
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
