"""What the commands that work on one playlist share."""

import signal
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import CommandError
from django.db import connection
from tqdm import tqdm

from integrations import database
from integrations.commands import InstalledCommand, add_owner_arguments
from integrations.owners import find_owner
from playlists.lookup import find_playlist
from playlists.models import Playlist
from ratings.corrections.requesting import request_correction
from ratings.jobs.queue import cancel, enqueue
from ratings.ledger.replay import Progress, no_progress
from ratings.models import Correction, Job, Upload
from ratings.worker.running import run_to_completion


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
    """On standard error, and only for work that takes a while."""
    with tqdm(desc=title, total=100, delay=1, mininterval=0.5, bar_format="{l_bar}{bar}| {elapsed}") as bar:

        def show(fraction: float) -> None:
            if int(fraction * 100) > bar.n:
                bar.update(int(fraction * 100) - bar.n)

        yield show
        show(1)


def apply_now(correction: Correction, title: str) -> Job:
    """If it is interrupted it is withdrawn, or the next server would apply it."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        job, _ = request_correction(correction, actor="the command line")
        with progress_bar(title) as progress:
            return run_to_completion(job, progress)
    except KeyboardInterrupt:
        # It may have come in the middle of a statement.
        connection.close()
        asked = Job.objects.filter(corrections=correction.pk or 0).first()
        if asked and not cancel(asked):
            return run_to_completion(Job.objects.get(pk=asked.pk), no_progress)
        with database.write():
            Upload.objects.filter(correction=correction.pk or 0).delete()
        run_to_completion(enqueue(Job.Kind.SWEEP, owner_id=correction.owner_id), no_progress)
        raise CommandError("Interrupted, and nothing was changed.", returncode=130) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
