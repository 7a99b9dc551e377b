from argparse import ArgumentParser
from typing import Any

from integrations.audit import COMMAND_LINE, Topic, audit
from playlists.models import Playlist
from ratings.management.base import PlaylistCommand
from ratings.transfer.exports.exporting import FORMATS, export


class Command(PlaylistCommand):
    help = "Write a playlist's history to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--format", choices=FORMATS, default="jsonl", help="only jsonl has the whole history")

    def run_on(self, playlist: Playlist, /, **options: Any) -> None:
        audit(playlist, COMMAND_LINE, Topic.EXPORTS, f"Exported the matches of “{playlist.name}”.")
        for text in export(playlist, options["format"]):
            self.stdout.write(text, ending="")
