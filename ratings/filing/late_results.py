from integrations import database
from integrations.models import Scope
from integrations.refusal import Refusal, invalid
from integrations.times import DAY_SECONDS, SECOND, microseconds
from playlists.models import Generation
from ratings.jobs.queue import enqueue
from ratings.ledger.open_season import OpenSeason
from ratings.ledger.rule_book import RuleBook
from ratings.models import Correction, Job

AHEAD_SECONDS = 300
BACK_DAYS = 7


def time_in_the_past(played_at: float, now: int) -> int | None:
    """Convert to microseconds. Return None, meaning now, if the sender's clock is a little ahead of ours."""
    at = microseconds(played_at)
    if at > now + AHEAD_SECONDS * SECOND:
        raise invalid("playedAt", f"is more than {AHEAD_SECONDS} s in the future")
    return at if at < now else None


def check_recent(at: int, now: int) -> None:
    if at < now - BACK_DAYS * DAY_SECONDS * SECOND:
        message = f"playedAt is more than {BACK_DAYS} days back, which takes the {Scope.RATING_MODERATE} scope."
        raise Refusal(403, "missing_scope", message)


def is_open_at(generation: Generation, rule_book: RuleBook, at: int) -> bool:
    """Return whether a match from before the watermark can be rated at once, if its players have no later entry.

    It cannot if a season has closed since, or would have closed with this match, or if a rebuild may be past it.
    """
    previous_close = OpenSeason(generation).previous_close
    return (
        (previous_close is None or previous_close <= at)
        and rule_book.boundary_after(at) > generation.horizon
        and not Generation.objects.filter(playlist=generation.playlist_id, id__gt=generation.pk).exists()
    )


def request_rating(*, owner_id: int, playlist_id: int, entry_id: int, actor: str) -> int:
    job = enqueue(Job.Kind.REBUILD, owner_id=owner_id)
    Correction.objects.create(
        kind=Correction.Kind.LATE,
        owner_id=owner_id,
        playlist_id=playlist_id,
        entry_id=entry_id,
        actor=actor,
        at=database.clock(),
        job=job,
    )
    return job.pk
