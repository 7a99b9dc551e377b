from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from integrations.audit import COMMAND_LINE, Topic, audit
from playlists.models import Playlist
from ratings.lifecycle.deleting import request_playlist_deletion
from ratings.management.base import PlaylistCommand, progress_bar
from ratings.worker.running import run_to_completion


class Command(PlaylistCommand):
    help = "Permanently delete a playlist with its matches, ratings and seasons."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--yes", action="store_true", help="confirm that it cannot be undone")

    def run_on(self, playlist: Playlist, /, *, yes: bool, **options: Any) -> None:
        if not yes:
            raise CommandError(
                f"This deletes {playlist.slug} forever. Keep a copy with export_matches, then add --yes."
            )
        audit(playlist, COMMAND_LINE, Topic.DELETIONS, f"Deleted the playlist “{playlist}”.")
        with progress_bar("Deleting") as progress:
            run_to_completion(request_playlist_deletion(playlist), progress)
        self.stdout.write(f"Deleted {playlist.slug}.")
