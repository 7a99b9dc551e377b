"""Handing a drafted correction to the job queue, to be applied or only previewed."""

from django.db.models import Max, Q, QuerySet

from integrations import database
from integrations.refusal import Refusal, invalid
from playlists.lookup import playlists
from playlists.models import Playlist, RuleSet
from ratings.corrections.drafting import settle_newcomers
from ratings.corrections.imports import standing_imports
from ratings.corrections.merging import add_alias, aliases_if_all_are_merged
from ratings.jobs.queue import enqueue
from ratings.ledger.open_season import overdue_boundary
from ratings.ledger.watermark import advance_watermark
from ratings.models import Correction, Entry, Job, Player
from ratings.models.times import to_datetime

Kind = Correction.Kind


def request_correction(correction: Correction, *, actor: str, reason: str = "") -> tuple[Job, bool]:
    """Return its job, and whether that is one that an earlier request for the same thing made."""
    with database.owner_transaction(correction.owner_id, exclusive=True):
        if earlier := _earlier_job(correction):
            return earlier, True
        if correction.preview_id:
            _check_still_a_draft(correction)
        settle_newcomers(correction)
        correction.actor = actor
        correction.reason = reason or correction.reason
        # Dated now, not when its job runs: a match filed after this answer comes after it in the ledger.
        correction.at = advance_watermark(correction.playlist) if correction.playlist else database.clock()
        correction.latest_entry_id = Entry.objects.aggregate(latest=Max("id", default=0))["latest"]
        correction.job = enqueue(Job.Kind.REBUILD, owner_id=correction.owner_id)
        correction.save()
        return correction.job, False


def request_preview(correction: Correction, *, actor: str, reason: str) -> None:
    with database.write():
        if _earlier_job(correction):
            raise Refusal(409, "already_done", "This has already been asked for.")
        correction.actor, correction.reason, correction.at = actor, reason, database.clock()
        replaced = correction.preview_id
        correction.preview = enqueue(Job.Kind.PREVIEW, owner_id=correction.owner_id)
        correction.save()
        Job.objects.filter(pk=replaced or 0).delete()


def discard(draft: Correction) -> None:
    with database.owner_transaction(draft.owner_id, exclusive=True):
        if Correction.objects.filter(pk=draft.pk, job=None).delete()[0]:
            Job.objects.filter(pk=draft.preview_id or 0).delete()


def why_outdated(draft: Correction) -> str | None:
    """What has happened since its preview was asked for, that the person who read it could not know."""
    since = Correction.objects.filter(owner=draft.owner_id, job__isnull=False, added=0)
    # One that was still waiting then was not in the preview either.
    since = since.filter(Q(job__finished_at=None) | Q(job__finished_at__gt=to_datetime(draft.at)))
    since = since.exclude(kind__in=[Kind.LATE, Kind.CALENDAR]).exclude(job__state=Job.State.FAILED)
    if draft.playlist_id:
        since = since.filter(Q(playlist=draft.playlist_id) | Q(playlist=None))
        if RuleSet.objects.filter(playlist=draft.playlist_id, since__gt=draft.at).exists():
            return "The playlist's rules have changed since this preview."
    return "Another correction has been made since this preview." if since.exists() else None


def _check_still_a_draft(draft: Correction) -> None:
    if not Correction.objects.filter(pk=draft.pk).exists():
        raise Refusal(409, "discarded", "This draft has been discarded.")
    if why := why_outdated(draft):
        raise Refusal(409, "outdated", f"{why} Nothing was applied: preview it again.")


def _earlier_job(correction: Correction) -> Job | None:
    """Also refuses what the ledger, as it stands, rules out."""
    if correction.playlist_id and not playlists().filter(pk=correction.playlist_id).exists():
        raise Refusal(404, "no_playlist", "No playlist: it has been deleted.")
    if correction.pk and (job := _job_of(Correction.objects.filter(pk=correction.pk))):
        return job
    if correction.kind == Kind.CLOSE:
        return _earlier_close(correction)
    if correction.kind == Kind.UNDO and correction.playlist_id:
        if all(each.pk != correction.arguments["import"] for each in standing_imports(correction.playlist_id)):
            raise Refusal(409, "already_done", "This import has already been undone.")
    elif correction.kind == Kind.MERGE:
        return _earlier_merge(correction)
    return None


def _earlier_close(correction: Correction) -> Job | None:
    assert correction.playlist_id
    playlist = playlists().get(pk=correction.playlist_id)
    number = correction.arguments["season"]
    closes = Correction.objects.filter(playlist=playlist, kind=Kind.CLOSE, job__isnull=False, added=0)
    open_season = playlist.generation.season + closes.filter(job__finished_at=None).count()
    if number > open_season:
        raise Refusal(409, "season_not_open", f"Season {number} has not begun; the open season is {open_season}.")
    if number < open_season and (job := _job_of(closes.filter(arguments__season=number))):
        return job
    if number < open_season or overdue_boundary(playlist.generation, database.clock()):
        raise Refusal(409, "season_closed", f"Season {number} has already ended.")
    return None


def _earlier_merge(correction: Correction) -> Job | None:
    source, target = correction.arguments["from"], correction.arguments["into"]
    if source == target:
        raise invalid("into", "must be another key than from")
    same = Correction.objects.filter(kind=Kind.MERGE, player=source, arguments__into=target)
    if job := _job_of(same):
        return job
    if Player.objects.filter(id__in=(source, target), key=None).exists():
        raise Refusal(409, "player_erased", "One of the two players has been erased.")
    if not add_alias(correction.owner_id, aliases_if_all_are_merged(correction.owner_id), source, target):
        raise Refusal(409, "already_merged", "These two keys are already one player.")
    return None


def _job_of(corrections: QuerySet[Correction]) -> Job | None:
    return Job.objects.filter(corrections__in=corrections).exclude(state=Job.State.FAILED).order_by("id").last()


def record_recomputing(playlist: Playlist, job: Job, *, actor: str, reason: str, at: int) -> None:
    """Of one that nobody asked for, so that staff can tell why ratings moved."""
    Correction.objects.create(
        kind=Correction.Kind.RECOMPUTE,
        owner_id=playlist.owner_id,
        playlist=playlist,
        actor=actor,
        reason=reason,
        at=at,
        job=job,
    )
