import signal
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import fill
from typing import Any

from django.core.management import CommandError
from django.db import connection
from tqdm import tqdm

from integrations import database
from integrations.audit import COMMAND_LINE
from integrations.commands import InstalledCommand, add_owner_arguments
from integrations.owners import find_owner
from playlists.lookup import find_playlist
from playlists.models import Playlist
from ratings.corrections.requesting import request_correction
from ratings.jobs.queue import cancel, enqueue
from ratings.ledger.replay import Progress, no_progress
from ratings.models import Correction, Job, Upload
from ratings.worker.running import run_to_completion

WIDTH = 100


class PlaylistCommand(InstalledCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_owner_arguments(parser)
        parser.add_argument("--playlist", metavar="ID", required=True)

    def run(self, *, org: str, app: str, server: str | None, playlist: str, **options: Any) -> None:
        self.run_on(find_playlist(find_owner(org=org, app=app, server=server).pk, playlist), **options)

    def run_on(self, playlist: Playlist, /, *args: Any, **options: Any) -> None:
        raise NotImplementedError


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Show a progress bar on standard error, once the work has taken a second."""
    with tqdm(desc=title, total=100, delay=1, mininterval=0.5, bar_format="{l_bar}{bar}| {elapsed}") as bar:

        def show(fraction: float) -> None:
            if int(fraction * 100) > bar.n:
                bar.update(int(fraction * 100) - bar.n)

        yield show
        show(1)


def apply_now(correction: Correction, title: str) -> Job:
    """Apply a correction in this process. Cancel it on an interrupt, or the next server to start would apply it."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        job, _ = request_correction(correction, actor=COMMAND_LINE)
        with progress_bar(title) as progress:
            return run_to_completion(job, progress)
    except KeyboardInterrupt:
        # The interrupt may have come in the middle of an SQL statement.
        connection.close()
        if correction.pk:
            queued = Job.objects.filter(corrections=correction.pk).first()
            if queued and not cancel(queued):
                return run_to_completion(Job.objects.get(pk=queued.pk), no_progress)
            with database.write():
                Upload.objects.filter(correction=correction.pk).delete()
        run_to_completion(enqueue(Job.Kind.SWEEP, owner_id=correction.owner_id), no_progress)
        raise CommandError("The command was interrupted, and nothing was changed.", returncode=130) from None
    finally:
        signal.signal(signal.SIGTERM, previous)


def bulleted(heading: str, items: list[str]) -> str:
    bullets = [fill(printable(item), WIDTH, initial_indent="- ", subsequent_indent="  ") for item in items]
    return "\n".join([heading, *bullets])


def printable(text: str) -> str:
    """Keep a user's text, such as a name, from sending commands to the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
