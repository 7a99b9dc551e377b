from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db.models import Q
from msgspec import Struct

from integrations.database import as_json
from playlists.lookup import find_playlist, no_playlist
from playlists.models import Playlist, stored_rules
from ratings.engines import engine_for
from ratings.engines.base import Elsewhere
from ratings.ledger import sql
from ratings.ledger.applying import Position, newcomer
from ratings.ledger.roster import look_up
from ratings.ledger.starts import ratings_elsewhere, stored_starts
from ratings.ledger.storage import read_standings
from ratings.models import Player
from ratings.models.standings import Standing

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
        for key, elsewhere in starts_by_key(find_playlist(owner_id, playlist), newcomers).items():
            start = engine.newcomer(elsewhere)
            ratings[key] = PlayerRating(start.rating, start.deviation, start.volatility, 0, 0)
    start = engine.newcomer()
    must_be_listed = cleared if start.rating == CLIENT_START_RATING else keys
    for key in must_be_listed:
        ratings.setdefault(key, PlayerRating(start.rating, start.deviation, start.volatility, 0, 0))
    return CurrentRatings(ratings, sorted(banned))


def starts_by_key(playlist: Playlist, newcomers: Collection[str]) -> dict[str, Elsewhere]:
    """Return the starts of those who would start from their rating on another playlist."""
    source = engine_for(playlist.rules).starts_from
    if not (source and newcomers):
        return {}
    roster = look_up(playlist.owner_id, newcomers)
    people = {roster.ids[key]: roster.person(key) for key in roster.ids}
    starts = ratings_elsewhere(playlist.owner_id, source, people)
    starts |= {
        player: row.elsewhere for player, row in stored_starts(playlist.pk, playlist.generation_id, people).items()
    }
    return {key: starts[player] for key, player in roster.ids.items() if player in starts}


def standings_by_key(playlist: Playlist, keys: Collection[str], people: Mapping[str, int]) -> dict[str, Standing]:
    """Return each key's standing, or the one that it would start from. `people` has the ids of the known keys."""
    stored, _ = read_standings(playlist.pk, playlist.generation_id, list(people.values()))
    starts = starts_by_key(playlist, [key for key, person in people.items() if person not in stored])
    engine = engine_for(playlist.rules)
    position = Position(playlist.pk, playlist.generation_id, 0, 0, playlist.generation.season)
    standings = {}
    for key in keys:
        person = people.get(key, 0)
        standings[key] = stored.get(person) or newcomer(engine, person, position, starts.get(key))
    return standings


def banned_among(owner_id: int, keys: Collection[str]) -> list[str]:
    is_banned = Q(merged_into=None, banned=True) | Q(merged_into__banned=True)
    return sorted(player.handle for player in Player.objects.filter(is_banned, owner=owner_id, key__in=keys))
