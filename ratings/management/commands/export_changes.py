import re
from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from integrations import database
from integrations.audit import COMMAND_LINE, Topic, audit
from integrations.times import EARLIEST_SECONDS, SECOND, from_datetime, microseconds
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.management.base import PlaylistCommand
from ratings.transfer.exports.changes import export_changes


class Command(PlaylistCommand):
    help = "Write CSV with a row for each player in each match, with their rating before and after it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--since", metavar="TIME", help="start here: Unix seconds, or a time such as 2026-03-01")

    def run_on(self, playlist: Playlist, /, *, since: str | None, **options: Any) -> None:
        start = EARLIEST_SECONDS * SECOND if since is None else _time(since, playlist)
        audit(playlist, COMMAND_LINE, Topic.EXPORTS, f"Exported the rating changes of “{playlist.name}”.")
        with database.snapshot():
            for text in export_changes(playlists().get(pk=playlist.pk), start):
                self.stdout.write(text, ending="")


def _time(text: str, playlist: Playlist) -> int:
    """A time without a zone is in the playlist's."""
    if re.fullmatch(r"-?\d{1,11}(\.\d+)?", text):
        return microseconds(float(text))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise CommandError(f"--since is Unix seconds, or a time such as 2026-03-01T18:00, and not {text!r}.") from None
    return from_datetime(moment if moment.tzinfo else timezone.make_aware(moment, playlist.rules.zone))
