from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from integrations.models import Nonce, RefusedRequest
from ratings.models import Job
from ratings.worker.running import run_waiting_jobs
from ratings.worker.schedule import schedule_due_jobs


def test_old_nonces_refusals_and_jobs_are_pruned_once_however_many_servers_ask(lobby, travel):
    long_ago = timezone.now() - timedelta(days=40)
    kept_job = lobby.correct("rating/adjust", player="a", delta=1, nonce="old")
    lobby.get("rating/seasons", playlist="old")
    Nonce.objects.update(spent_at=F("spent_at") - 7200)
    RefusedRequest.objects.update(at=long_ago)
    Job.objects.update(finished_at=long_ago)
    lobby.play("a", "b", nonce="new")
    lobby.get("rating/seasons", playlist="new")

    travel(2040, 1, 1)
    schedule_due_jobs()
    schedule_due_jobs()
    run_waiting_jobs()
    assert (Nonce.objects.count(), RefusedRequest.objects.count()) == (1, 1)
    assert Job.objects.exclude(kind="prune").get().pk == kept_job
    assert Job.objects.get(kind="prune").state == "done"
