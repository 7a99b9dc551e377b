from datetime import timedelta

from django.db.models import QuerySet

from ratings.models import Job, RatingMove

MOVES_KEPT_FOR = timedelta(days=30)


def applied_together(job: Job) -> QuerySet[Job]:
    """Return the jobs that shared a finished job's rebuild, in order. The last holds the record of them all."""
    if job.kind != Job.Kind.REBUILD or not job.lease:
        return Job.objects.filter(pk=job.pk).order_by("id")
    return Job.objects.filter(owner=job.owner_id, lease=job.lease, state=Job.State.DONE).order_by("id")


def page_of_moves(job_id: int, after: tuple[int, int], limit: int) -> list[RatingMove]:
    moves = RatingMove.objects.filter(pk__gt=(job_id, *after), job_id=job_id, playlist__being_deleted=False)
    return list(moves.select_related("playlist", "player").order_by("playlist_id", "player_id")[:limit])
