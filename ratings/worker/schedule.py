"""Schedule the jobs that fall due with time. Every server looks, and a job's key lets only one schedule it."""

import logging

from django.db import InterfaceError, OperationalError

from integrations import database
from integrations.times import SECOND
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.analysis.fair_play.reviewing import review_is_due
from ratings.analysis.forecasts.refitting import refit_is_due
from ratings.analysis.tuning.jobs import schedule_tuning
from ratings.corrections.finalizing import finals_to_compare
from ratings.corrections.kinds import CalendarClose
from ratings.corrections.kinds.bans import end_bans
from ratings.jobs.queue import enqueue_once
from ratings.ledger.open_season import overdue_boundary
from ratings.models import Job

log = logging.getLogger("ladderkeep.jobs")

PRUNE_EVERY = 600 * SECOND
ANALYSE_AT_MOST_EVERY = 60 * SECOND


def schedule_due_jobs() -> None:
    now = database.clock()
    enqueue_once(f"prune {now // PRUNE_EVERY}", Job.Kind.PRUNE, owner_id=None)
    end_bans(now)
    period = now // ANALYSE_AT_MOST_EVERY
    every_playlist = (
        playlists().select_related("calibration", "review", "tuning").defer("review__weeks", "tuning__summary")
    )
    with_finals_to_compare = set(finals_to_compare().values_list("playlist", flat=True))
    for playlist in every_playlist:
        try:
            schedule_close(playlist, now)
            if refit_is_due(playlist):
                _schedule_analysis(playlist, Job.Kind.CALIBRATE, f"calibrate {playlist.pk} {period}")
            if review_is_due(playlist):
                _schedule_analysis(playlist, Job.Kind.REVIEW, f"review {playlist.pk} {playlist.generation_id} {period}")
            if playlist.pk in with_finals_to_compare:
                _schedule_analysis(playlist, Job.Kind.COMPARE, f"compare {playlist.pk} {period}")
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            # One playlist's trouble must not keep the seasons of those after it open.
            log.exception("Could not schedule a playlist's jobs", extra={"fields": {"playlist": playlist.pk}})
    schedule_tuning(every_playlist, now)


def schedule_close(playlist: Playlist, now: int) -> None:
    boundary = overdue_boundary(playlist.generation, now)
    if boundary is None:
        return
    with database.write():
        key = f"close {playlist.pk} {playlist.generation_id} {boundary}"
        if job := enqueue_once(key, Job.Kind.REBUILD, owner_id=playlist.owner_id):
            CalendarClose().draft(playlist, actor="the calendar", at=boundary, job=job).save()


def _schedule_analysis(playlist: Playlist, kind: Job.Kind, key: str) -> None:
    if not Job.objects.filter(finished_at=None, kind=kind, arguments__playlist=playlist.pk).exists():
        enqueue_once(key, kind, owner_id=playlist.owner_id, playlist=playlist.pk)
