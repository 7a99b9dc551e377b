from ratings.admin import corrections, deleting, jobs, matches, players, playlists, ratings, recording, webhooks

__all__ = ["corrections", "deleting", "jobs", "matches", "players", "playlists", "ratings", "recording", "webhooks"]
