from typing import Any

from playlists.models import Playlist
from ratings.corrections.kinds import Recompute
from ratings.management.base import PlaylistCommand, apply_now


class Command(PlaylistCommand):
    help = "Rebuild a playlist's ratings, histories and archives by replaying its ledger."

    def run_on(self, playlist: Playlist, /, **options: Any) -> None:
        apply_now(Recompute().draft(playlist), "Replaying")
        self.stdout.write(f"Recomputed {playlist.slug}.")
