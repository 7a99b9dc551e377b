"""The part of an upgrade that comes after its migrations, and before anything is served.

A migration that changes how ratings are stored or worked out drops them, and marks each playlist `needs_replay`. The
transaction that publishes the new ratings clears the mark, so an interrupted upgrade continues at the next start.
"""

import logging
import time
from typing import Any

from integrations import database
from playlists.models import Playlist
from ratings.jobs.queue import enqueue
from ratings.ledger.replay import Progress
from ratings.models import Job
from ratings.worker.running import run_to_completion

log = logging.getLogger("ladderkeep.upgrade")

PROGRESS_SECONDS = 2


def replay_what_migrations_dropped(**signal: Any) -> None:
    waiting = list(Playlist.objects.filter(needs_replay=True, being_deleted=False).order_by("id"))
    for number, playlist in enumerate(waiting, 1):
        title = f"Upgrading {playlist.owner} / {playlist.slug}, {number} of {len(waiting)}"
        log.info(title)
        run_to_completion(_job_for(playlist), _logging_progress(title))
    if waiting:
        log.info("The upgrade is complete")


def _job_for(playlist: Playlist) -> Job:
    """A migration, or an interrupted upgrade, may have queued the job already."""
    with database.write():
        queued = Job.objects.filter(kind=Job.Kind.UPGRADE, finished_at=None, arguments__playlist=playlist.pk).first()
        return queued or enqueue(Job.Kind.UPGRADE, owner_id=playlist.owner_id, playlist=playlist.pk)


def _logging_progress(title: str) -> Progress:
    due = time.monotonic() + PROGRESS_SECONDS

    def report(fraction: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + PROGRESS_SECONDS
            log.info(f"{title}: {fraction:.0%}")

    return report
