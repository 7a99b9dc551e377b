from ratings.admin import corrections, deleting, jobs, matches, players, playlists, ratings, recording

__all__ = ["corrections", "deleting", "jobs", "matches", "players", "playlists", "ratings", "recording"]
