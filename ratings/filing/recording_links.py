from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from integrations import database
from integrations.refusal import Refusal
from ratings.filing.manual_entry import FormToken, ManualMatch, record_match
from ratings.models import Correction, Entry, Recording, RecordingLink

UNDO_MINUTES = 10
LIMITS = [(20, timedelta(minutes=1), "a minute"), (1000, timedelta(days=1), "a day")]


def record_from_link(link: RecordingLink, typed: ManualMatch, form_token: FormToken) -> Entry:
    """Record a match, or raise a 429 if the link has reached one of its limits."""
    with database.owner_transaction(link.playlist.owner_id, exclusive=True):
        for most, period, period_name in LIMITS:
            if link.recordings.filter(at__gt=timezone.now() - period).count() >= most:
                message = f"This link records at most {most:,} matches {period_name}. Try again later."
                raise Refusal(429, "rate_limited", message)
        return record_match(link.playlist, typed, form_token, actor=link.actor, link=link)


def may_undo(recording: Recording) -> bool:
    """Return whether the link may still undo a match. It may not overrule a correction that staff have made."""
    is_recent = recording.at > timezone.now() - timedelta(minutes=UNDO_MINUTES)
    return is_recent and not requested_corrections(recording).exists()


def requested_corrections(recording: Recording) -> QuerySet[Correction]:
    return Correction.objects.filter(entry=recording.entry, job__isnull=False).exclude(kind=Correction.Kind.LATE)
