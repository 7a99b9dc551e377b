"""Importing these modules registers their pages with the admin."""

from ratings.admin import (
    corrections,
    deleting,
    flags,
    game_maps,
    jobs,
    matches,
    players,
    playlists,
    ratings,
    recording,
    seasons,
    webhooks,
)
