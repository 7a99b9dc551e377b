"""The one way to change the past: stage the corrections, replay from the earliest of them, catch up, and publish."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.db import InterfaceError, OperationalError
from django.db.models import Q, QuerySet

from integrations import database
from playlists.defining import check_fits
from playlists.models import BEGINNING_OF_TIME, Generation, Playlist, RuleSet
from playlists.rules import read_rules
from ratings.corrections.merging import playlists_of, publish_aliases
from ratings.corrections.rebuild.building import Build
from ratings.corrections.rebuild.staging import Stage
from ratings.corrections.rebuild.sweeping import sweep
from ratings.events.announcing import announce_corrections, announce_seasons
from ratings.imports.staging import stage_import
from ratings.jobs.leases import Lease, LeaseLost, StartOver
from ratings.jobs.queue import enqueue
from ratings.models import Correction, Job, Player, Upload

# Few enough to replay while filing waits.
ENTRIES_WHILE_LOCKED = 200
MAX_CATCH_UPS = 50


def rebuild(lease: Lease) -> None:
    """Apply all the corrections under this lease, which belong to one owner, in the order that they were asked for."""
    with staging(lease) as stage:
        corrections = list(_corrections(lease).order_by("job"))
        for playlist_id in {each.playlist_id for each in corrections if each.playlist_id and each.entry_id}:
            targets = [each.entry_id for each in corrections if each.entry_id and each.playlist_id == playlist_id]
            with _blaming(lease, Q(playlist=playlist_id)):
                stage.plan(playlist_id).load(targets)
        for correction in corrections:
            with _blaming(lease, Q(pk=correction.pk)):
                _stage(stage, correction)


def replay_after_upgrade(lease: Lease) -> None:
    """Alone, because the corrections that are waiting need the history that this writes."""
    with staging(lease) as stage:
        stage.plan(lease.jobs[0].arguments["playlist"]).reach_back_to(BEGINNING_OF_TIME)


@contextmanager
def staging(lease: Lease) -> Iterator[Stage]:
    """Builds and publishes whatever is staged within."""
    owner_id = lease.jobs[0].owner_id
    assert owner_id is not None
    sweep(lease)
    try:
        lease.check_attempts()
        yield (stage := Stage(lease, owner_id))
        _build_and_publish(stage)
    except _FailedAlone as failure:
        sweep(lease)
        with database.write():
            Upload.objects.filter(correction__job__in=failure.jobs).delete()
            lease.fail(failure.error, only=failure.jobs)
        raise StartOver from failure
    except Exception:
        # At once: it may have filled the disk, and a submit that clashes with a staged match is held off until it goes.
        database.drop_dead_connection()
        sweep(lease)
        raise


class _FailedAlone(Exception):
    def __init__(self, error: Exception, jobs: list[int]) -> None:
        self.error = error
        self.jobs = jobs


@contextmanager
def _blaming(lease: Lease, corrections: Q) -> Iterator[None]:
    """A failure within is that of these corrections, and must not take down those that wait beside them."""
    try:
        yield
    except (LeaseLost, StartOver, OperationalError, InterfaceError):
        raise
    except Exception as error:
        jobs = [each.job_id for each in _corrections(lease).filter(corrections) if each.job_id]
        if not jobs:
            raise
        raise _FailedAlone(error, jobs) from error


def _corrections(lease: Lease) -> QuerySet[Correction]:
    return Correction.objects.filter(job__in=lease.held(), added=0)


def _stage(stage: Stage, correction: Correction) -> None:
    assert correction.job_id
    if correction.kind == Correction.Kind.MERGE:
        stage.merge(correction.arguments["from"], correction.arguments["into"])
    elif correction.playlist_id is None:
        stage.add_everywhere(correction)
    elif correction.kind == Correction.Kind.IMPORT:
        stage.lease.results[correction.job_id] = {"import": stage_import(stage, correction)}
    elif correction.kind == Correction.Kind.RERATE:
        rules = read_rules(correction.arguments)
        check_fits(rules, Playlist.objects.get(pk=correction.playlist_id).teams)
        stage.replace_rules(correction.playlist_id, [(rules, correction.at)], correction)
    else:
        stage.plan(correction.playlist_id).add(correction)


def _build_and_publish(stage: Stage) -> None:
    builds: dict[int, Build] = {}
    staged = stage.lease.progress
    while True:
        missing = sorted(_affected(stage) - builds.keys())
        for index, playlist_id in enumerate(missing):
            with _blaming(stage.lease, Q(playlist=playlist_id) | Q(playlist=None)):
                builds[playlist_id] = Build(stage, stage.plan(playlist_id))
                builds[playlist_id].catch_up(partial(_report, stage.lease, staged, index, len(missing)))
        for _ in range(MAX_CATCH_UPS):
            replayed = 0
            for playlist_id, build in builds.items():
                with _blaming(stage.lease, Q(playlist=playlist_id) | Q(playlist=None)):
                    replayed += build.catch_up()
            if replayed <= ENTRIES_WHILE_LOCKED:
                break
        # Once, with the last of the jobs, however many share this rebuild. Not under the lock, as it can take a while.
        record = stage.lease.results.setdefault(stage.lease.jobs[-1].pk, {})
        record |= {"playlists": [build.summary() for build in builds.values()], "jobs": len(stage.lease.jobs)}
        with database.owner_transaction(stage.owner_id, exclusive=True):
            # A key being merged may have played its first match on yet another playlist meanwhile.
            if _affected(stage) <= builds.keys():
                _publish(stage, list(builds.values()))
                return


def _affected(stage: Stage) -> set[int]:
    return stage.plans.keys() | playlists_of(stage.owner_id, stage.merged)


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
    for (player, flag), value in stage.flags.items():
        Player.objects.filter(pk=stage.aliases.get(player, player)).update(**{flag: value})
    for build in builds:
        announce_seasons(build.generation.playlist_id, build.seasons_ended)
    announce_corrections(_corrections(stage.lease).select_related("entry").order_by("job"))
    Upload.objects.filter(correction__job__in=stage.lease.held()).delete()
    enqueue(Job.Kind.SWEEP, owner_id=stage.owner_id)
    stage.lease.finish()


def _check_rules_still_apply(generation: Generation) -> None:
    """While other rules were staged, a lobby may have declared more teams, or a change to the old rules."""
    rule_sets = RuleSet.objects.filter(playlist=generation.playlist_id, id__gte=generation.base_rule_set_id)
    if generation.base_rule_set.added == generation.pk:
        teams = Playlist.objects.get(pk=generation.playlist_id).teams
        if rule_sets.exclude(added=generation.pk).exists() or teams > generation.base_rule_set.rules.max_sides:
            raise StartOver
