from datetime import datetime, timedelta

from axes.handlers.database import AxesDatabaseHandler
from django.contrib.sessions.backends.db import SessionStore
from django.db.models import Q
from django.utils import timezone

from integrations import database
from integrations.api.nonces import prune_nonces
from integrations.api.refusal_log import prune_refusals
from integrations.audit import prune_audit_log
from integrations.models import Invitation, OrganizationUsage
from integrations.times import DAY_SECONDS, from_datetime
from ratings.connectors.matchzy.tracking import prune_maps
from ratings.events.numbering import prune_events
from ratings.jobs.leases import BACK_IN_QUEUE, Lease
from ratings.models import Correction, Job, RatingMove, Upload
from ratings.queries.moves import MOVES_KEPT_FOR

DRAFTS_KEPT_FOR = timedelta(days=1)
JOBS_KEPT_FOR = timedelta(days=7)
# The Health page shows the latest, and a playlist that is played on gets a new one each month.
EVALUATIONS_KEPT_FOR = timedelta(days=90)
INVITATIONS_KEPT_FOR = timedelta(days=30)
USAGE_DAYS = 30


def prune(lease: Lease) -> None:
    prune_nonces()
    prune_refusals()
    prune_audit_log()
    now = timezone.now()
    with database.write():
        Invitation.objects.filter(created_at__lt=now - INVITATIONS_KEPT_FOR).delete()
        OrganizationUsage.objects.filter(day__lt=now.timestamp() // DAY_SECONDS - USAGE_DAYS).delete()
        SessionStore.clear_expired()
        AxesDatabaseHandler().clean_expired_user_attempts()
        Correction.objects.filter(job=None, at__lt=from_datetime(now - DRAFTS_KEPT_FOR)).delete()
        Upload.objects.filter(correction__job__finished_at__isnull=False).delete()
        # A late result was acknowledged, and a deletion has begun, so neither may stay undone.
        owed = Q(kind__in=(Job.Kind.DELETE, Job.Kind.FLUSH)) | Q(corrections__kind=Correction.Kind.LATE)
        Job.objects.filter(owed, state=Job.State.FAILED).update(**BACK_IN_QUEUE, finished_at=None, error="", attempts=0)
        # A hidden owner may be in the middle of a restore, which brings its jobs before their corrections.
        old_jobs = Job.objects.filter(finished_at__lt=now - JOBS_KEPT_FOR).exclude(owner__being_deleted=True)
        old_jobs = old_jobs.exclude(kind=Job.Kind.EVALUATE, finished_at__gte=now - EVALUATIONS_KEPT_FOR)
        # A correction's job and its preview are part of its record.
        previews = Correction.objects.filter(preview__isnull=False).values("preview")
        old_jobs.filter(corrections=None).exclude(id__in=previews).delete()
        # Free the key of a scheduled run that failed, so that the run is tried again.
        Job.objects.filter(state=Job.State.FAILED, key__isnull=False).update(key=None)
    _prune_moves(now)
    prune_maps()
    prune_events()
    database.gather_statistics()


def _prune_moves(now: datetime) -> None:
    oldest = Job.objects.filter(created_at__gte=now - MOVES_KEPT_FOR).order_by("created_at").first()
    if oldest:
        database.delete_in_chunks(RatingMove.objects.filter(job_id__lt=oldest.pk))
