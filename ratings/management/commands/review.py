from argparse import ArgumentParser
from typing import Any

import msgspec

from playlists.models import Playlist
from ratings.analysis.fair_play.health import Checkup
from ratings.analysis.fair_play.listing import WORST_FIRST, listed
from ratings.analysis.fair_play.reviewing import review
from ratings.management.base import PlaylistCommand, bulleted, progress_bar


class Command(PlaylistCommand):
    help = "Look over a playlist's whole history for abuse now, and print its open flags and its health."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print the flags and the health report as JSON")

    def run_on(self, playlist: Playlist, /, **options: Any) -> None:
        with progress_bar("Reviewing") as progress:
            review(playlist, progress, is_whole=True)
        flags = listed(list(playlist.flags.open().order_by(*WORST_FIRST)))
        health = Checkup(playlist).health()
        if options["json"]:
            self.stdout.write(msgspec.json.format(msgspec.json.encode({"flags": flags, "health": health}).decode()))
            return
        summaries = [f"{flag.id} ({flag.kind}): {flag.summary}" for flag in flags]
        self.stdout.write(bulleted("Flags:", summaries or ["No flag is open."]))
        self.stdout.write(bulleted("Health:", health.findings or ["Nothing stands out."]))
