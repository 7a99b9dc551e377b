from textwrap import fill
from typing import Any

from playlists.models import Playlist
from ratings.analysis.tuning.jobs import request_tuning
from ratings.management.base import WIDTH, PlaylistCommand, bulleted, progress_bar
from ratings.worker.running import run_to_completion


class Command(PlaylistCommand):
    help = "Fit a playlist's settings to its latest matches now, and adopt them if they prove to forecast better."

    def run_on(self, playlist: Playlist, /, **options: Any) -> None:
        with progress_bar("Tuning") as progress:
            outcome = run_to_completion(request_tuning(playlist), progress).result
        if not outcome["changes"]:
            self.stdout.write(fill(f"Nothing was changed. {outcome['reason']}", WIDTH))
            if playlist.rule_set.reason:
                self.stdout.write(fill(f"They come from an earlier fit. {playlist.rule_set.reason}", WIDTH))
            return
        paragraphs = [fill(outcome["reason"], WIDTH), bulleted("These apply from now on:", outcome["changes"])]
        if outcome["learned"]:
            paragraphs.append(bulleted("What these matches show:", outcome["learned"]))
        self.stdout.write("\n\n".join(paragraphs))
