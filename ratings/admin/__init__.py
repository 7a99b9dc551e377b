from ratings.admin import (
    corrections,
    deleting,
    game_maps,
    jobs,
    matches,
    players,
    playlists,
    ratings,
    recording,
    webhooks,
)

__all__ = [
    "corrections",
    "deleting",
    "game_maps",
    "jobs",
    "matches",
    "players",
    "playlists",
    "ratings",
    "recording",
    "webhooks",
]
