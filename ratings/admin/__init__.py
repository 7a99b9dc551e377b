from ratings.admin import corrections, matches, players, playlists

__all__ = ["corrections", "matches", "players", "playlists"]
