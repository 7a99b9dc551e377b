"""The one way to change the past: stage the corrections, replay into new generations, catch up, and publish."""

from functools import partial

from django.db import InterfaceError, OperationalError

from integrations import database
from playlists.defining import check_fits
from playlists.lookup import playlists
from playlists.models import Generation, RuleSet
from ratings.corrections.edits import work_out
from ratings.corrections.merging import playlists_of, publish_aliases
from ratings.jobs.leases import Lease, LeaseLost, StartOver
from ratings.jobs.queue import enqueue
from ratings.models import Correction, Entry, Job, Revision, Upload
from ratings.rebuild.building import Build, write_paced
from ratings.rebuild.importing import stage_import
from ratings.rebuild.staging import Stage
from ratings.rebuild.sweeping import discard_unpublished

# Few enough to replay while filing waits.
ENTRIES_WHILE_LOCKED = 200
MAX_CATCH_UPS = 50


def rebuild(lease: Lease) -> None:
    """Apply all the corrections under this lease, which belong to one owner."""
    corrections = Correction.objects.filter(job__in=lease.jobs, added=0).select_related("playlist", "entry", "job")
    owner_id = lease.jobs[0].owner_id
    assert owner_id is not None
    discard_unpublished(lease, owner_id)
    stage = Stage(lease, owner_id)
    try:
        lease.check_attempts()
        for correction in corrections.order_by("at", "id"):
            _stage(stage, correction)
        _build_and_publish(stage)
    except Exception:
        # At once, because a submit that clashes with a staged match is held off until it goes.
        discard_unpublished(lease, owner_id)
        raise


def _stage(stage: Stage, correction: Correction) -> None:
    assert correction.job is not None
    try:
        if correction.kind == Correction.Kind.MERGE:
            stage.merge(correction.arguments["from"], correction.arguments["into"])
        elif correction.kind == Correction.Kind.IMPORT:
            stage.lease.results[correction.job.pk] = stage_import(stage, correction)
        else:
            _stage_edit(stage, correction)
    except (LeaseLost, OperationalError, InterfaceError):
        raise
    except Exception as error:
        # One bad correction must not take those waiting beside it down too.
        discard_unpublished(stage.lease, stage.owner_id)
        with database.write():
            stage.lease.fail(error, only=correction.job)
            Upload.objects.filter(correction=correction).delete()
        raise StartOver from error


def _stage_edit(stage: Stage, correction: Correction) -> None:
    assert correction.playlist is not None
    edit = work_out(correction, stage.ledger(correction.playlist))
    write_paced(stage.lease, Revision.objects.bulk_create, edit.revisions)
    write_paced(stage.lease, Entry.objects.bulk_create, edit.entries)
    if edit.rules:
        check_fits(edit.rules, correction.playlist.teams)
        stage.replace_rules(correction.playlist, [(edit.rules, correction.at)], correction.actor)


def _build_and_publish(stage: Stage) -> None:
    builds: dict[int, Build] = {}
    staged = stage.lease.progress
    while True:
        missing = _affected(stage) - builds.keys()
        for index, playlist in enumerate(playlists().filter(id__in=missing)):
            build = builds[playlist.pk] = Build(stage.lease, playlist, stage.generation(playlist), stage.aliases)
            build.catch_up(partial(_report, stage.lease, staged, index, len(missing)))
            build.note_cleared_ratings()
        for _ in range(MAX_CATCH_UPS):
            if sum(build.catch_up() for build in builds.values()) <= ENTRIES_WHILE_LOCKED:
                break
        with database.owner_transaction(stage.owner_id, exclusive=True):
            # A key being merged may have played its first match on yet another playlist meanwhile.
            if _affected(stage) <= builds.keys():
                _publish(stage, list(builds.values()))
                return


def _affected(stage: Stage) -> set[int]:
    return stage.generations.keys() | playlists_of(stage.owner_id, stage.merged)


def _report(lease: Lease, staged: float, done: int, total: int, fraction: float) -> None:
    lease.report(staged + (0.95 - staged) * (done + fraction) / total)


def _publish(stage: Stage, builds: list[Build]) -> None:
    stage.lease.check()
    for build in builds:
        _check_rules_still_apply(build.generation)
        build.publish()
    publish_aliases(stage.aliases, stage.merged)
    Upload.objects.filter(correction__job__in=stage.lease.jobs).delete()
    enqueue(Job.Kind.SWEEP, owner_id=stage.owner_id)
    stage.lease.finish()


def _check_rules_still_apply(generation: Generation) -> None:
    """While other rules were staged, a lobby may have declared more teams, or a change to the old rules."""
    rule_sets = RuleSet.objects.filter(playlist=generation.playlist_id, id__gte=generation.base_rule_set_id)
    if generation.base_rule_set.added == generation.pk:
        teams = playlists().get(pk=generation.playlist_id).teams
        if rule_sets.exclude(added=generation.pk).exists() or teams > generation.base_rule_set.rules.max_sides:
            raise StartOver
