from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Q
from msgspec import Struct

from integrations.database import as_json
from playlists.lookup import find_playlist, no_playlist
from playlists.models import Playlist, stored_rules
from ratings.engines import engine_for
from ratings.engines.base import Skill
from ratings.ledger import sql
from ratings.ledger.roster import look_up
from ratings.ledger.starts import ratings_elsewhere, stored_starts
from ratings.models import Player

# DotMatchmaker assumes this rating for a player who is missing from a response.
CLIENT_START_RATING = 1500


class PlayerRating(Struct, gc=False):
    rating: float
    deviation: float
    volatility: float
    games: int
    last_played: int


class CurrentRatings(NamedTuple):
    ratings: dict[str, PlayerRating]
    banned: list[str]


def current_ratings(*, owner_id: int, playlist: str, keys: Collection[str]) -> CurrentRatings:
    """Return the players' stored ratings, with no allowance for the time since they last played.

    A player who has no rating is left out, unless the client would then assume a wrong one: either its own starting
    rating, or a rating that it remembers and that a correction has cleared.
    """
    ratings = {}
    cleared = []
    banned = set()
    rules = None
    rows = sql.READ_RATINGS(owner_id, playlist, as_json(keys))
    for kind, text, rating, deviation, volatility, games, last_played, is_banned in rows:
        if is_banned:
            banned.add(text)
        if kind == "rated":
            ratings[text] = PlayerRating(rating, deviation, volatility, games, last_played)
        elif kind == "cleared":
            cleared.append(text)
        elif kind == "rules":
            rules = stored_rules(text)
    if rules is None:
        raise no_playlist(playlist)
    engine = engine_for(rules)
    if engine.starts_from and (newcomers := [key for key in keys if key not in ratings]):
        for key, start in starts_by_key(find_playlist(owner_id, playlist), newcomers).items():
            ratings[key] = PlayerRating(start.rating, start.deviation, start.volatility, 0, 0)
    start = engine.newcomer()
    must_be_listed = cleared if start.rating == CLIENT_START_RATING else keys
    for key in must_be_listed:
        ratings.setdefault(key, PlayerRating(start.rating, start.deviation, start.volatility, 0, 0))
    return CurrentRatings(ratings, sorted(banned))


def starts_by_key(playlist: Playlist, newcomers: Collection[str]) -> dict[str, Skill]:
    """Return the skills of those who would start from their rating on another playlist."""
    engine = engine_for(playlist.rules)
    if not (engine.starts_from and newcomers):
        return {}
    roster = look_up(playlist.owner_id, newcomers)
    people = {roster.ids[key]: roster.person(key) for key in roster.ids}
    starts = ratings_elsewhere(playlist.owner_id, engine.starts_from, people)
    starts |= {
        player: row.elsewhere for player, row in stored_starts(playlist.pk, playlist.generation_id, people).items()
    }
    return {key: engine.newcomer(starts[player]) for key, player in roster.ids.items() if player in starts}


def banned_among(owner_id: int, keys: Collection[str]) -> list[str]:
    is_banned = Q(merged_into=None, banned=True) | Q(merged_into__banned=True)
    return sorted(player.handle for player in Player.objects.filter(is_banned, owner=owner_id, key__in=keys))
