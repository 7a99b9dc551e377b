"""The part of an upgrade that comes after its migrations, and before anything is served.

A migration that changes how ratings are stored or worked out drops them, and marks each playlist `needs_replay`. The
mark goes in the transaction that publishes the new ones, so an upgrade that is cut off goes on at the next start.
"""

import logging
import time
from typing import Any

from integrations import database
from playlists.models import Playlist
from ratings.corrections.requesting import record_recomputing
from ratings.jobs.queue import enqueue
from ratings.ledger.replay import Progress
from ratings.ledger.rule_book import RuleBook
from ratings.models import Job
from ratings.worker.running import run_to_completion

log = logging.getLogger("ladderkeep.upgrade")

PROGRESS_SECONDS = 2
SQUISH_NOTICE = "has a squish, and is recomputed under the corrected rule: its ratings may change"


def replay_what_migrations_dropped(**signal: Any) -> None:
    waiting = list(Playlist.objects.filter(needs_replay=True, being_deleted=False).order_by("id"))
    for number, playlist in enumerate(waiting, 1):
        name = f"{playlist.owner} / {playlist.slug}"
        title = f"Upgrading {name}, {number} of {len(waiting)}"
        log.info(title)
        has_squish = any(each.rules.season_reset == "squish" for each in RuleBook.of(playlist.generation).rule_sets)
        if has_squish:
            log.warning(f"{name} {SQUISH_NOTICE}")
        run_to_completion(_job_for(playlist, has_squish), _logging_progress(title))
    if waiting:
        log.info("The upgrade is complete")


def _job_for(playlist: Playlist, has_squish: bool) -> Job:
    with database.write():
        cut_off = Job.objects.filter(kind=Job.Kind.UPGRADE, finished_at=None, arguments__playlist=playlist.pk).first()
        if cut_off:
            return cut_off
        job = enqueue(Job.Kind.UPGRADE, owner_id=playlist.owner_id, playlist=playlist.pk)
        if has_squish:
            reason = f"The playlist {SQUISH_NOTICE}."
            record_recomputing(playlist, job, actor="the upgrade", reason=reason, at=database.clock())
        return job


def _logging_progress(title: str) -> Progress:
    due = time.monotonic() + PROGRESS_SECONDS

    def report(fraction: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + PROGRESS_SECONDS
            log.info(f"{title}: {fraction:.0%}")

    return report
