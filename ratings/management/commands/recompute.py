from typing import Any

from playlists.models import Playlist
from ratings.corrections.drafting import draft
from ratings.management.base import PlaylistCommand, apply_now
from ratings.models import Correction


class Command(PlaylistCommand):
    help = "Rebuild a playlist's ratings, histories and archives by replaying its ledger."

    def run_on(self, playlist: Playlist, /, **options: Any) -> None:
        apply_now(draft(Correction.Kind.RECOMPUTE, playlist), "Replaying")
        self.stdout.write(f"Recomputed {playlist.slug}.")
