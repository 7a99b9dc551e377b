from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from integrations.models import Nonce, RefusedRequest
from integrations.times import SECOND
from ratings.models import Job
from ratings.worker.schedule import schedule_due_jobs
from tests.support.jobs import tick


@pytest.fixture
def old_correction(lobby, travel):
    """Leaves an old and a new nonce and refusal, with a pruning due. Returns the old correction's job."""
    long_ago = timezone.now() - timedelta(days=40)
    job = lobby.correct("rating/adjust", player="a", delta=1, nonce="old")
    lobby.get("rating/seasons", playlist="old")
    Nonce.objects.update(spent_at=F("spent_at") - 7200 * SECOND)
    RefusedRequest.objects.update(at=long_ago)
    Job.objects.update(finished_at=long_ago)
    lobby.play("a", "b", nonce="new")
    lobby.get("rating/seasons", playlist="new")
    travel(2040, 1, 1)
    return job


@pytest.mark.parametrize("model", [Nonce, RefusedRequest])
def test_only_old_rows_are_pruned(old_correction, model):
    tick()
    assert model.objects.count() == 1


def test_of_old_jobs_only_a_corrections_is_kept(old_correction):
    tick()
    assert Job.objects.exclude(kind__in=["prune", "review"]).get().pk == old_correction


def test_pruning_runs_once_however_many_servers_ask(old_correction):
    schedule_due_jobs()
    tick()
    assert Job.objects.get(kind="prune").state == "done"
