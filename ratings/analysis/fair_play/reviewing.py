from collections.abc import Iterator
from datetime import timedelta

import msgspec
from django.db.models import Min
from django.utils import timezone

from integrations import database
from playlists.lookup import playlists
from playlists.models import BEGINNING_OF_TIME, Playlist
from ratings.analysis.fair_play.detecting import find_cases
from ratings.analysis.fair_play.flags import store_cases
from ratings.analysis.fair_play.health import Checkup
from ratings.analysis.fair_play.observed import Observed
from ratings.analysis.fair_play.observing import observe
from ratings.analysis.fair_play.runs import DAY, WEEK
from ratings.analysis.fair_play.weeks import WEEKS_KEPT, WeekCounter, start_of_week
from ratings.jobs.leases import Lease
from ratings.ledger.entries import Ledger, live_matches
from ratings.ledger.replay import Progress
from ratings.ledger.results import decode_result
from ratings.models import Flag, Review

# A review of new matches first reads at least this far back, since a run may have begun earlier.
CONTEXT_TIME = 28 * DAY
CONTEXT_SEATS = 20_000
# A playlist waits this long for each seat that was read, before its next review.
REST_PER_SEAT = timedelta(seconds=30) / 50_000
SEATS_PER_REPORT = 10_000
LEAST_REST = timedelta(minutes=1)


def review_is_due(playlist: Playlist) -> bool:
    last: Review = getattr(playlist, "review", None) or Review()
    is_corrected = last.changed_from is not None
    rest = REST_PER_SEAT * last.seats + (timedelta() if is_corrected else LEAST_REST)
    if last.reviewed_at and timezone.now() - rest < last.reviewed_at <= timezone.now():
        return False
    return is_corrected or live_matches(playlist.generation).filter(at__gt=last.through).exists()


def run_review(lease: Lease) -> None:
    arguments = lease.jobs[0].arguments
    if playlist := playlists().filter(pk=arguments["playlist"]).first():
        review(playlist, lease.report, is_whole=arguments.get("whole", False))


def review(playlist: Playlist, progress: Progress, *, is_whole: bool) -> None:
    """Review the whole history, or else the matches that are new or corrected since the last review."""
    with database.snapshot():
        ledger = Ledger.current(playlist)
        last = Review.objects.filter(playlist=playlist).first()
        latest = live_matches(ledger.generation).order_by("at").last()
        through = latest.at if latest else BEGINNING_OF_TIME
        since = start = BEGINNING_OF_TIME
        if last and not is_whole:
            since = last.through + 1 if last.changed_from is None else min(last.through + 1, last.changed_from)
            start = _start_of_context(ledger, since)
        expected = ledger.length(start - 1)

    counter = WeekCounter(playlist.rules)
    cases = find_cases(counter.counting(_reporting(observe(playlist.pk, start - 1, through), expected, progress)))

    with database.owner_transaction(playlist.owner_id, exclusive=False):
        now = playlists().filter(pk=playlist.pk).first()
        if now is None:
            return
        record, _ = Review.objects.select_for_update().get_or_create(playlist=playlist)
        # The detectors had seen too little to judge the runs at the start of the context.
        recent = [case for case in cases if start == BEGINNING_OF_TIME or case.steps[-1].at >= since - WEEK]
        store_cases(playlist.pk, playlist.owner_id, recent, rechecked_from=since)
        earlier_weeks = [week for week in record.weeks if week["start"] < start]
        record.weeks = [*earlier_weeks, *msgspec.to_builtins(list(counter.weeks))][-WEEKS_KEPT:]
        record.first_finding = Checkup(now, record).first_to_act_on()
        record.through = through
        record.seats = counter.seats
        record.reviewed_at = timezone.now()
        if now.generation_id == ledger.generation.pk:
            record.changed_from = None
        elif last is None:
            # A correction was published meanwhile, and had no row on which to note that.
            record.changed_from = BEGINNING_OF_TIME
        record.save()


def _start_of_context(ledger: Ledger, since: int) -> int:
    flags = Flag.objects.filter(playlist=ledger.generation.playlist_id, last_at__gte=since - WEEK)
    earliest = min(since, flags.aggregate(first=Min("first_at", default=since))["first"])
    before = live_matches(ledger.generation).filter(at__lt=earliest).order_by("-at")
    sizes = [len(decode_result(body).players()) for body in before.values_list("body", flat=True)[:20]]
    far_enough = before.values_list("at", flat=True)[CONTEXT_SEATS * len(sizes) // max(1, sum(sizes)) :].first()
    return BEGINNING_OF_TIME if far_enough is None else start_of_week(min(far_enough, earliest - CONTEXT_TIME))


def _reporting(matches: Iterator[Observed], expected: int, progress: Progress) -> Iterator[Observed]:
    seats = 0
    for count, match in enumerate(matches, 1):
        seats += len(match.seats)
        if seats >= SEATS_PER_REPORT:
            progress(min(1, count / max(1, expected)))
            seats = 0
        yield match
