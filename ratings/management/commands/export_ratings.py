from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from integrations import database
from integrations.audit import COMMAND_LINE, Topic, audit
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.management.base import PlaylistCommand
from ratings.transfer.exports.tables import export_board


class Command(PlaylistCommand):
    help = "Write a playlist's board to standard output, as a CSV table that import_ratings can read."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--season", type=int, help="a closed season, whose final results are written if it has them"
        )

    def run_on(self, playlist: Playlist, /, *, season: int | None, **options: Any) -> None:
        if season is not None and not 1 <= season <= playlist.generation.season:
            raise CommandError(f"--season must be from 1 to {playlist.generation.season}.")
        audit(playlist, COMMAND_LINE, Topic.EXPORTS, f"Exported the ratings of “{playlist.name}”.")
        with database.snapshot():
            for text in export_board(playlists().get(pk=playlist.pk), season):
                self.stdout.write(text, ending="")
