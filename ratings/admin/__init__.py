from ratings.admin import corrections, deleting, matches, players, playlists

__all__ = ["corrections", "deleting", "matches", "players", "playlists"]
