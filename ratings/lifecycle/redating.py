from bisect import bisect_left

from django.db.models import BigIntegerField, Exists, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from integrations import database
from integrations.times import DAY_SECONDS, SECOND, to_datetime
from playlists.lookup import playlists
from playlists.models import Playlist, RuleSet
from ratings.corrections.kinds import Recompute
from ratings.corrections.rebuild.rebuilding import staging
from ratings.corrections.rebuild.sweeping import sweep
from ratings.jobs.leases import Lease
from ratings.models import (
    Calibration,
    Change,
    Correction,
    Entry,
    FinalSeason,
    Player,
    Recording,
    Review,
    Revision,
    Shift,
    Start,
    StruckSeat,
    Tuning,
    Webhook,
)

# If a date is no further ahead than this, it does no harm to wait for the clock.
TOLERANCE = 300 * SECOND
RAN_AHEAD = "The clock had run ahead. Entries dated in the future, now moved here in their order"


def playlists_ahead_of(now: int) -> QuerySet[Playlist]:
    later = Entry.objects.filter(playlist=OuterRef("pk"), at__gt=now + TOLERANCE)
    return playlists().filter(Q(watermark__gt=now + TOLERANCE) | Exists(later))


def redate(lease: Lease) -> None:
    """Re-date in one transaction, or a match that was filed meanwhile would again be dated in the future."""
    sweep(lease)
    with database.owner_transaction(lease.owner_id, exclusive=True):
        now = database.clock()
        ahead = list(playlists_ahead_of(now).filter(owner=lease.owner_id))
        with staging(lease) as stage:
            for playlist in ahead:
                moved = _bring_back(playlist, now)
                reason = f"{RAN_AHEAD}: {moved}."
                Recompute().draft(playlist, actor="the clock", reason=reason, at=now, job=lease.jobs[0]).save()
                stage.plan(playlist.pk).reach_back_to(now)
        _bring_back_owner(lease.owner_id, now)
        # These cannot wait for the sweep, since filing reads a player's latest time from every generation.
        Change.objects.filter(playlist__in=ahead, at__gt=now + TOLERANCE).delete()


def _bring_back(playlist: Playlist, now: int) -> int:
    entries = Entry.objects.filter(playlist=playlist)
    ahead = dict(entries.filter(at__gt=now).order_by("at", "id").values_list("id", "at"))
    old_times = list(ahead.values())
    for final in FinalSeason.objects.filter(playlist=playlist, at__gt=now):
        # Each of its times keeps its place among the entries.
        for name in ("previous_close", "opened_at", "closed_at", "at"):
            if (getattr(final, name) or now) > now:
                setattr(final, name, now + 1 + bisect_left(old_times, getattr(final, name)))
        final.save()
    Entry.objects.bulk_update((Entry(pk=pk, at=at) for at, pk in enumerate(ahead, now + 1)), ["at"], batch_size=200)
    watermark = now + len(ahead) + 1
    Playlist.objects.filter(pk=playlist.pk).update(watermark=watermark)
    RuleSet.objects.filter(playlist=playlist, since__gt=now).update(since=now)
    for trace in (Shift, StruckSeat, Start):
        trace.objects.filter(playlist=playlist, at__gt=now).update(at=now)
    Revision.objects.filter(playlist=playlist, moved_from__gt=now).update(moved_from=now)
    Recording.objects.filter(playlist=playlist, at__gt=to_datetime(now)).update(at=to_datetime(now))
    Calibration.objects.filter(playlist=playlist, through__gt=now).delete()
    Tuning.objects.filter(playlist=playlist, at__gt=now).update(at=now)
    # The next review starts afresh, and finds its open flags again.
    Review.objects.filter(playlist=playlist).delete()

    corrections = Correction.objects.filter(playlist=playlist, at__gt=now)
    corrections.filter(kind=Correction.Kind.CALENDAR).delete()
    # An export takes the time of an adjustment or a close from its record.
    its_entry = entries.filter(at__gt=now, correction=OuterRef("pk")).exclude(kind=Entry.Kind.MATCH).values("at")[:1]
    corrections.update(at=Coalesce(Subquery(its_entry), watermark, output_field=BigIntegerField()))
    return len(ahead)


def _bring_back_owner(owner_id: int, now: int) -> None:
    """Re-date the rows that belong to the owner as a whole. Events keep their times, which are part of their ids."""
    # A correction applies to the entries before it, so it must stay after those that were just moved.
    watermark = Playlist.objects.filter(owner=owner_id).aggregate(latest=Max("watermark", default=now))["latest"]
    latest = max(watermark, now)
    Correction.objects.filter(owner=owner_id, playlist=None, at__gt=latest).update(at=latest)
    Player.objects.filter(owner=owner_id, named_at__gt=now).update(named_at=now)
    # After a renewal, a webhook's old secret signs for one more day.
    tomorrow = now + DAY_SECONDS * SECOND
    Webhook.objects.filter(owner=owner_id, old_secret_until__gt=tomorrow).update(old_secret_until=tomorrow)
