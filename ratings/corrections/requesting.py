from django.db.models import Q
from msgspec.structs import replace

from integrations import database, limits
from integrations.audit import Topic, audit
from integrations.refusal import Refusal, UserError
from integrations.times import to_datetime
from playlists.lookup import playlists
from playlists.models import RuleSet
from ratings.corrections.kinds import kind_of
from ratings.corrections.moves import forget_moves, write_moves
from ratings.corrections.previews import Preview
from ratings.jobs.leases import Lease
from ratings.jobs.queue import enqueue
from ratings.ledger.entries import latest_entry_id
from ratings.ledger.watermark import advance_watermark
from ratings.models import Correction, Flag, Job


def request_correction(correction: Correction, *, actor: str, reason: str = "") -> tuple[Job, bool]:
    """Return the correction's job, and whether an earlier request for the same thing had already made it."""
    with database.owner_transaction(correction.owner_id, exclusive=True):
        if earlier := _earlier_job(correction):
            return earlier, True
        if correction.preview_id:
            _check_still_a_draft(correction)
        kind_of(correction).on_request(correction)
        if correction.preview:
            kind_of(correction).outcome_type.of(correction.preview).without_the_file().store_in(correction.preview)
        correction.actor = actor
        correction.reason = reason or correction.reason
        # It is dated now and not when its job runs, so a match that is filed after this answer comes after it.
        correction.at = advance_watermark(correction.playlist) if correction.playlist else database.clock()
        correction.latest_entry_id = latest_entry_id()
        correction.job = enqueue(kind_of(correction).job_kind, owner_id=correction.owner_id)
        correction.save()
        audit_correction(correction)
        # A ban concerns one player. The others in the flag, and its matches, may still need a decision.
        if correction.flag_id and correction.kind != Correction.Kind.BAN:
            state = Flag.State.DISMISSED if correction.kind == Correction.Kind.RESTORE else Flag.State.CONFIRMED
            Flag.objects.filter(pk=correction.flag_id).resolve(state, actor, correction.reason)
        return correction.job, False


def audit_correction(correction: Correction) -> None:
    """Log a correction. Its reason is left out, because that may name a player. The correction's own page has it."""
    where = f"the playlist “{correction.playlist.name}”" if correction.playlist else correction.owner
    text = f"Correction {correction.pk}, on {where}: {correction}."
    audit(correction, correction.actor, Topic.CORRECTIONS, text, player_id=correction.player_id)


def request_preview(correction: Correction, *, actor: str, reason: str) -> None:
    with database.write():
        if _earlier_job(correction):
            raise Refusal(409, "already_done", "This has already been asked for.")
        drafts = Correction.objects.filter(owner=correction.owner_id, job=None).exclude(pk=correction.pk)
        if drafts.count() >= limits.MAX_DRAFTS:
            raise UserError(f"An app or a server has at most {limits.MAX_DRAFTS} drafts. Apply or discard some first.")
        correction.actor = actor
        correction.reason = reason
        replace_preview(correction)


def replace_preview(draft: Correction) -> None:
    replaced = draft.preview_id
    draft.at = database.clock()
    draft.preview = enqueue(Job.Kind.PREVIEW, owner_id=draft.owner_id)
    draft.save()
    if replaced:
        Job.objects.filter(pk=replaced).delete()


def request_dry_run(correction: Correction) -> Job:
    """Queue a job that lists what a correction would change. The job holds the correction, which is never saved."""
    with database.write():
        if _earlier_job(correction):
            raise Refusal(409, "already_done", "This has already been asked for.")
        fields = {name: getattr(correction, name) for name in ("kind", "arguments", "entry_id", "player_id")}
        where = {"playlist": correction.playlist_id} if correction.playlist_id else {}
        return enqueue(Job.Kind.PREVIEW, owner_id=correction.owner_id, correction=fields, **where)


def run_preview(lease: Lease) -> None:
    """Preview a draft, or the correction that a dry run's job holds. Only a dry run lists every move."""
    [job] = lease.jobs
    unsaved = job.arguments.get("correction")
    forget_moves(lease)
    with database.snapshot():
        if unsaved:
            correction = Correction(
                **unsaved, owner=job.owner, playlist_id=job.arguments.get("playlist"), at=database.clock()
            )
        else:
            correction = Correction.objects.get(preview=job)
        preview = Preview(lease.owner_id, lease.report, lists_moves=bool(unsaved))
        lease.results[job.pk] = kind_of(correction).preview(correction, preview)
    for chunk in database.in_batches(preview.moves, database.CHUNK_ROWS):
        with database.write():
            lease.check()
            write_moves([replace(move, job_id=job.pk) for move in chunk])
        database.let_others_write()
    with database.write():
        # An amendment's tags could name a player who is later erased.
        lease.held().update(arguments={"playlist": correction.playlist_id})
        lease.finish()


def discard(draft: Correction) -> None:
    with database.owner_transaction(draft.owner_id, exclusive=True):
        deleted, _ = Correction.objects.filter(pk=draft.pk, job=None).delete()
        if deleted and draft.preview_id:
            Job.objects.filter(pk=draft.preview_id).delete()


def why_outdated(draft: Correction) -> str | None:
    """Say what has happened since the draft's preview was asked for, which its reader could not know."""
    since = Correction.objects.requested().filter(owner=draft.owner_id)
    # A correction that was still waiting at that time was not in the preview either.
    since = since.filter(Q(job__finished_at=None) | Q(job__finished_at__gt=to_datetime(draft.at)))
    since = since.exclude(kind__in=[Correction.Kind.LATE, Correction.Kind.CALENDAR, Correction.Kind.FINALIZE])
    if draft.playlist_id:
        since = since.filter(Q(playlist=draft.playlist_id) | Q(playlist=None))
        if RuleSet.objects.filter(playlist=draft.playlist_id, since__gt=draft.at).exists():
            return "The playlist's rules have changed since this preview."
    return "Another correction has been made since this preview." if since.exists() else None


def _check_still_a_draft(draft: Correction) -> None:
    stored = Correction.objects.filter(pk=draft.pk).first()
    if stored is None:
        raise Refusal(409, "discarded", "This draft has been discarded.")
    # A review may have deleted its flag since the draft was read.
    draft.flag_id = stored.flag_id
    if why := why_outdated(draft):
        raise Refusal(409, "outdated", f"{why} Nothing was applied: preview it again.")


def _earlier_job(correction: Correction) -> Job | None:
    if correction.playlist_id and not playlists().filter(pk=correction.playlist_id).exists():
        raise Refusal(404, "no_playlist", "No playlist: it has been deleted.")
    if correction.pk and (stored := Correction.objects.requested().filter(pk=correction.pk).first()):
        return stored.job
    return kind_of(correction).earlier_job(correction)
