"""The one way to change the past: stage corrections, replay from the earliest, and publish."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from math import inf

from django.db import InterfaceError, OperationalError
from django.db.models import Q, QuerySet

from integrations import database
from playlists.models import BEGINNING_OF_TIME, Generation, Playlist, RuleSet
from ratings.corrections.kinds import announce_corrections, kind_of
from ratings.corrections.kinds.base import Effect
from ratings.corrections.merging import publish_aliases
from ratings.corrections.moves import forget_moves
from ratings.corrections.outcomes import Outcome
from ratings.corrections.rebuild.building import Build
from ratings.corrections.rebuild.staging import Stage
from ratings.corrections.rebuild.sweeping import sweep
from ratings.events.announcing import announce_late_results, announce_seasons
from ratings.jobs.leases import Lease, LeaseLost, StartOver
from ratings.jobs.queue import enqueue
from ratings.models import Correction, Job, Player, Upload

# Filing waits while the last entries are replayed, so a rebuild catches up until only this many are left.
ENTRIES_WHILE_LOCKED = 200
# Where filing is as fast as the replay, more rounds would only leave more. It gives up after this many without a gain.
ROUNDS_WITHOUT_A_GAIN = 3


def rebuild(lease: Lease) -> None:
    """Apply all the corrections under this lease, which belong to one owner, in the order that they were asked for."""
    with staging(lease) as stage:
        corrections = list(_corrections(lease).order_by("job"))
        entry_ids = defaultdict(list)
        for correction in corrections:
            if correction.playlist_id and correction.entry_id:
                entry_ids[correction.playlist_id].append(correction.entry_id)
        for playlist_id in entry_ids:
            with _blaming(lease, Q(playlist=playlist_id)):
                stage.plan(playlist_id).load(entry_ids[playlist_id])
        for correction in corrections:
            with _blaming(lease, Q(pk=correction.pk)):
                kind_of(correction).plan(correction, stage)


def replay_after_upgrade(lease: Lease) -> None:
    """Replay a whole playlist. No correction shares this job, because they need the history that it writes."""
    with staging(lease) as stage:
        stage.plan(lease.jobs[0].arguments["playlist"]).reach_back_to(BEGINNING_OF_TIME)


@contextmanager
def staging(lease: Lease) -> Iterator[Stage]:
    """Give the caller a stage, and then build and publish whatever was put on it."""
    sweep(lease)
    try:
        lease.check_attempts()
        forget_moves(lease)
        stage = Stage(lease)
        yield stage
        _build_and_publish(stage)
    except _FailedAlone as failure:
        sweep(lease)
        with database.write():
            Upload.objects.filter(correction__job__in=failure.jobs).delete()
            lease.fail(failure.error, only=failure.jobs)
        raise StartOver from failure
    except Exception:
        # Clear up at once. The work may have filled the disk, and a staged match holds off any submit with its id.
        database.drop_dead_connection()
        sweep(lease)
        raise


class _FailedAlone(Exception):
    def __init__(self, error: Exception, jobs: list[int]) -> None:
        self.error = error
        self.jobs = jobs


@contextmanager
def _blaming(lease: Lease, corrections: Q) -> Iterator[None]:
    """Make a failure within the block fail only these corrections, and not the others that wait beside them."""
    try:
        yield
    except (LeaseLost, StartOver, OperationalError, InterfaceError):
        raise
    except Exception as error:
        jobs = list(_corrections(lease).filter(corrections).values_list("job", flat=True))
        if not jobs:
            raise
        raise _FailedAlone(error, jobs) from error


def _corrections(lease: Lease) -> QuerySet[Correction]:
    return Correction.objects.made_here().filter(job__in=lease.held())


def _build_and_publish(stage: Stage) -> None:
    builds: dict[int, Build] = {}
    staged = stage.lease.progress
    while True:
        missing = sorted(stage.affected_playlists() - builds.keys())
        for index, playlist_id in enumerate(missing):
            with _blaming(stage.lease, Q(playlist=playlist_id) | Q(playlist=None)):
                builds[playlist_id] = Build(stage, stage.plan(playlist_id))
                builds[playlist_id].catch_up(partial(_report, stage.lease, staged, index, len(missing)))
        _catch_up(stage.lease, builds)
        # The last of the jobs keeps the summary for them all. It is made outside the lock, since it can take a while.
        outcome = stage.lease.results.setdefault(stage.lease.jobs[-1].pk, Outcome())
        outcome.playlists = [build.summary() for build in builds.values()]
        outcome.jobs = len(stage.lease.jobs)
        with database.owner_transaction(stage.owner_id, exclusive=True):
            # A key being merged may have played its first match on yet another playlist meanwhile.
            if stage.affected_playlists() <= builds.keys():
                _publish(stage, list(builds.values()))
                return


def _catch_up(lease: Lease, builds: dict[int, Build]) -> None:
    fewest = inf
    without_a_gain = 0
    while fewest > ENTRIES_WHILE_LOCKED and without_a_gain < ROUNDS_WITHOUT_A_GAIN:
        replayed = 0
        for playlist_id, build in builds.items():
            with _blaming(lease, Q(playlist=playlist_id) | Q(playlist=None)):
                replayed += build.catch_up()
        if replayed < fewest:
            fewest = replayed
        else:
            without_a_gain += 1


def _report(lease: Lease, staged: float, done: int, total: int, fraction: float) -> None:
    lease.report(staged + (0.95 - staged) * (done + fraction) / total)


def _publish(stage: Stage, builds: list[Build]) -> None:
    stage.lease.check()
    for build in builds:
        _check_rules_still_apply(build.generation)
        build.publish()
    for action in stage.at_publishing:
        action()
    publish_aliases(stage.owner_id, stage.aliases, stage.merged)
    stage.bans.publish(stage.merged)
    for players in database.in_batches(stage.aliases.get(player, player) for player in stage.hidden):
        Player.objects.filter(id__in=players).update(hidden=True)
    for build in builds:
        announce_seasons(build.generation.playlist_id, build.seasons_ended)
    corrections = list(_corrections(stage.lease).select_related("entry").order_by("job"))
    announce_late_results(late.entry for late in corrections if late.kind == Correction.Kind.LATE and late.entry)
    moved = len(set().union(*(build.moved for build in builds)))
    changed_from = min((build.generation.replayed_from for build in builds), default=None)
    announce_corrections(corrections, Effect(moved, changed_from))
    Upload.objects.filter(correction__job__in=stage.lease.held()).delete()
    enqueue(Job.Kind.SWEEP, owner_id=stage.owner_id)
    stage.lease.finish()


def _check_rules_still_apply(generation: Generation) -> None:
    """Start over if a lobby has declared more teams, or changed the old rules, while new rules were being staged."""
    rule_sets = RuleSet.objects.filter(playlist=generation.playlist_id, id__gte=generation.base_rule_set_id)
    if generation.base_rule_set.added == generation.pk:
        teams = Playlist.objects.get(pk=generation.playlist_id).teams
        if rule_sets.exclude(added=generation.pk).exists() or teams > generation.base_rule_set.rules.max_sides:
            raise StartOver
