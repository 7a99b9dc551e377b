"""Standing in for the job worker, and for what goes wrong in it."""

from playlists.rules import read_rules
from ratings.corrections.kinds import Rerate
from ratings.corrections.requesting import request_correction
from ratings.jobs.queue import claim
from ratings.models import Job
from ratings.worker.running import run
from ratings.worker.schedule import schedule_due_jobs


class Crash(BaseException):
    """Passes every handler, as a kill would."""


def raising(error):
    def action():
        raise error

    return action


def run_waiting_jobs():
    while lease := claim():
        run(lease)


def lapse_leases():
    Job.objects.update(leased_until=1)


def request_rerate(lobby, **rules):
    """Returns the job, which is left waiting."""
    return request_correction(Rerate(read_rules(rules)).draft(lobby.playlist()), actor="a test")[0]


def request_for_player(lobby, kind, key):
    """Request a correction on all of a player's playlists, and return its job, which is left waiting."""
    player = lobby.owner.players.get(key=key)
    return request_correction(kind.draft(lobby.owner, player=player.merged_into or player), actor="a test")[0]


def tick():
    """Schedule and run what is due, as if a new period of every recurring job had begun, whatever the time of day."""
    recurring = [Job.Kind.PRUNE, Job.Kind.CALIBRATE, Job.Kind.REVIEW, Job.Kind.COMPARE]
    Job.objects.filter(kind__in=recurring, finished_at__isnull=False).update(key=None)
    schedule_due_jobs()
    run_waiting_jobs()
