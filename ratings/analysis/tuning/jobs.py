"""The jobs that tune and evaluate playlists, and when they are due. Only running one loads NumPy and SciPy."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils import timezone

from integrations import database
from integrations.refusal import UserError
from integrations.times import DAY_SECONDS, SECOND
from playlists.defining import define_playlist
from playlists.lookup import playlists
from playlists.models import Playlist
from playlists.rule_text import differences
from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.analysis.tuning.candidates import tuned_settings
from ratings.events.facts import RulesTuned, as_row, write_events
from ratings.jobs.leases import Lease, StartOver
from ratings.jobs.queue import enqueue
from ratings.ledger.entries import Ledger
from ratings.models import Entry, Job, Tuning
from ratings.queries.points_level import standings_of

FIRST_MATCHES = 300
# A young playlist is tuned more often. Stats that get their weight only after the players' placement games move the
# ratings faster than rank points can follow.
YOUNG_MATCHES = 1000
LONGEST_WAIT = 30 * DAY_SECONDS * SECOND
# After a job that nobody asked for, the next waits this many times as long as it took.
REST = 9
ACTOR = "tuning"
ONLY_ADAPTIVE = "Only the Adaptive model can be tuned. An evaluation tells you whether it would suit this playlist."


def tunes_itself(playlist: Playlist) -> bool:
    return isinstance(playlist.rules, AdaptiveTeamRules) and playlist.rules.auto_tune


def is_due_at(matches: int, matches_last_time: int) -> bool:
    growth = 4 / 3 if matches_last_time < YOUNG_MATCHES else 2
    return matches >= max(FIRST_MATCHES, growth * matches_last_time)


def schedule_tuning(candidates: Iterable[Playlist], now: int) -> None:
    """Queue at most one job in the whole installation. A playlist that does not tune itself is only evaluated."""
    due = [playlist for playlist in candidates if _is_due(playlist, now)]
    if not due:
        return
    with database.write():
        database.lock_job_queue()
        last = Tuning.objects.order_by("-job_id").values("job_id")[:1]
        job = Job.objects.filter(pk__in=last).first()
        if job and (
            not job.finished_at or timezone.now() < job.finished_at + REST * (job.finished_at - job.created_at)
        ):
            return
        playlist = min(
            due, key=lambda playlist: (not tunes_itself(playlist), getattr(playlist, "tuning", Tuning(at=0)).at)
        )
        if playlists().filter(pk=playlist.pk).exists():
            request_tuning(playlist, Job.Kind.TUNE if tunes_itself(playlist) else Job.Kind.EVALUATE)


def _is_due(playlist: Playlist, now: int) -> bool:
    matches = _matches_of(playlist)
    last: Tuning | None = getattr(playlist, "tuning", None)
    if not playlist.rules.ranked or matches < FIRST_MATCHES:
        return False
    if last is None or is_due_at(matches, last.matches):
        return True
    return now - last.at >= LONGEST_WAIT and Entry.objects.filter(playlist=playlist, at__gt=last.at).exists()


def _matches_of(playlist: Playlist) -> int:
    """The calibration has counted them, to within 5%."""
    return playlist.calibration.matches if hasattr(playlist, "calibration") else 0


def request_tuning(playlist: Playlist, kind: Job.Kind = Job.Kind.TUNE) -> Job:
    with database.write():
        job = enqueue(kind, owner_id=playlist.owner_id, playlist=playlist.pk)
        turn = {"at": database.clock(), "matches": _matches_of(playlist), "job_id": job.pk}
        Tuning.objects.update_or_create(playlist=playlist, defaults=turn)
    return job


def run_tuning(lease: Lease) -> None:
    from ratings.analysis.tuning.self_tuning import tuned_rules

    [job] = lease.jobs
    playlist = playlists().get(pk=job.arguments["playlist"])
    if not isinstance(playlist.rules, AdaptiveTeamRules):
        raise UserError(ONLY_ADAPTIVE)
    ledger = Ledger.frozen(playlist)
    ledger.load_starts()
    tuned = tuned_rules(ledger, playlist.rules, standings_of(playlist), database.clock(), lease.report)
    old, new = playlist.rules.settings(), tuned.rules.settings()
    changes = {name: (old[name], new[name]) for name in new if new[name] != old[name]}
    explanation = " ".join([tuned.reason, *tuned.learned])
    with database.owner_transaction(playlist.owner_id, exclusive=True):
        lease.check()
        if playlists().get(pk=playlist.pk).rule_set_id != playlist.rule_set_id or ledger.later_moves().exists():
            raise StartOver
        if changes:
            fields = {"id": playlist.slug, **{name: new[name] for name in changes}}
            changed, _ = define_playlist(
                owner_id=playlist.owner_id, fields=fields, actor=ACTOR, fitted_because=explanation
            )
            fact = RulesTuned(changed.rule_set.version, changes, tuned.reason)
            write_events([as_row(fact, playlist.owner_id, playlist.pk, database.clock())])
        Tuning.objects.filter(playlist=playlist).update(summary=explanation)
        lines = differences(playlist.rules, tuned.rules)
        lease.results[job.pk] = {"reason": tuned.reason, "changes": lines, "learned": tuned.learned}
        lease.finish()


def run_evaluation(lease: Lease) -> None:
    from ratings.analysis.tuning.evaluating import evaluate

    [job] = lease.jobs
    lease.results[job.pk] = evaluate(playlists().get(pk=job.arguments["playlist"]), lease.report)


def evaluations_of(playlist: Playlist) -> QuerySet[Job]:
    """Return the playlist's evaluations, the latest first."""
    jobs = Job.objects.filter(owner=playlist.owner_id, kind=Job.Kind.EVALUATE, arguments__playlist=playlist.pk)
    return jobs.order_by("-id")


def request_evaluation(playlist: Playlist) -> Job:
    """A playlist has at most one evaluation waiting."""
    with database.write():
        waiting: Job | None = evaluations_of(playlist).filter(state=Job.State.QUEUED).first()
        return waiting or enqueue(Job.Kind.EVALUATE, owner_id=playlist.owner_id, playlist=playlist.pk)


def evaluation_with_better_rules(playlist: Playlist) -> Job | None:
    """Return the latest evaluation, if it found clearly better rules than those that the playlist still has."""
    job: Job | None = evaluations_of(playlist).filter(state=Job.State.DONE).first()
    if job is None or not job.result.get("winner") or job.result["model"] != playlist.rules.model:
        return None
    return job if job.result["settings"].items() <= tuned_settings(playlist.rules).items() else None
