from typing import Annotated

from django.db.models import QuerySet
from django.utils import timezone
from msgspec import Meta

from integrations import database
from integrations.api.decoding import pattern
from integrations.api.endpoint import Endpoint, operation
from integrations.api.permissions import missing_scope
from integrations.api.wire import Answer, Query, Shape
from integrations.models import Scope
from integrations.refusal import Refusal
from ratings.corrections.outcomes import Outcome
from ratings.models import Correction, Job, RatingMove
from ratings.queries.moves import MOVES_KEPT_FOR, applied_together, page_of_moves


class JobQuery(Query):
    id: Annotated[
        str,
        pattern(r"^(latest|[0-9]{1,18}(\.0+)?)$", "must be a job's number, or latest"),
        Meta(description="Give the `job` of an answer, or `latest` for the latest correction."),
    ]

    def among(self, jobs: QuerySet[Job]) -> Job | None:
        if self.id == "latest":
            return jobs.filter(kind__in=[Job.Kind.REBUILD, Job.Kind.FINALIZE]).order_by("id").last()
        return jobs.filter(pk=self.id.partition(".")[0]).first()


def _no_job() -> Refusal:
    return Refusal(404, "no_job", "No such job.")


class JobStatus(Answer):
    state: Annotated[str, Meta(description="This is queued, running, done or failed.")]
    progress: Annotated[float, Meta(description="This goes from 0 to 1.")]
    error: str | None


class JobView(Endpoint):
    """Follow a job.

    Its effect shows, all at once, when it is done. For the job of a late result, `RATING_WRITE` is enough.
    """

    required_scope = Scope.RATING_MODERATE
    lesser_scope = Scope.RATING_WRITE

    @operation(example={"id": "latest"})
    def get(self, query: JobQuery) -> JobStatus:
        jobs = Job.objects.filter(owner=self.caller.owner_id)
        moderates = Scope.RATING_MODERATE in self.caller.scopes
        if not moderates:
            jobs = jobs.filter(corrections__kind=Correction.Kind.LATE)
        found = query.among(jobs)
        if found is None:
            raise _no_job() if moderates else missing_scope(Scope.RATING_MODERATE)
        return JobStatus(found.state, found.progress, found.error or None)


class ChangesQuery(JobQuery):
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100
    cursor: Annotated[str, pattern(r"^[0-9]{1,18}_[0-9]{1,18}$", "must be the next of an earlier answer")] = "0_0"


class JobChange(Shape):
    player: str
    playlist: str
    before: Annotated[float, Meta(description="This is null if they had no rating.")] | None
    after: Annotated[float, Meta(description="This is null if they are left without a rating.")] | None
    score_before: Annotated[float, Meta(description="These are rank points, where the rules have them.")] | None
    score: float | None
    division_before: str | None
    division: str | None


class JobChanges(Answer):
    changes: list[JobChange]
    next: str | None
    jobs: Annotated[list[int], Meta(description="These jobs were applied together, and all give the same changes.")]


class JobChangesView(Endpoint):
    """List the players whom a finished job moved, or whom a dry run would move.

    The list is kept for 30 days. Corrections that waited together are applied together, and share one list.
    """

    required_scope = Scope.RATING_MODERATE

    @operation(example={"id": "latest"})
    def get(self, query: ChangesQuery) -> JobChanges:
        with database.snapshot():
            job = query.among(Job.objects.filter(owner=self.caller.owner_id))
            if job is None:
                raise _no_job()
            if job.state != Job.State.DONE:
                raise Refusal(409, "job_not_done", f"Job {job.pk} has no changes, because its state is {job.state}.")
            together = list(applied_together(job).values_list("id", flat=True))
            if _are_gone(Job.objects.get(pk=together[-1])):
                raise Refusal(410, "changes_gone", f"Changes are kept for {MOVES_KEPT_FOR.days} days.")
            playlist_id, player_id = map(int, query.cursor.split("_"))
            moves = page_of_moves(together[-1], (playlist_id, player_id), query.limit + 1)
        page = moves[: query.limit]
        following = f"{page[-1].playlist_id}_{page[-1].player_id}" if len(moves) > query.limit else None
        return JobChanges(list(map(_change, page)), following, together)


def _are_gone(job: Job) -> bool:
    if job.created_at < timezone.now() - MOVES_KEPT_FOR:
        return True
    moved_somebody = any(summary.moved for summary in Outcome.of(job).playlists)
    return moved_somebody and not RatingMove.objects.filter(job_id=job.pk).exists()


def _change(move: RatingMove) -> JobChange:
    numbers = move.before, move.after, move.score_before, move.score
    return JobChange(move.player.handle, move.playlist.slug, *numbers, move.division_before, move.division)
