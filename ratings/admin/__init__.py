"""Importing these modules registers their pages with the admin."""

from ratings.admin import (
    audit_log,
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
