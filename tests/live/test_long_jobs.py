"""A long job runs in a process of its own, at a lower priority."""

import os
import signal

import pytest

from benchmarks.harness.bench import Bench, children_of
from benchmarks.harness.instance import OWNER, wait_for
from tests.support.live import has_ended

pytestmark = pytest.mark.slow

# With these settings, a job counts as long as soon as it first reports its progress.
SETTINGS = """
from django.db.backends.signals import connection_created
from config.settings import *

def shorten(**signal):
    from ratings.worker import long_jobs
    long_jobs.SHORT_JOB_SECONDS = 0

connection_created.connect(shorten)
"""


@pytest.fixture
def bench(new_instance):
    instance = new_instance()
    token = instance.token()
    (instance.folder / "impatient.py").write_text(SETTINGS)
    instance.environment["DJANGO_SETTINGS_MODULE"] = "impatient"
    with instance.serving(workers=1) as server:
        bench = Bench(instance, server, token)
        bench.import_history("ours", players=20, matches=120)
        bench.wait_for_jobs()
        yield bench


def start_long_job(bench):
    """Return the job's id and the id of its process, once that has lowered its priority."""
    with bench.client() as client:
        job = client.ok("rating/void", {"playlist": "ours", "matchId": "seed-0", "reason": "A test."})["job"]
    job_worker = bench.job_worker_pid()
    child = wait_for(lambda: children_of(job_worker), "a child process", pause=0.01)[0]
    usual = os.getpriority(os.PRIO_PROCESS, job_worker)
    wait_for(lambda: os.getpriority(os.PRIO_PROCESS, child) > usual, "a lower priority", pause=0.01)
    return job, child


def test_a_job_whose_process_is_killed_runs_again_and_gives_exact_ratings(bench):
    job, child = start_long_job(bench)
    os.kill(child, signal.SIGKILL)
    with bench.client() as client:
        client.finish(job)
    assert bench.sql("SELECT sum(games) FROM ratings_rating WHERE retired IS NULL") == [(10 * 119,)]
    assert "clean" in bench.instance.run("verify", *OWNER).stdout


def test_a_long_job_does_not_outlive_a_killed_job_worker(bench):
    job, child = start_long_job(bench)
    os.kill(bench.job_worker_pid(), signal.SIGKILL)
    wait_for(lambda: has_ended(child), "the child to end")
    assert bench.sql(f"SELECT finished_at FROM ratings_job WHERE id = {job}") == [(None,)]
